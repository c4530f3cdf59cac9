#include "runtime/planes.h"

static size_t full_extent(const media *described, int index, const tfcap_plane *plane) {
  const size_t row_bytes = described->row_bytes[index];
  return row_bytes ? (described->rows[index] - 1) * plane->stride + row_bytes : 0;
}

/* The row is missing if it lies past the memory, or in the next plane. */
static bool lacks_last_row(const media *described, const tfcap_plane *planes, int index) {
  const tfcap_plane *own = &planes[index];
  if (!described->format || !described->info.interlaced ||
      format_plane_sub_y(described->format, index) == 1 ||
      described->rows[index] != (size_t)(described->info.height + 1) / 2 + 1)
    return false;
  const size_t last_row = (described->rows[index] - 1) * own->stride;
  for (int i = 0; i < described->num_planes; i++)
    if ((uintptr_t)planes[i].data - ((uintptr_t)own->data + last_row) < described->row_bytes[index])
      return true;
  return own->bytes < full_extent(described, index, own);
}

static tfcap_status measure(const media *described, const tfcap_plane *planes, int index,
                            plane_extent *out) {
  const tfcap_plane *plane = &planes[index];
  const size_t row_bytes = described->row_bytes[index];
  *out = (plane_extent){0};
  if (row_bytes == 0) return TFCAP_OK;
  if (!plane->data) return FAIL(TFCAP_ERROR_INVALID, "plane %d has no memory", index);
  if (plane->memory > TFCAP_MEMORY_DEVICE)
    return FAIL(TFCAP_ERROR_INVALID, "plane %d is in an unknown kind of memory", index);
  if (plane->stride > G_MAXINT)
    return FAIL(TFCAP_ERROR_INVALID, "the stride of plane %d is negative or too large", index);
  if (described->rows[index] > 1 && plane->stride < row_bytes)
    return FAIL(TFCAP_ERROR_INVALID, "the stride of plane %d is %zu bytes, and a row has %zu",
                index, plane->stride, row_bytes);
  out->lacks_row = lacks_last_row(described, planes, index);
  out->bytes = full_extent(described, index, plane) - (out->lacks_row ? plane->stride : 0);
  if (plane->bytes >= out->bytes) return TFCAP_OK;
  g_autofree char *text = media_to_text(described);
  return FAIL(TFCAP_ERROR_INVALID,
              "the buffer is too small: plane %d of %s needs %zu bytes, and has %zu", index, text,
              out->bytes, plane->bytes);
}

tfcap_status planes_measure(const media *described, const tfcap_plane *planes,
                            plane_extent out[TFCAP_MAX_PLANES]) {
  for (int i = 0; i < described->num_planes; i++) TRY(measure(described, planes, i, &out[i]));
  return TFCAP_OK;
}

bool planes_overlap(const media *a, const tfcap_plane *a_planes, const media *b,
                    const tfcap_plane *b_planes) {
  for (int i = 0; i < a->num_planes; i++)
    for (int k = 0; k < b->num_planes; k++) {
      const uintptr_t x = (uintptr_t)a_planes[i].data, y = (uintptr_t)b_planes[k].data;
      if (x >= y ? x - y < full_extent(b, k, &b_planes[k])
                 : y - x < full_extent(a, i, &a_planes[i]))
        return true;
    }
  return false;
}

/* Any word or vector that a kernel can cover the array with divides the array's size, so that is
 * all the alignment it needs. If several arrays lie back to back and the first is aligned, all
 * are. */
bool planes_are_aligned(const media *described, const tfcap_plane *planes) {
  enum { WIDEST_VECTOR = 16 };
  const size_t sizes = described->row_bytes[0] | WIDEST_VECTOR, largest_divisor = sizes & -sizes;
  return described->format || (uintptr_t)planes->data % largest_divisor == 0;
}
