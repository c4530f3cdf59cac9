#include "lang/value.h"

#include <math.h>
#include <string.h>

value value_copy(const value *self) {
  return (value){self->count,
                 g_memdup2(self->numbers, self->count * sizeof(double)),
                 self->table ? g_bytes_ref(self->table) : NULL,
                 self->columns,
                 self->term,
                 g_memdup2(self->formulas, self->count * sizeof *self->formulas),
                 self->has_started,
                 self->has_moved,
                 self->started};
}

void value_clear(value *self) {
  g_clear_pointer(&self->numbers, g_free);
  g_clear_pointer(&self->formulas, g_free);
  g_clear_pointer(&self->table, g_bytes_unref);
}

int param_find_choice(const tfcap_param *param, const char *name) {
  for (int i = 0; param->choices && param->choices[i]; i++)
    if (g_str_equal(param->choices[i], name)) return i;
  return -1;
}

tfcap_status value_check(const tfcap_param *param, double number) {
  bool whole = param->type != TFCAP_TYPE_FLOAT && param->type != TFCAP_TYPE_COLOR;
  bool inside = number >= param->min && number <= param->max;
  if (inside && (!whole || number == floor(number))) return TFCAP_OK;
  char text[3][G_ASCII_DTOSTR_BUF_SIZE];
  const double shown[] = {number, param->min, param->max};
  for (int i = 0; i < 3; i++) g_ascii_formatd(text[i], sizeof text[i], "%.10g", shown[i]);
  if (inside)
    return FAIL(TFCAP_ERROR_INVALID, "%s is %s, and must be a whole number", param->name, text[0]);
  return FAIL(TFCAP_ERROR_INVALID, "%s is %s, outside its range of %s to %s", param->name, text[0],
              text[1], text[2]);
}

bool param_is_side(const tfcap_param *param) {
  return param->type == TFCAP_TYPE_INT &&
         (g_str_equal(param->name, "width") || g_str_equal(param->name, "height"));
}

double param_round(const tfcap_param *param, double number) {
  if (param->type != TFCAP_TYPE_INT) return number;
  return round_down(param_is_side(param) && number > 0 ? MAX(number, 1) : number);
}

static tfcap_status no_names(const term *name, void *data G_GNUC_UNUSED, double *out) {
  *out = 0;
  return FAIL_AT(name->at, "expected a number, but found '%.64s'", name->text);
}

tfcap_status constant_from_term(const term *given, double *out) {
  return term_evaluate(given, &(scope){no_names}, out);
}

/* The numbers of one parameter, while they are read. */
typedef struct {
  const tfcap_param *param;
  const scope *sizes;
  GArray *numbers;
  GPtrArray *formulas; /* By number, up to the last number that has a formula. */
  bool met_size;       /* The latest expression has named a size. */
} reading;

static tfcap_status look_up_size(const term *name, void *data, double *out) {
  reading *self = data;
  self->met_size = true;
  return self->sizes->lookup(name, self->sizes->data, out);
}

/* The value that stands in for a formula's result until a filter has worked it out. */
static double placeholder(const tfcap_param *param, size_t index) {
  return param->defaults && index < param->count ? param->defaults[index]
                                                 : CLAMP(0, param->min, param->max);
}

static tfcap_status read_number(reading *self, const term *given) {
  const guint index = self->numbers->len;
  double number = 0;
  self->met_size = false;
  TRY(term_evaluate(given, &(scope){look_up_size, self}, &number));
  if (self->met_size) {
    number = placeholder(self->param, index);
    g_ptr_array_set_size(self->formulas, (int)index);
    g_ptr_array_add(self->formulas, (void *)given);
  }
  TRY(blame(given->at, value_check(self->param, number)));
  if (index == TFCAP_MAX_PARAM_VALUES)
    return FAIL_AS(given->at, TFCAP_ERROR_LIMIT, "%s is past the limit of %d values",
                   self->param->name, TFCAP_MAX_PARAM_VALUES);
  g_array_append_val(self->numbers, number);
  return TFCAP_OK;
}

/* Lists may nest, as the rows of a matrix do. */
static tfcap_status gather(reading *self, const term *given) {
  if (given->kind != TERM_LIST) return read_number(self, given);
  for (const term *part = given->parts; part; part = part->next) {
    if (part->key.text) return FAIL_AT(part->key.at, "the values in a list have no names");
    TRY(gather(self, part));
  }
  return TFCAP_OK;
}

