// `detections` is three kernels: one finds the candidates, one sorts them, and one suppresses. Until the
// last, the first row of each list holds the number of its candidates. The generator defines `layout`.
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

TFCAP_INLINE Rectangle rectangle_of(const CandidateLayout &own) {
  return {own.left, own.top, own.right, own.bottom};
}

TFCAP_INLINE bool suppresses(const Decoding &a, const CandidateLayout &x,
                             const CandidateLayout &y) {
  const float across = fminf(x.right, y.right) - fmaxf(x.left, y.left);
  const float down = fminf(x.bottom, y.bottom) - fmaxf(x.top, y.top);
  if (across <= 0 || down <= 0 || (x.class_index != y.class_index && !a.agnostic)) return false;
  const float both = across * down;
  return both / ((x.right - x.left) * (x.bottom - x.top) + (y.right - y.left) * (y.bottom - y.top) -
                 both) >
         a.iou;
}

// The candidates are taken 64 at a time, from the best down. All threads hold them against the boxes that
// are kept so far and against each other, so that only masks are left to go through in order.
struct Chunk {
  static constexpr int size = 64;
  CandidateLayout own[size];
  unsigned long long victims[size]; // A bit for each later one that it would suppress.
  unsigned long long suppressed, attackers, alive;

  TFCAP_INLINE void load(const CandidateLayout *sorted, int count) {
    share_out(size, [&](int i) {
      if (i < count) own[i] = sorted[i];
      victims[i] = 0;
      if (i == 0) suppressed = attackers = 0;
    });
    barrier();
  }

  TFCAP_INLINE void compare(const Decoding &a, int count, const CandidateLayout *kept,
                            int num_kept) {
    constexpr int groups = block_threads / size;
    share_out(a.iou < 1 ? block_threads : 0, [&](int thread) {
      const int i = thread % size;
      if (i >= count) return;
      const CandidateLayout mine = own[i];
      bool loses = false;
#pragma unroll 4
      for (int k = thread / size; k < num_kept; k += groups) loses |= suppresses(a, kept[k], mine);
      if (loses) atomicOr(&suppressed, 1ULL << i);
      for (int k = thread / size; !loses && k < i; k += groups)
        if (suppresses(a, own[k], mine))
          atomicOr(&victims[k], 1ULL << i), atomicOr(&attackers, 1ULL << k);
    });
    barrier();
  }

  TFCAP_INLINE void decide(int count) {
    if (threadIdx.x == 0) {
      unsigned long long left = (~0ULL >> (size - count)) & ~suppressed;
      for (unsigned long long rest = attackers & left; rest; rest &= (rest - 1) & left)
        left &= ~victims[__popcll(~rest & (rest - 1))];
      alive = left;
    }
    barrier();
  }

  // Gives the new number of kept boxes.
  TFCAP_INLINE int keep(CandidateLayout *kept, int num_kept) {
    const unsigned long long chosen = alive;
    share_out(size, [&](int i) {
      if (chosen >> i & 1) kept[num_kept + __popcll(chosen & ((1ULL << i) - 1))] = own[i];
    });
    barrier();
    return num_kept + __popcll(chosen);
  }
};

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
  a.keys[place] = key_of(guess.score, id);
}

// Each candidate counts those that are better, which is its place.
__global__ void tfcap_sort(const __grid_constant__ tfcap::Decoding a) {
  using namespace tfcap;
  const int index = blockIdx.x * blockDim.x + threadIdx.x, count = *counter_of(a, blockIdx.y);
  if (index >= count) return;
  const size_t first = first_candidate(a, blockIdx.y);
  const unsigned long long *keys = a.keys + first, own = keys[index];
  int place = 0;
#pragma unroll 16
  for (int k = 0; k < count; k++) place += keys[k] > own;
  a.sorted[first + place] = a.found[first + index];
}

// One block for each list.
__global__ void __launch_bounds__(tfcap::block_threads)
    tfcap_suppress(const __grid_constant__ tfcap::Decoding a) {
  using namespace tfcap;
  if (!takes_part()) return;
  TFCAP_SHARED Chunk chunk;
  const int list = blockIdx.y, count = *counter_of(a, list);
  const CandidateLayout *sorted = a.sorted + first_candidate(a, list);
  CandidateLayout *kept = a.found + first_candidate(a, list);
  int num_kept = 0;
  for (int first = 0; first < count && num_kept < a.most; first += Chunk::size) {
    const int length = min(count - first, int(Chunk::size));
    chunk.load(sorted + first, length);
    chunk.compare(a, length, kept, num_kept);
    chunk.decide(length);
    num_kept = min(chunk.keep(kept, num_kept), a.most);
  }
  share_out(num_kept, [&](int i) {
    Rectangle box = rectangle_of(kept[i]);
    if (layout == YOLO) box = a.cut_to_source(box, list);
    rows_of(a, list)[i] = row_of(box, kept[i].score, kept[i].class_index, kept[i].id, num_kept);
  });
}
