#include "runtime/frame_arrays.h"

#include <string.h>

tfcap_status frame_read_array(const tfcap_frame *frame, size_t index, tfcap_array *out,
                              media *layout) {
  if (!frame->arrays) return FAIL(TFCAP_ERROR_INVALID, "the frame's arrays are NULL");
  TRY(sized_read_at(out, sizeof *out, frame->arrays, index, "tfcap_array"));
  if (!out->name || !out->type || !out->rank)
    return FAIL(TFCAP_ERROR_INVALID, "array %zu of the frame has no name, type or rank", index + 1);
  tfcap_media described = {sizeof described, out->type, .rank = out->rank};
  memcpy(described.shape, out->shape, sizeof out->shape);
  TRY_AT(media_init(layout, &described), "the array '%s'", out->name);
  if (out->data || media_bytes(layout) == 0) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "the array '%s' has no data", out->name);
}

tfcap_status refuse_array(const tfcap_array *given, const media *layout, const char *expected) {
  g_autofree char *text = media_to_text(layout);
  return FAIL(TFCAP_ERROR_INVALID, "the array '%s' is %s, and has to be %s", given->name, text,
              expected);
}
