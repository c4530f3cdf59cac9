// The kernels of `top` and `argmax`.
namespace tfcap {

// The highest key below `bound` among a picture's classes. All threads of the block have to call
// this.
TFCAP_INLINE unsigned long long next_best(const Decoding &a, size_t first,
                                          unsigned long long bound) {
  TFCAP_SHARED unsigned long long best;
  barrier();
  if (threadIdx.x == 0) best = 0;
  barrier();
  share_out(block_threads, [&](int thread) {
    unsigned long long own = 0;
    for (int k = thread; k < a.classes; k += block_threads) {
      const unsigned long long key = key_of(a.value(first + k), k);
      if (key < bound && key > own) own = key;
    }
    if (own > 0) atomicMax(&best, own);
  });
  barrier();
  return best;
}

// The denominator of the softmax. It is summed in one order, so that scores are the same on every run.
TFCAP_INLINE float sum_of_powers(const Decoding &a, size_t first, float highest) {
  TFCAP_SHARED float parts[block_threads];
  share_out(block_threads, [&](int thread) {
    float part = 0;
    for (int k = thread; k < a.classes; k += block_threads)
      part += expf(a.value(first + k) - highest);
    parts[thread] = part;
  });
  barrier();
  float sum = 0;
  for (int i = 0; threadIdx.x == 0 && i < block_threads; i++) sum += parts[i];
  return sum;
}

} // namespace tfcap

// Each picture has one block.
__global__ void tfcap_top(const __grid_constant__ tfcap::Decoding a) {
  using namespace tfcap;
  const int picture = blockIdx.y;
  const Rectangle whole = a.to_source({0, 0, a.width, a.height}, picture);
  if (!takes_part() || whole.is_empty()) return;
  const size_t first = size_t(picture) * a.classes;
  const int listed = a.lists > 1 ? 1 : a.crops ? min(int(a.crops->count), a.pictures) : a.pictures;
  BoxRow *rows = static_cast<BoxRow *>(a.out) + picture * a.ranks;
  unsigned long long key = ~0ULL;
  float highest = 0, sum = 1;
  for (int rank = 0; rank < a.ranks; rank++) {
    key = next_best(a, first, key);
    const int index = ~int(key);
    const float value = a.value(first + index);
    if (rank == 0 && a.softmax) highest = value, sum = sum_of_powers(a, first, value);
    const float score = a.softmax ? expf(value - highest) / sum : value;
    if (threadIdx.x == 0)
      rows[rank] = row_of(a.cut_to_source(whole, picture), isnan(score) ? 0 : score, index,
                          a.crops ? a.crops[picture].id : -1, listed * a.ranks);
  }
}

// Each pixel has one thread, and each picture has one row of blocks.
__global__ void tfcap_argmax(const __grid_constant__ tfcap::Decoding a) {
  const size_t pixel = blockIdx.x * blockDim.x + threadIdx.x, pixels = a.anchors;
  if (pixel >= pixels) return;
  const size_t step = a.is_interleaved ? 1 : pixels;
  const size_t first =
      blockIdx.y * pixels * a.classes + (a.is_interleaved ? pixel * a.classes : pixel);
  float highest = __uint_as_float(0xff800000); // Minus infinity.
  int best = 0;
#pragma unroll 8
  for (int k = 0; k < a.classes; k++) {
    const float value = a.value(first + k * step);
    if (value > highest) highest = value, best = k;
  }
  static_cast<uint8_t *>(a.out)[blockIdx.y * pixels + pixel] = best;
}
