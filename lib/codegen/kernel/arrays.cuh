// Between pictures and arrays: an array seen as a picture, and totals over a picture.
namespace tfcap {

struct Half {
  unsigned short bits;

  TFCAP_INLINE explicit operator float() const {
    const unsigned size = bits & 0x7fff, sign = unsigned(bits >> 15) << 31;
    if (size >= 0x7c00) return __uint_as_float(sign | 0x7f800000 | size << 13);
    return __uint_as_float(sign | size << 13) * 0x1p112f;
  }
};

template <class T> TFCAP_INLINE float seen(T value) { return float(value); }
TFCAP_INLINE float seen(uint8_t value) { return value * (1.0f / 255); }
TFCAP_INLINE float seen(uint16_t value) { return value * (1.0f / 65535); }

template <class T, int Channels> TFCAP_INLINE Color view(const void *array, Place at) {
  const T *pixel = static_cast<const T *>(array) +
                   (size_t(min(at.row(), at.rows - 1)) * at.width + at.x) * Channels;
  const float first = seen(pixel[0]);
  if (Channels == 1) return {first, first, first, 1};
  return {first, seen(pixel[1]), Channels > 2 ? seen(pixel[2]) : 0,
          Channels > 3 ? seen(pixel[3]) : 1};
}

// A few totals are kept by each thread, and up to 16 KiB of them by each block.
template <class T, size_t Count> struct Totals {
  static constexpr bool by_thread = Count <= 8, by_block = Count * sizeof(T) <= 16384;
  T *common;
  T own[by_thread ? Count : 1];

  // Does nothing outside the array.
  template <class Amount> TFCAP_INLINE void add(int index, Amount amount) {
    if constexpr (by_thread) {
#pragma unroll
      for (int k = 0; k < int(Count); k++)
        if (k == index) own[k] += T(amount);
    } else if (index >= 0 && size_t(index) < Count) {
      atomicAdd(common + index, T(amount));
    }
  }

  // All threads of the block call both.
  TFCAP_INLINE Totals(void *array) : common(static_cast<T *>(array)), own{} {
#ifdef __CUDA_ARCH__
    if constexpr (by_block) {
      __shared__ T of_block[Count];
      common = of_block;
      for (unsigned i = thread(); i < Count; i += blockDim.x * blockDim.y) common[i] = 0;
      __syncthreads();
    }
#endif
  }

  TFCAP_INLINE void finish(void *array) {
#pragma unroll
    for (int k = 0; k < (by_thread ? int(Count) : 0); k++) {
#ifdef __CUDA_ARCH__
      for (int apart = 16; apart > 0; apart /= 2) own[k] += __shfl_down_sync(~0u, own[k], apart);
      if (thread() % 32 != 0) continue;
#endif
      atomicAdd(common + k, own[k]);
    }
#ifdef __CUDA_ARCH__
    if constexpr (by_block) {
      __syncthreads();
      for (unsigned i = thread(); i < Count; i += blockDim.x * blockDim.y)
        if (common[i] != 0) atomicAdd(static_cast<T *>(array) + i, common[i]);
    }
#endif
  }

  static TFCAP_INLINE unsigned thread() { return threadIdx.y * blockDim.x + threadIdx.x; }
};

template <class Sums, class Add>
TFCAP_INLINE void reduce(void *array, const Frame &frame, int x, int y, Add add) {
  Sums totals(array);
  const int end = x < frame.width ? min((y + 1) * TFCAP_REDUCE_ROWS_A_THREAD, frame.height) : 0;
#pragma unroll 1
  for (int row = y * TFCAP_REDUCE_ROWS_A_THREAD; row < end; row++) add(x, row, totals);
  totals.finish(array);
}

} // namespace tfcap
