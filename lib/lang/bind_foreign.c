#include "lang/bind_foreign.h"

#include "lang/bind_model.h"
#include "lang/bind_source.h"
#include "lang/foreign.h"
#include "media/media.h"

#include <string.h>

typedef struct {
  binder *names;
  node *node; /* It still has the built-in stage, and that stage's text parameters. */
  stage *stage;
  GArray *values;
} binding;

static const term *given(const binding *self, const char *param) {
  int index = stage_find_param(self->node->stage, param);
  return index < 0 ? NULL : self->node->values[index].term;
}

static tfcap_status read_code(const binding *self) {
  foreign_code *code = &self->stage->call->code;
  const term *file = given(self, "file"), *name = given(self, "name"),
             *options = given(self, "options");
  TRY(path_from_term(file, &code->path));
  if (name && name->kind != TERM_NAME && name->kind != TERM_STRING)
    return FAIL_AT(name->at, "expected a name, or for C++'s ::, < and > a name in quotes");
  if (options && options->kind != TERM_STRING)
    return FAIL_AT(options->at, "options are text in quotes");
  const foreign_class *class = self->stage->class->foreign;
  code->name = name ? g_strdup(name->text) : NULL;
  code->options_text = options ? options->text : "";
  if (options && class->read_options) TRY(blame(options->at, class->read_options(code)));
  return blame(file->at, class->open(code));
}

static tfcap_status read_format(const term *format, const char **out) {
  size_t bytes = 0;
  if (!format) return TFCAP_OK;
  if (format->kind == TERM_INDEX) return array_type_from_term(format, out);
  if (format->kind != TERM_NAME && format->kind != TERM_STRING)
    return FAIL_AT(format->at, "expected a pixel format such as RGBA, or a type such as float32");
  const pixel_format *pixels = format_find(format->text);
  *out = pixels ? pixels->name : array_type_find(format->text, &bytes);
  if (*out) return TFCAP_OK;
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  for (size_t i = 0; tfcap_format_name(i); i++)
    g_ptr_array_add(known, (void *)tfcap_format_name(i));
  for (size_t i = 0; array_type_name(i); i++) g_ptr_array_add(known, (void *)array_type_name(i));
  return fail_unknown(format->at, "format", format->text, known);
}

static tfcap_status check_outputs(const binding *self, const term *list) {
  const char *type = NULL;
  if (!self->stage->class->foreign->keeps_addresses)
    return FAIL_AT(list->at, "only a capture can have a list of outputs");
  if (!list->parts || term_count_parts(list) > TFCAP_MAX_TENSORS)
    return FAIL_AT(list->at, "expected 1 to %d outputs", TFCAP_MAX_TENSORS);
  for (const term *each = list->parts; each; each = each->next) {
    TRY(array_type_from_term(each, &type));
    for (const term *later = each->next; each->key.text && later; later = later->next)
      if (g_strcmp0(later->key.text, each->key.text) == 0)
        return FAIL_AT(later->key.at, "'%s' is given twice", later->key.text);
  }
  return TFCAP_OK;
}

static tfcap_status read_formats(const binding *self) {
  foreign *call = self->stage->call;
  const term *format = given(self, "format"), *output = given(self, "output");
  if (output && output->kind == TERM_LIST) {
    TRY(check_outputs(self, output));
    output = call->outputs = output->parts;
  }
  TRY(read_format(format, &call->format));
  TRY(read_format(output, &call->output));
  if (output && output->kind == TERM_INDEX) call->shape = output->parts;
  if (!format || format->kind != TERM_INDEX) return TFCAP_OK;
  media fixed = {0};
  TRY(array_from_term(format, &fixed.info));
  call->count = media_count(&fixed);
  return TFCAP_OK;
}

static tfcap_status check_new_name(const binding *self, const token *key) {
  static const char *const reserved[] = {"out", "inout", NULL};
  if (stage_find_param(self->stage, key->text) >= 0 ||
      stage_find_input(self->stage, key->text) >= 0 || g_strv_contains(reserved, key->text))
    return FAIL_AT(key->at, "the name '%s' is taken", key->text);
  return g_ascii_isalpha(*key->text) ? TFCAP_OK : FAIL_AT(key->at, "a name starts with a letter");
}

/* Properties and stage parameters hold 32-bit ints at most. */
static tfcap_status add_param(const binding *self, argument *made) {
  const term *call = made->term;
  const scalar_type *type = made->type;
  tfcap_param param = {sizeof param,
                       call->key.text,
                       "An argument of the stage's own code.",
                       type->is_float ? TFCAP_TYPE_FLOAT : TFCAP_TYPE_INT,
                       true,
                       call->parts->next != NULL,
                       term_count_parts(call),
                       type->is_float ? type->min : MAX(type->min, G_MININT),
                       type->is_float ? type->max : MIN(type->max, G_MAXINT)};
  value held = {0};
  TRY(check_new_name(self, &call->key));
  TRY(value_from_term(
      &param, param.is_array ? &(term){TERM_LIST, call->at, .parts = call->parts} : call->parts,
      &held));
  made->index = (int)self->values->len;
  g_array_append_val(self->values, held);
  g_ptr_array_add(self->stage->params, g_memdup2(&param, sizeof param));
  return TFCAP_OK;
}

