// The text of a label, as strips of the table that the library has rendered.
namespace tfcap {

// Calls `take(strip)` for each strip of the label, from left to right. A class without a name is
// shown as its number.
template <class Take>
TFCAP_INLINE void each_strip(const TextLayout *text, int class_index, int percent, Take take) {
  const StripLayout *strips = reinterpret_cast<const StripLayout *>(text + 1);
  const bool has_class = text->shows_names && class_index >= 0;
  if (has_class && class_index < text->num_names &&
      strips[TFCAP_FIRST_NAME_STRIP + class_index].width) {
    take(strips[TFCAP_FIRST_NAME_STRIP + class_index]);
  } else if (has_class) {
    int unit = 1;
    while (class_index / unit >= 10) unit *= 10;
    for (; unit > 0; unit /= 10) take(strips[class_index / unit % 10]);
  }
  if (percent == TFCAP_NO_SCORE) return;
  if (has_class) take(strips[TFCAP_SPACE_STRIP]);
  take(strips[TFCAP_FIRST_SCORE_STRIP + percent]);
}

} // namespace tfcap
