#include "runtime/cadence.h"

cadence cadence_next(const cadence *last, const media *input, unsigned flags) {
  const tfcap_media *info = &input->info;
  cadence next = {last->launches + 1, last->inputs};
  next.afresh = last->launches == 0 || flags & TFCAP_FRAME_DISCONT;
  next.age = next.afresh ? 0 : last->age + 1;
  next.by_field = info->alternate ||
                  (info->interlaced && info->height > 1 && !(flags & TFCAP_FRAME_PROGRESSIVE));
  const bool is_second = next.by_field && flags & TFCAP_FRAME_SECOND_FIELD;
  const bool is_bottom =
      info->bottom_field_first ^ !!(flags & TFCAP_FRAME_OTHER_FIELD_FIRST) ^ is_second;
  if (flags & TFCAP_FRAME_REPEAT && !next.afresh && last->phase.is_second == is_second) {
    cadence again = *last;
    again.launches = next.launches, again.age = next.age;
    again.afresh = false, again.repeats = true;
    return again;
  }
  /* A second field whose first is missing counts as a new frame, with no history. */
  const bool continues = is_second && last->awaits_second && !next.afresh;

  next.inputs += !continues;
  next.input_afresh = continues ? last->input_afresh : next.afresh || is_second || !last->is_whole;
  next.repeats = continues && !info->alternate;
  next.awaits_second = next.by_field && !is_second;
  next.is_whole = continues || !info->alternate;
  next.only = !info->alternate ? FIELD_NONE : is_bottom ? FIELD_BOTTOM : FIELD_TOP;
  next.phase = (field_phase){next.by_field ? is_bottom : -1, is_second,
                             !is_second && !info->alternate, !next.input_afresh};
  return next;
}
