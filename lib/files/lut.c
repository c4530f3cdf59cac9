/* Reads a lookup table's file, and hands it to the parser that its first bytes call for. */
#include "files/lut.h"

#include "files/array_file.h"
#include "files/cube.h"
#include "files/hald.h"
#include "files/read.h"

enum { MAX_LUT_MEBIBYTES = 512 };

static tfcap_status parse_picture(array_parser parse, GBytes *content, lut_file *out) {
  array_file picture = {0};
  TRY(parse(content, &picture));
  const tfcap_status status = lut_from_hald(&picture, out);
  g_bytes_unref(picture.data);
  return status;
}

tfcap_status lut_load(const char *path, lut_file *out) {
  g_autoptr(GBytes) content = NULL;
  g_autofree char *text = NULL;
  TRY(read_file(path, MAX_LUT_MEBIBYTES, &content));
  const array_parser parse = picture_find_parser(content);
  if (parse) {
    TRY_AT(parse_picture(parse, content, out), "%s", path);
    return TFCAP_OK;
  }
  TRY(text_from_content(content, path, &text));
  return lut_parse_cube(text, path, out);
}
