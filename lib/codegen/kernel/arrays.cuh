// Between pictures and arrays: an array seen as a picture, and totals over a picture.
namespace tfcap {

template <class T> TFCAP_INLINE float seen(T value) { return float(value); }
TFCAP_INLINE float seen(uint8_t value) { return value * (1.0f / 255); }
TFCAP_INLINE float seen(uint16_t value) { return value * (1.0f / 65535); }

template <class T, int Channels> TFCAP_INLINE Color view(const void *array, Place at) {
  const T *pixel = static_cast<const T *>(array) +
                   (size_t(min(at.row(), at.rows - 1)) * at.width + at.x) * Channels;
  // Four bytes are one word, unless the caller's array starts between words.
  if constexpr (Channels == 4 && TfcapSame<T, uint8_t>::value) {
    const unsigned word = load<unsigned>(pixel, size_t(array) % 4 == 0);
    return {share_of(Raised::of_byte(word, 0)), share_of(Raised::of_byte(word, 1)),
            share_of(Raised::of_byte(word, 2)), share_of(Raised::of_byte(word, 3))};
  }
  const float first = seen(pixel[0]);
  if (Channels == 1) return {first, first, first, 1};
  return {first, seen(pixel[1]), Channels > 2 ? seen(pixel[2]) : 0,
          Channels > 3 ? seen(pixel[3]) : 1};
}

// One thread's share of a total.
template <class T> struct Subtotal {
  T sum;

  template <class Amount> TFCAP_INLINE void add(Amount amount) { sum += T(amount); }
  template <class Other> TFCAP_INLINE void add_from(Other other) { sum += other(sum); }
  TFCAP_INLINE T value() const { return sum; }
};

// Most GPUs are slow at doubles, so floats are summed in `high`, and `low` collects what rounding
// has lost.
template <> struct Subtotal<double> {
  float high, low;
  // The sum of the amounts that are not floats. The compiler drops it if there are none.
  double rest;

  template <class Amount> TFCAP_INLINE void add(Amount amount) { rest += double(amount); }
  TFCAP_INLINE void add(float amount) {
    const float sum = __fadd_rn(high, amount), taken = sum - high;
    low += (high - (sum - taken)) + __fsub_rn(amount, taken);
    high = sum;
  }

  template <class Other> TFCAP_INLINE void add_from(Other other) {
    const float its_low = other(low);
    add(other(high)), low += its_low, rest += other(rest);
  }
  TFCAP_INLINE double value() const { return rest + high + (isfinite(high) ? low : 0); }
};

// Up to 8 totals are summed in each thread first, and up to 16 KiB of them in each block. An
// `Average` is divided by the number of pixels.
template <class T, size_t Count, bool Average> struct Totals {
  static constexpr bool by_thread = Count <= 8, by_block = Count * sizeof(T) <= 16384;
  T *common;
  double share; // One pixel's share in an average.
  static constexpr int held = by_thread ? Count : by_block ? 0 : 2; // Totals that a warp adds up.
  Subtotal<T> own[held + 3];
  int latest = 0;

  // Adding 6 rounds a share to a multiple of 2^-50. Sums of such multiples are exact below 8, so
  // the order in which threads add them changes nothing.
  TFCAP_INLINE void add_to_common(int index, T amount) const {
    atomicAdd(common + index, Average ? T((amount * share + 6) - 6) : amount);
  }

  // Atomic additions to one address run one at a time, and pictures have runs of equal pixels and
  // many at black and white. So a thread keeps its own sums for the first, the last and the latest
  // index.
  TFCAP_INLINE void add_in_runs(int index, T amount) {
    if (index == 0) return own[0].add(amount);
    if (index == Count - 1) return own[1].add(amount);
    if (index != latest && latest) add_to_common(latest, own[2].value()), own[2] = {};
    latest = index, own[2].add(amount);
  }

  // Does nothing if the index is outside the array.
  template <class Amount> TFCAP_INLINE void add(int index, Amount amount) {
    if constexpr (by_thread) {
#pragma unroll
      for (int k = 0; k < int(Count); k++)
        if (k == index) own[k].add(amount);
    } else if (index >= 0 && size_t(index) < Count) {
      by_block ? add_to_common(index, T(amount)) : add_in_runs(index, T(amount));
    }
  }

  // All threads of the block have to call the constructor and `finish`.
  TFCAP_INLINE Totals(void *array, const Frame &frame)
      : common(static_cast<T *>(array)), share(1.0 / (double(frame.width) * frame.rows)), own{} {
    if constexpr (by_block) {
      TFCAP_SHARED T of_block[Count];
      common = of_block;
      share_out(Count, [&](unsigned i) { common[i] = 0; });
      barrier();
    }
  }

  TFCAP_INLINE void finish(void *array) {
#pragma unroll
    for (int k = 0; k < held; k++) {
#ifdef __CUDA_ARCH__
      for (int apart = 16; apart > 0; apart /= 2)
        own[k].add_from([=](auto part) { return __shfl_down_sync(~0u, part, apart); });
      if (threadIdx.x % 32 != 0) continue;
#endif
      add_to_common(by_thread || k == 0 ? k : Count - 1, own[k].value());
    }
    if (latest) add_to_common(latest, own[2].value());
    if constexpr (by_block) {
      barrier();
      share_out(Count, [&](unsigned i) {
        if (common[i] != 0) atomicAdd(static_cast<T *>(array) + i, common[i]);
      });
    }
  }
};

} // namespace tfcap