static tfcap_status add_input(const binding *self, argument *made) {
  const term *arg = made->term;
  stage *own = self->stage;
  bool named =
      arg->kind == TERM_NAME && g_hash_table_contains(self->names->program->names, arg->text);
  const bool is_item =
      arg->kind == TERM_INDEX && g_hash_table_contains(self->names->program->names, arg->text);
  if (!named && !is_item && arg->kind != TERM_CHAIN && !names_an_output(self->names, arg) &&
      !g_hash_table_contains(self->names->stages, arg->text))
    return FAIL_AT(arg->at, "an argument is in, out, inout, a result, or a number with its type, "
                            "such as i32(width) or f32(0.5)");
  const char *name = arg->key.text ? arg->key.text : named ? arg->text : "";
  if (arg->key.text) TRY(check_new_name(self, &arg->key));
  made->index = *name ? stage_find_input(own, name) : -1;
  if (made->index >= 0) return TFCAP_OK;
  if (own->num_inputs == MAX_INPUTS)
    return FAIL_AS(arg->at, TFCAP_ERROR_LIMIT, "a stage has at most %d inputs", MAX_INPUTS);
  made->index = own->num_inputs++;
  own->inputs[made->index] = name;
  return self->names->bind_input(self->names, arg, &self->node->inputs[made->index]);
}

static tfcap_status add_argument(const binding *self, const term *arg) {
  foreign *call = self->stage->call;
  argument made = {arg->kind == TERM_CALL ? scalar_type_find(arg->text) : NULL, -1, arg};
  bool in_place = arg->kind == TERM_NAME && g_str_equal(arg->text, "inout");
  if (made.type && (!arg->parts || arg->label.text || arg->code.text))
    return FAIL_AT(arg->at, "%s takes one number, or several for a vector", arg->text);
  if (made.type && arg->key.text) {
    TRY(add_param(self, &made));
  } else if (in_place || (arg->kind == TERM_NAME && g_str_equal(arg->text, "out"))) {
    made.index = FOREIGN_OUT;
    call->writes = true;
    call->in_place = call->in_place || in_place;
  } else if (arg->kind == TERM_NAME && g_str_equal(arg->text, "in")) {
    made.index = 0;
  } else if (!made.type) {
    TRY(add_input(self, &made));
  }
  g_array_append_val(call->arguments, made);
  return TFCAP_OK;
}

static tfcap_status note_pitch(const term *name, void *data, double *out) {
  const stage *own = data;
  foreign_name meaning = {0};
  *out = 1;
  TRY(foreign_resolve(own, name, &meaning));
  if (meaning.kind == FOREIGN_PITCH) own->call->any_pitch[meaning.index] = true;
  return TFCAP_OK;
}

static tfcap_status read_arguments(const binding *self) {
  const term *args = given(self, "args");
  const GArray *arguments = self->stage->call->arguments;
  double unused = 0;
  if (!args) return TFCAP_OK;
  if (args->kind != TERM_LIST || term_count_parts(args) > MAX_ARGUMENTS)
    return FAIL_AT(args->at, "args is a list of at most %d, such as [in, out, i32(width)]",
                   MAX_ARGUMENTS);
  for (const term *arg = args->parts; arg; arg = arg->next) TRY(add_argument(self, arg));
  for (guint i = 0; i < arguments->len; i++) {
    const argument *each = &g_array_index(arguments, argument, i);
    for (const term *part = each->index < 0 ? each->term->parts : NULL; part; part = part->next) {
      if (part->kind == TERM_LIST) return FAIL_AT(part->at, "expected a number");
      TRY(foreign_check(self->stage, part, 1, true));
      TRY(term_evaluate(part, &(scope){note_pitch, self->stage}, &unused));
    }
  }
  return TFCAP_OK;
}

static bool is_state(const binding *self, int input) {
  const stage *source = program_node(self->names->program, self->node->inputs[input])->stage;
  return stage_is(source, STAGE_STATE);
}

static bool uses_state(const binding *self) {
  for (int i = 0; i < self->stage->num_inputs; i++)
    if (is_state(self, i)) return true;
  return false;
}

static tfcap_status read_sizes(const binding *self) {
  foreign *call = self->stage->call;
  call->size = given(self, "size");
  call->grid = given(self, "grid");
  call->block = given(self, "block");
  call->shared = given(self, "shared");
  if (!call->writes && (call->output || call->size || !uses_state(self)))
    return FAIL_AT(self->node->at,
                   "its args lack 'out'; only a kernel that changes a state may have no output");
  if (call->in_place && is_state(self, 0))
    return FAIL_AT(self->node->at,
                   "'inout' would change a copy of the state; name the state among the args");
  if (call->size && (call->size->kind != TERM_LIST || term_count_parts(call->size) != 2))
    return FAIL_AT(call->size->at, "size is [WIDTH, HEIGHT]");
  if (call->shape)
    TRY(foreign_check(self->stage, &(term){TERM_LIST, .parts = (term *)call->shape}, TFCAP_MAX_RANK,
                      false));
  for (const term *each = call->outputs; each; each = each->next)
    TRY(foreign_check(self->stage, &(term){TERM_LIST, .parts = each->parts}, TFCAP_MAX_RANK,
                      false));
  TRY(foreign_check(self->stage, call->size, 2, false));
  TRY(foreign_check(self->stage, call->grid, 3, true));
  TRY(foreign_check(self->stage, call->block, 3, true));
  return foreign_check(self->stage, call->shared, 1, true);
}

static void clear_value(void *held) { value_clear(held); }

tfcap_status bind_foreign(binder *names, node *made) {
  g_autoptr(stage) own = stage_for_call(made->stage);
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(value));
  binding self = {names, made, own, values};
  g_array_set_clear_func(values, clear_value);
  TRY(read_formats(&self));
  TRY(read_arguments(&self));
  TRY(read_sizes(&self));
  TRY(read_code(&self));
  node_replace_stage(made, g_steal_pointer(&own), g_array_steal(values, NULL));
  return TFCAP_OK;
}
