/* Brings the data of a .npy file into C order and the machine's byte order. */
#include "files/npy.h"

#include "files/npy_header.h"

#include <string.h>

static void copy_from_fortran_order(const npy_header *header, const guint8 *from, guint8 *to) {
  /* The parts of a complex number lie together in either order. */
  int rank = header->array.rank - header->is_complex;
  size_t item_bytes = header->number_bytes * (header->is_complex ? 2 : 1);
  const size_t *shape = header->array.shape;
  size_t strides[TFCAP_MAX_RANK] = {item_bytes}, index[TFCAP_MAX_RANK] = {0}, offset = 0;
  for (int axis = 1; axis < rank; axis++) strides[axis] = strides[axis - 1] * shape[axis - 1];

  for (size_t done = 0; done < header->data_bytes; done += item_bytes) {
    memcpy(to + done, from + offset, item_bytes);
    for (int axis = rank - 1; axis >= 0; axis--) {
      offset += strides[axis];
      if (++index[axis] < shape[axis]) break;
      offset -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
}

static void swap_bytes(guint8 *data, size_t bytes, size_t number_bytes) {
  for (guint8 *number = data; number < data + bytes; number += number_bytes) {
    for (guint8 *low = number, *high = number + number_bytes - 1; low < high; low++, high--) {
      guint8 kept = *low;
      *low = *high;
      *high = kept;
    }
  }
}

tfcap_status npy_parse(GBytes *content, array_file *out) {
  npy_header header;
  TRY(npy_header_parse(content, g_bytes_get_size(content), &header));
  const guint8 *stored = g_bytes_get_region(content, 1, header.data_offset, header.data_bytes);
  guint8 *data = g_malloc(header.data_bytes);
  if (header.fortran_order)
    copy_from_fortran_order(&header, stored, data);
  else
    memcpy(data, stored, header.data_bytes);
  if (header.swapped) swap_bytes(data, header.data_bytes, header.number_bytes);
  if (header.is_bool)
    for (size_t i = 0; i < header.data_bytes; i++) data[i] = data[i] != 0;
  *out = header.array;
  out->data = g_bytes_new_take(data, header.data_bytes);
  return TFCAP_OK;
}
