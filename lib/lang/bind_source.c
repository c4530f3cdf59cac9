#include "lang/bind_source.h"

#include "files/array_file.h"
#include "files/orientation.h"
#include "media/media.h"

#include <string.h>

tfcap_status path_from_term(const term *given, char **out) {
  if (given->kind != TERM_STRING) return FAIL_AT(given->at, "expected a path in quotes");
  *out = path_from(given->at, given->text);
  return TFCAP_OK;
}

tfcap_status array_type_from_term(const term *given, const char **out) {
  size_t bytes = 0;
  if (given->kind != TERM_INDEX || !given->parts || term_count_parts(given) > TFCAP_MAX_RANK)
    return FAIL_AT(given->at, "expected an array such as float32[127], of at most %d dimensions",
                   TFCAP_MAX_RANK);
  *out = array_type_find(given->text, &bytes);
  return *out ? TFCAP_OK : FAIL_AT(given->at, "'%.64s' is no array type", given->text);
}

tfcap_status array_from_term(const term *given, tfcap_media *out) {
  static const tfcap_param dimension = {
      .name = "the dimension", .type = TFCAP_TYPE_INT, .min = 1, .max = G_MAXINT};
  *out = (tfcap_media){sizeof *out};
  TRY(array_type_from_term(given, &out->format));
  for (const term *part = given->parts; part; part = part->next) {
    double length = 0;
    TRY(constant_from_term(part, &length));
    TRY(blame(part->at, value_check(&dimension, length)));
    out->shape[out->rank++] = (size_t)length;
  }
  return blame(given->at, media_init(&(media){0}, out));
}

static tfcap_status read_orient(const term *given, bool *out) {
  static const char *const choices[] = {"false", "true", NULL};
  static const tfcap_param orient = {.name = "orient", .type = TFCAP_TYPE_BOOL, .choices = choices};
  g_auto(value) parsed = {0};
  if (given) TRY(value_from_term(&orient, given, &parsed));
  *out = given && parsed.numbers[0] != 0;
  return TFCAP_OK;
}

tfcap_status bind_source(node *made) {
  const term *given = made->values[0].term;
  if (!stage_is(made->stage, STAGE_LOAD)) return array_from_term(given, &made->array);
  g_autofree char *path = NULL;
  array_file file = {0};
  bool orient = false;
  TRY(path_from_term(given, &path));
  TRY(read_orient(made->values[1].term, &orient));
  TRY(blame(given->at, array_file_load(path, &file)));
  if (orient) orientation_apply(&file);
  made->values[0].table = file.data;
  made->array = (tfcap_media){sizeof made->array, file.type, .rank = file.rank};
  memcpy(made->array.shape, file.shape, sizeof file.shape);
  return TFCAP_OK;
}