static tfcap_status read_numbers(reading *self, const term *given) {
  const tfcap_param *param = self->param;
  const GArray *numbers = self->numbers;
  if (given->kind == TERM_LIST && !param->is_array)
    return FAIL_AT(given->at, "%s is one number, not a list", param->name);
  TRY(gather(self, given));
  /* One number stands for all of an array's. */
  while (given->kind != TERM_LIST && numbers->len < param->count) TRY(gather(self, given));
  if (numbers->len == 0) return FAIL_AT(given->at, "%s needs at least one value", param->name);
  if (param->count && numbers->len != param->count)
    return FAIL_AT(given->at, "%s takes %zu values, not %u", param->name, param->count,
                   numbers->len);
  return TFCAP_OK;
}

static tfcap_status count_columns(const term *given, size_t *columns) {
  for (const term *row = given->kind == TERM_LIST ? given->parts : NULL; row; row = row->next) {
    size_t length = row->kind == TERM_LIST ? term_count_parts(row) : 0;
    if (row != given->parts && length != *columns)
      return FAIL_AT(row->at, "the rows differ in length");
    *columns = length;
  }
  return TFCAP_OK;
}

static tfcap_status read_color(reading *self, const term *given) {
  GArray *numbers = self->numbers;
  if (given->kind == TERM_LIST) TRY(gather(self, given));
  if (term_is_hex_color(given) || (given->kind == TERM_NUMBER && g_str_equal(given->text, "0")))
    for (int shift = 16; shift >= 0; shift -= 8)
      g_array_append_vals(numbers, &(double){((int)given->number >> shift & 255) / 255.0}, 1);
  if (numbers->len == 3) g_array_append_vals(numbers, &(double){1}, 1);
  if (numbers->len == 4) return TFCAP_OK;
  return FAIL_AT(given->at, "%s is a colour: 0xRRGGBB, [r, g, b] or [r, g, b, a]",
                 self->param->name);
}

static tfcap_status read_choice(const tfcap_param *param, const term *given, GArray *numbers) {
  bool named = given->kind == TERM_NAME || given->kind == TERM_STRING;
  double index = named ? param_find_choice(param, given->text) : -1;
  g_array_append_val(numbers, index);
  if (index >= 0) return TFCAP_OK;
  g_autofree char *choices = g_strjoinv(", ", (char **)param->choices);
  return FAIL_AT(given->at, "%s is '%.64s', and must be one of %s", param->name, given->text,
                 choices);
}

static tfcap_status read_cube(const tfcap_param *param, const term *given, value *out) {
  if (given->kind != TERM_STRING) return FAIL_AT(given->at, "%s is a path in quotes", param->name);
  g_autofree char *path = path_from(given->at, given->text);
  lut_file file;
  TRY(blame(given->at, lut_load(path, &file)));
  *out = (value){sizeof file.tables / sizeof(double), g_memdup2(&file.tables, sizeof file.tables),
                 file.entries};
  return TFCAP_OK;
}

static tfcap_status keep_term(const tfcap_param *param, const term *given, value *out) {
  bool are_labels = first_listed(given);
  for (const term *each = first_listed(given); each; each = next_listed(given, each))
    are_labels = are_labels && each->kind == TERM_STRING && (each == given || !each->key.text);
  if (param->type == TFCAP_TYPE_REGIONS && !are_labels)
    return FAIL_AT(given->at, "%s is a label in quotes, such as 'person' or '2', or a list of them",
                   param->name);
  *out = (value){1, g_new0(double, 1), .term = given};
  return TFCAP_OK;
}

tfcap_status value_from_argument(const tfcap_param *param, const term *given, const scope *sizes,
                                 value *out) {
  if (param->type == TFCAP_TYPE_CUBE) return read_cube(param, given, out);
  if (!param_is_numbers(param)) return keep_term(param, given, out);
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GPtrArray) formulas = g_ptr_array_new();
  reading self = {param, sizes, numbers, formulas};
  if (param->choices)
    TRY(read_choice(param, given, numbers));
  else if (param->type == TFCAP_TYPE_COLOR)
    TRY(read_color(&self, given));
  else
    TRY(read_numbers(&self, given));
  TRY(count_columns(given, &out->columns));
  if (formulas->len) {
    g_ptr_array_set_size(formulas, (int)numbers->len);
    out->formulas = (const term **)g_ptr_array_steal(formulas, NULL);
  }
  out->numbers = g_array_steal(numbers, &out->count);
  return TFCAP_OK;
}

tfcap_status value_from_term(const tfcap_param *param, const term *given, value *out) {
  return value_from_argument(param, given, &(scope){no_names}, out);
}
