/* Reads a file, and hands it to the parser that its first bytes call for. */
#include "files/array_file.h"

#include "files/npy.h"
#include "files/npy_header.h"
#include "files/picture.h"
#include "files/read.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static tfcap_status measure_file(const char *path, size_t *bytes) {
  GStatBuf info;
  if (g_stat(path, &info) != 0) return FAIL(TFCAP_ERROR_FILE, "%s", g_strerror(errno));
  if (!S_ISREG(info.st_mode)) return FAIL(TFCAP_ERROR_FILE, "this is not a regular file");
  if (info.st_size > (goffset)MAX_ARRAY_MEBIBYTES << 20)
    return FAIL(TFCAP_ERROR_LIMIT, "the file is past the limit of %d MiB", MAX_ARRAY_MEBIBYTES);
  *bytes = (size_t)info.st_size;
  return TFCAP_OK;
}

/* The file is read and not mapped, because a mapping would kill the process if the file were saved
 * again meanwhile. */
static tfcap_status read_start(const char *path, size_t most_bytes, GBytes **out) {
  FILE *file = fopen(path, "rbe");
  if (!file) return FAIL(TFCAP_ERROR_FILE, "%s", g_strerror(errno));
  g_autofree void *data = g_malloc(most_bytes);
  size_t bytes = fread(data, 1, most_bytes, file);
  int error = ferror(file) ? errno : 0;
  (void)fclose(file);
  if (error) return FAIL(TFCAP_ERROR_FILE, "%s", g_strerror(error));
  *out = g_bytes_new_take(g_steal_pointer(&data), bytes);
  return TFCAP_OK;
}

array_parser picture_find_parser(GBytes *start) {
  if (begins_with(start, "\x89PNG")) return picture_parse_png;
  return begins_with(start, "\xff\xd8") ? picture_parse_jpeg : NULL;
}

/* Looks only at the start of the file, so that a bad one is refused before the rest is read. */
static tfcap_status choose_parser(GBytes *start, size_t file_bytes, array_parser *out) {
  const array_parser picture = picture_find_parser(start);
  npy_header header;
  if (begins_with(start, NPY_SIGNATURE)) {
    TRY(npy_header_parse(start, file_bytes, &header));
    *out = npy_parse;
  } else if (picture) {
    *out = picture;
  } else if (begins_with(start, "PK\3\4")) {
    return FAIL(TFCAP_ERROR_INVALID, "this is an .npz or other archive: write one array with "
                                     "numpy.save");
  } else {
    return FAIL(TFCAP_ERROR_INVALID, "this is not a .npy, PNG or JPEG file");
  }
  return TFCAP_OK;
}

static tfcap_status load(const char *path, array_file *out) {
  g_autoptr(GBytes) start = NULL;
  g_autoptr(GBytes) content = NULL;
  size_t bytes = 0;
  array_parser parse = NULL;
  TRY(measure_file(path, &bytes));
  TRY(read_start(path, NPY_MAX_HEADER_BYTES, &start));
  TRY(choose_parser(start, bytes, &parse));
  TRY(read_start(path, bytes, &content));
  return parse(content, out);
}

tfcap_status array_file_load(const char *path, array_file *out) {
  TRY_AT(load(path, out), "%s", path);
  return TFCAP_OK;
}
