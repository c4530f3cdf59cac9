#include "files/picture.h"

#include "media/media.h"

tfcap_status picture_describe(size_t width, size_t height, size_t channels, int bits,
                              array_file *out, size_t *bytes) {
  if (width > TFCAP_MAX_SIDE || height > TFCAP_MAX_SIDE)
    return FAIL(TFCAP_ERROR_LIMIT, "a picture of %zux%zu is past the limit of %d a side", width,
                height, TFCAP_MAX_SIDE);
  *out = (array_file){array_type_find(bits == 16 ? "uint16" : "uint8", bytes), 2, {height, width}};
  if (channels > 1) out->shape[out->rank++] = channels;
  *bytes *= width * height * channels;
  if (*bytes > (size_t)MAX_ARRAY_MEBIBYTES << 20)
    return FAIL(TFCAP_ERROR_LIMIT, "the decoded picture is past the limit of %d MiB",
                MAX_ARRAY_MEBIBYTES);
  return TFCAP_OK;
}
