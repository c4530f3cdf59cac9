#include "runtime/overlays.h"

#include "codegen/kernel/layout.h"

#include <string.h>

enum { PIXEL_BYTES = 4, MAX_OVERLAYS = 1024 };

static const tfcap_overlay *overlay_at(const GArray *list, guint index) {
  return &g_array_index(list, tfcap_overlay, index);
}

static tfcap_status read_overlay(const tfcap_frame *frame, size_t index, tfcap_overlay *out) {
  TRY(sized_read_at(out, sizeof *out, frame->overlays, index, "tfcap_overlay"));
  if (out->width < 1 || out->height < 1 || MAX(out->width, out->height) > TFCAP_MAX_SIDE)
    return FAIL(TFCAP_ERROR_INVALID, "overlay %zu is %dx%d, and a side has 1 to %d pixels",
                index + 1, out->width, out->height, TFCAP_MAX_SIDE);
  if (!out->data || out->stride < (size_t)out->width * PIXEL_BYTES)
    return FAIL(TFCAP_ERROR_INVALID, "overlay %zu has no data, or too short a stride", index + 1);
  return TFCAP_OK;
}

tfcap_status overlays_list(const tfcap_frame *frame, const media *input, GArray *out) {
  if (frame->num_overlays > MAX_OVERLAYS)
    return FAIL(TFCAP_ERROR_LIMIT, "the frame is past the limit of %d overlays", MAX_OVERLAYS);
  if (frame->num_overlays && !frame->overlays)
    return FAIL(TFCAP_ERROR_INVALID, "the frame's overlays are NULL");
  for (size_t i = 0; i < frame->num_overlays; i++) {
    tfcap_overlay each;
    TRY(read_overlay(frame, i, &each));
    if (each.x < input->info.width && each.y < input->info.height && each.x > -each.width &&
        each.y > -each.height)
      g_array_append_val(out, each);
  }
  return TFCAP_OK;
}

bool overlays_equal(const GArray *a, const GArray *b) {
  bool equal = a->len == b->len;
  for (guint i = 0; equal && i < a->len; i++) {
    const tfcap_overlay *x = overlay_at(a, i), *y = overlay_at(b, i);
    equal = x->id && x->id == y->id && x->x == y->x && x->y == y->y && x->width == y->width &&
            x->height == y->height;
  }
  return equal;
}

size_t overlays_bytes(const GArray *list) {
  size_t bytes = list->len * sizeof(OverlayLayout);
  for (guint i = 0; i < list->len; i++)
    bytes += (size_t)overlay_at(list, i)->width * (size_t)overlay_at(list, i)->height * PIXEL_BYTES;
  return bytes;
}

void overlays_write(const GArray *list, void *out) {
  size_t offset = list->len * sizeof(OverlayLayout);
  for (guint i = 0; i < list->len; i++) {
    const tfcap_overlay *each = overlay_at(list, i);
    const size_t row_bytes = (size_t)each->width * PIXEL_BYTES;
    ((OverlayLayout *)out)[i] =
        (OverlayLayout){(short)each->x, (short)each->y, (unsigned short)each->width,
                        (unsigned short)each->height, offset / PIXEL_BYTES};
    for (size_t y = 0; y < (size_t)each->height; y++, offset += row_bytes)
      memcpy((char *)out + offset, (const char *)each->data + y * each->stride, row_bytes);
  }
}
