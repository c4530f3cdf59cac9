// A picture between two kernels holds only the floats that it needs: 1 for luma, 2 for chroma, and 3
// if it is opaque. Three do not fill a word, so each row of those is a row of r, one of g and one of b.
namespace tfcap {

template <int Floats> TFCAP_INLINE float *stored_at(const Picture &picture, int x, int y) {
  return picture.data +
         unsigned(Floats == 3 ? 3 * y * picture.pitch + x : Floats * (y * picture.pitch + x));
}

template <int Floats> TFCAP_INLINE Color fetch_stored(const Picture &picture, int x, int y) {
  const float *at = stored_at<Floats>(picture, x, y);
  if (Floats == 1) return {*at, 0, 0, 1};
  if (Floats == 3) return {at[0], at[picture.width], at[2 * picture.width], 1};
  if (Floats == 4) return picture.fetch(x, y);
  const float2 chroma = *reinterpret_cast<const float2 *>(at);
  return {0, chroma.x, chroma.y, 1};
}

template <int Floats> TFCAP_INLINE void put_stored(const Picture &picture, int x, int y, Color c) {
  float *at = stored_at<Floats>(picture, x, y);
  if (Floats == 1) *at = c.r;
  if (Floats == 2) *reinterpret_cast<float2 *>(at) = make_float2(c.g, c.b);
  if (Floats == 3) at[0] = c.r, at[picture.width] = c.g, at[2 * picture.width] = c.b;
  if (Floats == 4) picture.store(x, y, c);
}

} // namespace tfcap
