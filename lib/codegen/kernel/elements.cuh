// The elements of arrays: half floats in both directions, and how a stage reads those of an input.
namespace tfcap {

struct Half {
  unsigned short bits;

  TFCAP_INLINE explicit operator float() const {
    const unsigned size = bits & 0x7fff, sign = unsigned(bits >> 15) << 31;
    if (size >= 0x7c00) return __uint_as_float(sign | 0x7f800000 | size << 13);
    return __uint_as_float(sign | size << 13) * 0x1p112f;
  }
};

// The bits of the half float that is nearest to the value.
__device__ unsigned short half_bits(float value) {
#ifdef __CUDA_ARCH__
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#else
  float size = fabsf(value);
  unsigned sign = __float_as_uint(value) >> 16 & 0x8000;
  if (!(size < 65520)) return sign | (isnan(value) ? 0x7e00 : 0x7c00);
  int exponent = max(int(__float_as_uint(size) >> 23) - 127, -14);
  return sign | ((exponent + 14 << 10) + int(rintf(size * exp2f(10 - exponent))));
#endif
}

template <class T> struct Array : ArrayInputLayout {
  TFCAP_INLINE const T *data() const { return static_cast<const T *>(elements); }
  // Nothing checks the index, which counts through all dimensions.
  template <class Index> TFCAP_INLINE T operator[](Index index) const { return data()[index]; }
};

} // namespace tfcap
