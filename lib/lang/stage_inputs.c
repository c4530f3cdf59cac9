#include "lang/stage_inputs.h"

#include "media/format.h"

#include <math.h>

static tfcap_status parse_dimension(scanner *in, size_t *out) {
  const double length = in->token.kind == TOKEN_NUMBER ? in->token.number : 0;
  if (!scanner_sees(in, "*") && !(length >= 1 && length <= G_MAXINT && length == floor(length)))
    return scanner_unexpected(in, "a whole length of at least 1, or * for any");
  *out = (size_t)length;
  return scanner_advance(in);
}

/* Reads [DIMENSION, ...], which follows the name of a type. */
static tfcap_status parse_pattern(scanner *in, const char *type, position at, array_pattern *out) {
  size_t bytes = 0;
  out->type = array_type_find(type, &bytes);
  if (!out->type) return FAIL_AT(at, "'%.64s' is no array type", type);
  do {
    if (out->rank == TFCAP_MAX_RANK)
      return FAIL_AT(in->token.at, "an array has at most %d dimensions", TFCAP_MAX_RANK);
    TRY(scanner_advance(in));
    TRY(parse_dimension(in, &out->shape[out->rank++]));
  } while (scanner_sees(in, ","));
  return scanner_expect(in, "]");
}

static tfcap_status parse_input(stage *self, scanner *in) {
  const int index = self->num_inputs;
  const char *name = NULL;
  self->delayed[index] = scanner_sees(in, "previous");
  if (self->delayed[index]) TRY(scanner_advance(in));
  position at = in->token.at;
  TRY(scanner_take_name(in, "an input's name", &name));
  if (scanner_sees(in, "[")) {
    if (index == 0) return FAIL_AT(at, "the first input has to be a picture");
    if (self->delayed[index]) return FAIL_AT(at, "'previous' is for pictures");
    TRY(parse_pattern(in, name, at, &self->arrays[index]));
    at = in->token.at;
    TRY(scanner_take_name(in, "an input's name", &name));
    self->num_arrays++;
  } else if (self->num_arrays > 0) {
    return FAIL_AT(at, "the pictures must come before the arrays");
  }
  if (stage_find_input(self, name) >= 0) return FAIL_AT(at, "'%s' is declared twice", name);
  self->inputs[self->num_inputs++] = name;
  return TFCAP_OK;
}

tfcap_status stage_parse_inputs(stage *self, scanner *in) {
  self->num_inputs = 0;
  TRY(parse_input(self, in));
  while (scanner_sees(in, ",")) {
    if (self->num_inputs == MAX_INPUTS)
      return FAIL_AS(in->token.at, TFCAP_ERROR_LIMIT, "a stage has at most %d inputs", MAX_INPUTS);
    TRY(scanner_advance(in));
    TRY(parse_input(self, in));
  }
  return TFCAP_OK;
}

bool array_pattern_matches(const array_pattern *self, const tfcap_media *array) {
  bool matches = array->rank == self->rank && g_str_equal(array->format, self->type);
  for (int i = 0; matches && i < self->rank; i++)
    matches = !self->shape[i] || self->shape[i] == array->shape[i];
  return matches;
}

char *array_pattern_to_text(const array_pattern *self) {
  GString *text = g_string_new(self->type);
  for (int i = 0; i < self->rank; i++) {
    g_string_append(text, i ? ", " : "[");
    if (self->shape[i])
      g_string_append_printf(text, "%zu", self->shape[i]);
    else
      g_string_append_c(text, '*');
  }
  return g_string_free(g_string_append_c(text, ']'), FALSE);
}
