//!tfcap 1
//!stage second
//!inputs first, other
//!param cube table
//!param float[9] matrix = [1, 0, 0, 0, 1, 0, 0, 0, 1]
//!param regions label
//!moves matrix
#include "names.cuh"

__device__ Color second(Color first, Color other, Place, const Params &p) {
  const Cube &cube = p.table;
  Color c = saturate(mix(first, other, 1));
  c *= cube.data[4] * (cube.high[0] - cube.low[0]), c /= cube.size - 1, c += first, c -= first;
  for (int i = 0; i < p.label.count; i++)
    c.r +=
        p.label.boxes[i].x + p.label.boxes[i].y + p.label.boxes[i].width + p.label.boxes[i].height;
  return c * smoothstep(0, 1, fract(dot(c, abs(c))));
}
