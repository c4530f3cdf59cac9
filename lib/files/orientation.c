#include "files/orientation.h"

#include <string.h>

enum { TIFF_MAGIC = 42, ENTRY_BYTES = 12, TAG_ORIENTATION = 0x112, TYPE_LONG = 4 };

typedef struct {
  const guint8 *data;
  size_t bytes;
} tiff;

/* Reads `length` bytes in the order that the header names. Past the data's end it gives 0. */
static size_t number_at(tiff file, size_t offset, size_t length) {
  size_t number = 0;
  for (size_t i = 0; offset + length <= file.bytes && i < length; i++)
    number = number << 8 | file.data[offset + (*file.data == 'M' ? i : length - 1 - i)];
  return number;
}

int orientation_from_exif(const guint8 *data, size_t bytes) {
  const tiff file = {data, bytes};
  if (number_at(file, 2, 2) != TIFF_MAGIC) return 0;
  const size_t directory = number_at(file, 4, 4), count = number_at(file, directory, 2);
  for (size_t i = 0; i < count; i++) {
    /* An entry holds a tag, a type, a count and a value. */
    const size_t entry = directory + 2 + i * ENTRY_BYTES;
    if (number_at(file, entry, 2) != TAG_ORIENTATION) continue;
    const size_t value =
        number_at(file, entry + 8, number_at(file, entry + 2, 2) == TYPE_LONG ? 4 : 2);
    return value <= 8 ? (int)value : 0;
  }
  return 0;
}

/* For each Exif orientation: whether the stored columns and rows are read backwards, and whether
 * they then swap roles. */
static const struct turn {
  bool from_right, from_bottom, swaps;
} turns[] = {[2] = {true, false, false}, [3] = {true, true, false}, [4] = {false, true, false},
             [5] = {false, false, true}, [6] = {false, true, true}, [7] = {true, true, true},
             [8] = {true, false, true}};

void orientation_apply(array_file *picture) {
  if (picture->orientation < 2) return;
  const struct turn turn = turns[picture->orientation];
  size_t bytes = 0;
  const guint8 *stored = g_bytes_get_data(picture->data, &bytes);
  const size_t height = picture->shape[0], width = picture->shape[1];
  const size_t pixel_bytes = bytes / width / height;
  guint8 *upright = g_malloc(bytes);
  for (size_t y = 0; y < height; y++)
    for (size_t x = 0; x < width; x++) {
      const size_t column = turn.from_right ? width - 1 - x : x;
      const size_t row = turn.from_bottom ? height - 1 - y : y;
      memcpy(upright + (turn.swaps ? x * height + y : y * width + x) * pixel_bytes,
             stored + (row * width + column) * pixel_bytes, pixel_bytes);
    }
  g_bytes_unref(picture->data);
  picture->data = g_bytes_new_take(upright, bytes);
  picture->orientation = 0;
  if (turn.swaps) picture->shape[0] = width, picture->shape[1] = height;
}
