// From a model's outputs to boxes and classes. The generator defines Value and PlaceValue, the types of
// their elements, and `num_views`.
namespace tfcap {

struct Decoding : DecodeLayout {
  ViewLayout views[num_views];

  TFCAP_INLINE const ViewLayout &view(int picture) const {
    return views[min(picture, num_views - 1)];
  }
  TFCAP_INLINE float value(size_t index) const {
    return float(static_cast<const Value *>(values)[index]);
  }

  // Maps a box from the pixels that the model saw to the source's. The result is empty if the
  // picture is missing.
  TFCAP_INLINE Rectangle to_source(Rectangle box, int picture) const {
    if (box.is_empty()) return {};
    box = box.through(view(picture).to_source);
    if (!crops || box.is_empty()) return box;
    const BoxRow cut = crops[picture];
    const float across = cut.width / crop_width, down = cut.height / crop_height;
    box = {cut.x + box.left * across, cut.y + box.top * down, cut.x + box.right * across,
           cut.y + box.bottom * down};
    return cut.count == 0 ? Rectangle{} : box.through(crops_to_source);
  }

  TFCAP_INLINE Rectangle cut_to_source(Rectangle box, int picture) const {
    return view(picture).width > 0 ? box.within(view(picture).width, view(picture).height) : box;
  }
};

// A number that orders scores, and ranks the lower index higher among equal scores. NaN is the
// lowest of all.
TFCAP_INLINE unsigned long long key_of(float score, int index) {
  const unsigned bits = __float_as_uint(score + 0.0f);
  const unsigned ordered = isnan(score) ? 0 : bits >> 31 ? ~bits : bits | 0x80000000;
  return (unsigned long long)ordered << 32 | unsigned(~index);
}

} // namespace tfcap
