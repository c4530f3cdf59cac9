// The elements of arrays, and how a stage reads those of an input.
namespace tfcap {

struct Half {
  unsigned short bits;

  TFCAP_INLINE explicit operator float() const {
    const unsigned size = bits & 0x7fff, sign = unsigned(bits >> 15) << 31;
    if (size >= 0x7c00) return __uint_as_float(sign | 0x7f800000 | size << 13);
    return __uint_as_float(sign | size << 13) * 0x1p112f;
  }
};

template <class T> struct Array : ArrayInputLayout {
  TFCAP_INLINE const T *data() const { return static_cast<const T *>(elements); }
  // Nothing checks the index, which counts through all dimensions.
  template <class Index> TFCAP_INLINE T operator[](Index index) const { return data()[index]; }
};

} // namespace tfcap
