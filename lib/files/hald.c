/* A Hald picture of level n has n^3 pixels a side. Read row by row, its pixels are the entries of a
 * cube with n^2 entries a side. */
#include "files/hald.h"

#include <math.h>

enum { MAX_HALD_LEVEL = 16 };

tfcap_status lut_from_hald(const array_file *picture, lut_file *out) {
  const size_t height = picture->shape[0], width = picture->shape[1], count = width * height;
  const size_t level = (size_t)lround(cbrt((double)width));
  if (width != height || level * level * level != width || level < 2 || level > MAX_HALD_LEVEL)
    return FAIL(TFCAP_ERROR_INVALID,
                "a picture of %zux%zu is no Hald table, whose sides are both the cube of a level "
                "from 2 to %d, such as 512",
                width, height, MAX_HALD_LEVEL);

  const size_t channels = picture->rank == 3 ? picture->shape[2] : 1;
  const bool deep = g_str_equal(picture->type, "uint16");
  const void *samples = g_bytes_get_data(picture->data, NULL);
  float *entries = g_new0(float, 4 * count);
  for (size_t i = 0; i < count; i++)
    for (size_t c = 0; c < 3; c++) {
      const size_t at = i * channels + c % channels;
      entries[4 * i + c] = deep ? (float)((const guint16 *)samples)[at] / G_MAXUINT16
                                : (float)((const guint8 *)samples)[at] / G_MAXUINT8;
    }
  *out = (lut_file){.tables.cube = {(double)(level * level), {.high = {1, 1, 1}}},
                    .entries = g_bytes_new_take(entries, 4 * count * sizeof(float))};
  return TFCAP_OK;
}
