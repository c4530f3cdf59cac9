// The first kernel of `detections`, which finds the candidates. suppress.cuh has the other two. Until the
// last one runs, the first row of each list holds the number of its candidates. The generator defines `layout`.
namespace tfcap {

enum { YOLO, ROWS, DETR };

struct Guess {
  Rectangle box;
  float score;
  int class_index;
};

TFCAP_INLINE Rectangle around(float x, float y, float width, float height) {
  return {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
}

// The best of a.classes values, which lie `step` apart.
TFCAP_INLINE Guess best_class(const Decoding &a, size_t first, size_t step) {
  Guess best = {{}, -3e38f, 0};
#pragma unroll 16
  for (int k = 0; k < a.classes; k++) {
    const float value = a.value(first + k * step);
    if (value > best.score) best.score = value, best.class_index = k;
  }
  return best;
}

// [pictures, 4 + classes, anchors], which starts with the centre and the size.
TFCAP_INLINE Guess guess_yolo(const Decoding &a, int picture, int anchor) {
  const size_t step = a.anchors, first = size_t(picture) * (4 + a.classes) * step + anchor;
  Guess made = best_class(a, first + 4 * step, step);
  made.box = around(a.value(first), a.value(first + step), a.value(first + 2 * step),
                    a.value(first + 3 * step));
  return made;
}

// [pictures, anchors, 6]: two corners, the score and the class.
TFCAP_INLINE Guess guess_row(const Decoding &a, int picture, int anchor) {
  const size_t at = (size_t(picture) * a.anchors + anchor) * 6;
  const float class_index = a.value(at + 5);
  if (!(class_index >= 0 && class_index < 0x1p24f)) return {};
  return {{a.value(at), a.value(at + 1), a.value(at + 2), a.value(at + 3)},
          a.value(at + 4),
          int(class_index)};
}

// Logits of [pictures, anchors, classes + 1], whose last means no object, and the centre and the size as
// shares of the picture.
TFCAP_INLINE Guess guess_detr(const Decoding &a, int picture, int anchor) {
  const size_t row = size_t(picture) * a.anchors + anchor, first = row * (a.classes + 1);
  const PlaceValue *place = static_cast<const PlaceValue *>(a.places) + 4 * row;
  Guess made = best_class(a, first, 1);
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k <= a.classes; k++) sum += expf(a.value(first + k) - made.score);
  made.score = 1 / sum;
  made.box = around(float(place[0]) * a.width, float(place[1]) * a.height,
                    float(place[2]) * a.width, float(place[3]) * a.height);
  return made;
}

TFCAP_INLINE BoxRow *rows_of(const Decoding &a, int list) {
  return static_cast<BoxRow *>(a.out) + size_t(list) * a.most;
}
TFCAP_INLINE int *counter_of(const Decoding &a, int list) {
  return reinterpret_cast<int *>(&rows_of(a, list)->count);
}
TFCAP_INLINE size_t first_candidate(const Decoding &a, int list) {
  return size_t(list) * (a.pictures / a.lists) * a.anchors;
}

} // namespace tfcap

// A thread for each anchor, and a row of blocks for each picture.
__global__ void tfcap_find(const __grid_constant__ tfcap::Decoding a) {
  using namespace tfcap;
  const int anchor = blockIdx.x * blockDim.x + threadIdx.x, picture = blockIdx.y;
  if (anchor >= a.anchors) return;
  Guess guess;
  if constexpr (layout == YOLO) guess = guess_yolo(a, picture, anchor);
  if constexpr (layout == ROWS) guess = guess_row(a, picture, anchor);
  if constexpr (layout == DETR) guess = guess_detr(a, picture, anchor);
  if (!(guess.score > a.score) || !is_among(a.chosen, guess.class_index)) return;
  const Rectangle box = a.to_source(guess.box, picture);
  if (box.is_empty() || (layout == YOLO && a.cut_to_source(box, picture).is_empty())) return;
  const int list = a.lists > 1 ? picture : 0, id = (picture - list) * a.anchors + anchor;
  const size_t place = first_candidate(a, list) + atomicAdd(counter_of(a, list), 1);
  a.found[place] = {box.left,    box.top,           box.right, box.bottom,
                    guess.score, guess.class_index, id,        0};
}
