//!tfcap 1
//!stage scale
//!about Resizes. With antialias it equals Pillow's resize on floats, borders included; without,
//!about OpenCV's resize (INTER_NEAREST_EXACT, INTER_LINEAR, INTER_CUBIC, INTER_LANCZOS4). A side
//!about left at 0 keeps the picture's shape. With both at 0, the size is what the output asks for.
//!about Where `nearest` falls exactly between two pixels, it takes the later one.
//!example scale(90, 90, fit=letterbox, fill=0x727272)
//!kind sample
//!planes
//!param int width = 0 in [0, 16384]  # Of the result.
//!param int height = 0 in [0, 16384]  # Of the result.
//!param enum method = bilinear in [nearest, bilinear, bicubic, lanczos] structural  # The filter.
//!param bool antialias = true structural  # Widens the filter when the picture shrinks.
//!param enum fit = stretch in [stretch, letterbox, cover]  # Letterbox keeps the shape and adds bars; cover keeps it and cuts.
//!param color fill = 0x000000  # Of the bars.
//!let int asked_width = width || height ? width : wanted.width
//!let int asked_height = width || height ? height : wanted.height
//!let int full_width = asked_width ? asked_width : asked_height ? max(round(in.width * asked_height / in.height), 1) : in.width
//!let int full_height = asked_height ? asked_height : max(round(in.height * full_width / in.width), 1)
//!let float zoom = fit == cover ? max(full_width / in.width, full_height / in.height) : min(full_width / in.width, full_height / in.height)
//!let int inner_width = fit == stretch ? full_width : max(round(in.width * zoom), 1)
//!let int inner_height = fit == stretch ? full_height : max(round(in.height * zoom), 1)
//!let int left = (full_width - inner_width) / 2
//!let int top = (full_height - inner_height) / 2
//!let int source_width = in.width
//!let int source_height = in.height
//!size full_width, full_height
//!moves [inner_width / in.width, 0, left, 0, inner_height / in.height, top]
//!skip inner_width == in.width && inner_height == in.height

constexpr bool antialias = Params::antialias;
constexpr float reach = Params::method == method_bilinear  ? 1
                        : Params::method == method_bicubic ? 2
                        : antialias                        ? 3
                                                           : 4;

__device__ float filter(float x) {
  x = fabsf(x);
  if (Params::method == method_bilinear) return fmaxf(1 - x, 0.0f);
  if (x >= reach) return 0;
  if (Params::method == method_lanczos)
    return x < 1e-4f ? 1 : reach * sinpif(x) * sinpif(x / reach) / (9.8696044f * x * x);
  const float a = antialias ? -0.5f : -0.75f;
  return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * a;
}

// One axis of an output pixel: the source pixel under its centre, and the taps around that.
struct Axis {
  bool inside;
  int center, first, last;
  float offset, narrowing;

  // `start`, `length` and `whole_source` are in the frame's pixels. `last_tap` is in this picture's.
  __device__ Axis(int at, int start, int length, int whole_source, int step, int fields, int field,
                  int last_tap) {
    // In a subsampled plane, the picture covers each sample that it touches.
    int begin = start >= 0 ? start / step : (start - step + 1) / step;
    int source = (whole_source + step - 1) / step;
    long long index = at - begin, count = (start + length + step - 1) / step - begin;
    inside = index >= 0 && index < count;

    // The centre is above / below - 1 of the source's field: in integers, exact at any size.
    long long below = 2 * count * fields;
    long long above = (2 * index + 1) * source + count * (fields - 1 - 2 * field) + below;
    long long whole = (above | below) >> 32 ? above / below : unsigned(above) / unsigned(below);
    center = int(whole) - 1;
    offset = float(above - whole * below) / float(below) - 0.5f;
    float widening = antialias ? fmaxf(float(source) / float(count), 1.0f) : 1;
    narrowing = 1 / widening;
    first = center + int(floorf(offset - reach * widening)) + 1;
    last = center + int(ceilf(offset + reach * widening)) - 1;
    if (antialias) first = max(first, 0), last = min(last, last_tap);
  }

  __device__ float weight(int tap) const {
    return filter((float(tap - center) - offset) * narrowing);
  }
};

__device__ Color scale(Input in, Place at, const Params &p) {
  Axis across(at.x, p.left, p.inner_width, p.source_width, at.step_x, 1, 0, in.width - 1);
  Axis down(at.row(), p.top, p.inner_height, p.source_height, at.step_y, at.fields, at.field,
            in.height - 1);
  if (!across.inside || !down.inside) return p.fill;
  if (p.method == method_nearest) return in(across.center, down.center);

  Color sum = {};
  float total = 0;
  for (int y = down.first; y <= down.last; y++) {
    Color row = {};
    float row_total = 0;
    for (int x = across.first; x <= across.last; x++) {
      float weight = across.weight(x);
      row += (antialias ? in.fetch(x, y) : in(x, y)) * weight;
      row_total += weight;
    }
    sum += row * down.weight(y);
    total += row_total * down.weight(y);
  }
  // A field that is a single row may lie wholly outside the filter.
  return total > 1e-6f ? sum * (1 / total) : in(across.center, down.center);
}
