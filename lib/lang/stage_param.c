#include "lang/stage_param.h"

#include "lang/value.h"

#include <float.h>
#include <string.h>

static const struct {
  const char *name;
  tfcap_param start;
} types[] = {
    {"float", {.type = TFCAP_TYPE_FLOAT, .count = 1, .min = -FLT_MAX, .max = FLT_MAX}},
    {"int", {.type = TFCAP_TYPE_INT, .count = 1, .min = G_MININT, .max = G_MAXINT}},
    {"bool", {.type = TFCAP_TYPE_BOOL, .count = 1, .max = 1}},
    {"enum", {.type = TFCAP_TYPE_ENUM, .count = 1}},
    {"color", {.type = TFCAP_TYPE_COLOR, .count = 4, .max = 1}},
    {"cube", {.type = TFCAP_TYPE_CUBE, .count = 1}},
    {"lut", {.type = TFCAP_TYPE_CUBE, .count = 1}},
    {"regions", {.type = TFCAP_TYPE_REGIONS, .count = 1}},
    {"text", {.type = TFCAP_TYPE_TEXT, .count = 1}}, /* For built-in stages alone. */
};

static bool is_numeric(const tfcap_param *param) {
  return param->type == TFCAP_TYPE_FLOAT || param->type == TFCAP_TYPE_INT;
}

static tfcap_status read_length(const term *type, tfcap_param *param) {
  static const tfcap_param length = {
      .name = "the length", .type = TFCAP_TYPE_INT, .min = 1, .max = TFCAP_MAX_PARAM_VALUES};
  double count = 0;
  if (!is_numeric(param) || term_count_parts(type) > 1)
    return FAIL_AT(type->at, "an array is float[N] or int[N], or without N for any length");
  if (type->parts) {
    TRY(constant_from_term(type->parts, &count));
    TRY(blame(type->parts->at, value_check(&length, count)));
  }
  param->is_array = true;
  param->count = (size_t)count;
  return TFCAP_OK;
}

static tfcap_status read_type(const stage *self, const term *type, tfcap_param *param) {
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(types) - !self->builtin; i++) {
    g_ptr_array_add(known, (void *)types[i].name);
    if (type->kind == TERM_CALL || !g_str_equal(type->text, types[i].name)) continue;
    if (types[i].start.type == TFCAP_TYPE_REGIONS && stage_find_regions(self) >= 0)
      return FAIL_AT(type->at, "a stage has at most one parameter of regions");
    *param = types[i].start;
    param->size = sizeof *param;
    param->live = param_is_numbers(param);
    if (param->type == TFCAP_TYPE_REGIONS) param->defaults = g_new0(double, 1);
    if (g_str_equal(type->text, "lut")) g_hash_table_add(self->luts, param);
    if (param->type == TFCAP_TYPE_BOOL)
      param->choices = (const char *const *)g_strsplit("false true", " ", -1);
    return type->kind == TERM_INDEX ? read_length(type, param) : TFCAP_OK;
  }
  return fail_unknown(type->at, "type", type->text, known);
}

static tfcap_status read_choices(const term *list, tfcap_param *param) {
  size_t count = term_count_parts(list), filled = 0;
  if (list->kind != TERM_LIST || count == 0 || count > TFCAP_MAX_PARAM_VALUES)
    return FAIL_AT(list->at, "expected a list of 1 to %d choices", TFCAP_MAX_PARAM_VALUES);
  char **choices = g_new0(char *, count + 1);
  param->choices = (const char *const *)choices;
  param->max = (double)count - 1;
  for (const term *part = list->parts; part; part = part->next) {
    if (part->kind != TERM_NAME || strchr(part->text, '.') ||
        param_find_choice(param, part->text) >= 0)
      return FAIL_AT(part->at, "each choice must be a name, and a new one");
    choices[filled++] = g_strdup(part->text);
  }
  return TFCAP_OK;
}

static tfcap_status read_range(const term *list, tfcap_param *param) {
  if (param->type == TFCAP_TYPE_ENUM) return read_choices(list, param);
  if (!is_numeric(param)) return FAIL_AT(list->at, "only floats and ints have a range");
  if (list->kind != TERM_LIST || term_count_parts(list) != 2)
    return FAIL_AT(list->at, "expected a range, as [MIN, MAX]");
  double ends[2] = {0}, *end = ends;
  for (const term *part = list->parts; part; part = part->next, end++) {
    TRY(constant_from_term(part, end));
    TRY(blame(part->at, value_check(param, *end)));
  }
  if (ends[0] > ends[1]) return FAIL_AT(list->at, "the range is empty");
  param->min = ends[0];
  param->max = ends[1];
  return TFCAP_OK;
}

static tfcap_status read_default(const term *given, tfcap_param *param) {
  g_auto(value) parsed = {0};
  if (param->count == 0 || param->type == TFCAP_TYPE_CUBE || param->type == TFCAP_TYPE_REGIONS)
    return FAIL_AT(given->at, "a file, regions, or an array of any length, has no default");
  TRY(value_from_term(param, given, &parsed));
  param->defaults = g_steal_pointer(&parsed.numbers);
  return TFCAP_OK;
}

static tfcap_status parse_after(stage *self, scanner *in, const char *word, term **out) {
  if (!scanner_sees(in, word)) return TFCAP_OK;
  TRY(scanner_advance(in));
  return syntax_parse_term(&self->tree, in, out);
}

tfcap_status stage_parse_param(stage *self, scanner *in) {
  term *type = NULL, *initial = NULL, *range = NULL;
  tfcap_param *param = g_new0(tfcap_param, 1);
  const char *name = NULL;
  g_ptr_array_add(self->params, param);
  TRY(syntax_parse_term(&self->tree, in, &type));
  TRY(read_type(self, type, param));
  param->name = "";
  position at = in->token.at;
  TRY(scanner_take_name(in, "the parameter's name", &name));
  if (!g_ascii_isalpha(*name)) return FAIL_AT(at, "a parameter's name starts with a letter");
  if (stage_find_param(self, name) >= 0 || stage_find_input(self, name) >= 0)
    return FAIL_AT(at, "'%s' is declared twice", name);
  param->name = name;

  TRY(parse_after(self, in, "=", &initial));
  TRY(parse_after(self, in, "in", &range));
  if (range) TRY(read_range(range, param));
  if (param->type == TFCAP_TYPE_ENUM && !range) return scanner_unexpected(in, "'in [CHOICE, ...]'");
  if (initial) TRY(read_default(initial, param));
  if (scanner_sees(in, "structural")) {
    param->live = false;
    g_hash_table_add(self->constants, param);
    TRY(scanner_advance(in));
  }
  param->about =
      g_strstrip(g_string_chunk_insert(self->tree.strings, in->comment ? in->comment : ""));
  return TFCAP_OK;
}
