//!tfcap 1
//!stage crops
//!about Cuts each box out of the picture and resizes it, as Pillow's bilinear `resize` with a `box` does. It
//!about gives a batch of `max` items, of which those past the last box are transparent black. A box is cut to
//!about the picture first, and one that lies outside is left out.
//!example crops(in, boxes, 40, 45, max=4) | grid(4)
//!kind sample
//!boxes crops
//!param int width in [1, 16384]  # Of a crop.
//!param int height in [1, 16384]  # Of a crop.
//!param regions label  # Of the boxes to take; by default all.
//!param int max = 16 in [1, 1024]  # The most crops. Later boxes are left out.
//!param float grow = 0 in [0, 16]  # Adds this share of a box's width and height on each side.
//!batch max
//!let int item = batch.item
//!size width, height
//!gives aspect = 1
//!weigh_alpha
//!heavy

// A triangle of taps along one axis, widened if the box shrinks and cut off at the picture's edges.
struct Triangle {
  float center, narrowing;
  int first, last;

  Triangle() = default;
  __device__ Triangle(float start, float length, int index, int count, int size) {
    const float step = length / count, reach = fmaxf(step, 1.0f);
    center = start + (index + 0.5f) * step - 0.5f;
    narrowing = tfcap::quick_inverse(reach);
    first = clamp(int(floorf(center - reach)) + 1, 0, size - 1);
    last = clamp(int(ceilf(center + reach)) - 1, first, size - 1);
  }

  __device__ float weight(int tap) const {
    return tap >= first && tap <= last ? fmaxf(1 - fabsf(tap - center) * narrowing, 0.0f) : 0;
  }

  // One bilinear read stands for this tap and the next. It has the weight of both.
  __device__ tfcap::Pair pair(int tap, float &both) const {
    both = fmaxf(weight(tap) + weight(tap + 1), 1e-12f);
    return {tap, weight(tap + 1) * tfcap::quick_inverse(both)};
  }
};

__device__ const BoxRow &box_of(const Params &p) {
  return reinterpret_cast<const BoxRow *>(p.label.boxes)[p.item];
}

// One pixel by itself, for plain kernels. Tuned ones have codegen/kernel/crop.cuh instead.
__device__ Color crops(Input in, Place at, const Params &p) {
  const BoxRow &box = box_of(p);
  if (box.count == 0) return {};
  const Triangle across(box.x, box.width, at.x, at.width, in.width);
  const Triangle down(box.y, box.height, at.y, at.height, in.height);
  Color plain = {}, by_alpha = {};
  float total = 0;
#pragma unroll 1
  for (int y = down.first; y <= down.last; y += 2) {
    float row_weight, weight;
    const tfcap::Pair rows = down.pair(y, row_weight);
#pragma unroll 1
    for (int x = across.first; x <= across.last; x += 2) {
      const Color c = in.blend(across.pair(x, weight), rows);
      weight *= row_weight;
      plain += c * weight, by_alpha += c * (c.a * weight), total += weight;
    }
  }
  const Color mean = plain * tfcap::quick_inverse(total);
  return plain.a > 0 ? with_alpha(by_alpha * tfcap::quick_inverse(plain.a), mean) : mean;
}
