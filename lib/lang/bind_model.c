#include "lang/bind_model.h"

#include "foreign/model_class.h"
#include "lang/builtins.h"
#include "lang/names.h"

#include <string.h>

G_STATIC_ASSERT((int)MAX_INPUTS == (int)MAX_MODEL_INPUTS);

static tfcap_status find_given_model(const binder *self, const term *name, model **out) {
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  for (guint i = 0; self->models && i < self->models->len; i++) {
    model *each = self->models->pdata[i];
    g_ptr_array_add(known, (void *)each->calls.name);
    if (!g_str_equal(each->calls.name, name->text)) continue;
    *out = model_ref(each);
    return TFCAP_OK;
  }
  if (known->len) return fail_unknown(name->at, "model", name->text, known);
  return FAIL_AT(name->at,
                 "the application has given no model '%.64s'; a file's path goes in quotes",
                 name->text);
}

static tfcap_status open_model(const binder *self, const term *source, foreign_code *code) {
  if (source->kind == TERM_STRING)
    code->path = path_from(source->at, source->text);
  else if (source->kind == TERM_NAME)
    TRY(find_given_model(self, source, &code->model));
  else
    return FAIL_AT(source->at, "expected a path in quotes, or the name of a model");
  return blame(source->at, model_class.open(code));
}

/* The arguments of one call that are not further inputs. */
typedef struct {
  const term *input, *source, *capture;
} model_arguments;

static tfcap_status add_input(binder *self, const term *arg, stage *own, node *made) {
  if (stage_find_input(own, arg->key.text) >= 0)
    return FAIL_AT(arg->key.at, "'%s' is given twice", arg->key.text);
  if (own->num_inputs == MAX_INPUTS)
    return FAIL_AS(arg->at, TFCAP_ERROR_LIMIT, "a stage has at most %d inputs", MAX_INPUTS);
  own->inputs[own->num_inputs] = arg->key.text;
  return self->bind_input(self, arg, &made->inputs[own->num_inputs++]);
}

static tfcap_status take_once(const term *arg, const term **slot) {
  if (*slot && arg->key.text) return FAIL_AT(arg->key.at, "'%s' is given twice", arg->key.text);
  if (*slot)
    return FAIL_AT(arg->at, "too many arguments for model; further inputs go by their names");
  *slot = arg;
  return TFCAP_OK;
}

/* Gives the member of `args` that an argument fills, or NULL if the argument is a further input.
 * Without a pipe, the first of two arguments is the input. */
static const term **slot_for(model_arguments *args, const term *call, const term *arg, bool piped) {
  const char *key = arg->key.text;
  if (key)
    return g_str_equal(key, "capture") ? &args->capture
           : g_str_equal(key, "file")  ? &args->source
                                       : NULL;
  const term *next = arg->next;
  const bool source_follows = next && (!next->key.text || g_str_equal(next->key.text, "file"));
  return !piped && arg == call->parts && source_follows ? &args->input : &args->source;
}

static tfcap_status read_capture(const stage *builtin, const term *given, bool *out) {
  g_auto(value) parsed = {0};
  const tfcap_param *param = stage_param(builtin, (guint)stage_find_param(builtin, "capture"));
  if (given) TRY(value_from_term(param, given, &parsed));
  *out = !given || *parsed.numbers != 0;
  return TFCAP_OK;
}

tfcap_status bind_model(binder *self, const term *call, int piped, node *made) {
  g_autoptr(stage) own = stage_for_call(made->stage);
  model_arguments args = {0};
  made->inputs[0] = MAX(piped, 0);
  for (const term *arg = call->parts; arg; arg = arg->next) {
    const term **slot = slot_for(&args, call, arg, piped != NO_NODE);
    TRY(slot ? take_once(arg, slot) : add_input(self, arg, own, made));
  }
  if (!args.source) return FAIL_AT(made->at, "model needs its parameter 'file'");
  if (args.input) TRY(self->bind_input(self, args.input, made->inputs));
  TRY(read_capture(made->stage, args.capture, &own->call->code.captures));
  TRY(open_model(self, args.source, &own->call->code));
  node_replace_stage(made, g_steal_pointer(&own), NULL);
  return TFCAP_OK;
}

static bool find_owner(const binder *self, const term *given, int *out) {
  g_autofree char *owner = given->kind == TERM_NAME ? name_owner(given) : NULL;
  return owner && program_find_result(self->program, owner, out) && *out > 0 &&
         foreign_has_tensors(program_node(self->program, *out)->stage->call);
}

bool names_an_output(const binder *self, const term *given) {
  return find_owner(self, given, &(int){0}) && !g_str_has_suffix(given->text, ".width") &&
         !g_str_has_suffix(given->text, ".height");
}

tfcap_status bind_output(const binder *self, position at, int owner, const char *name, int *out) {
  TRY(binder_check_room(self, at));
  *out = binder_append(
      self, (node){stage_ref(output_stage()), .at = at, .inputs = {owner}, .output_name = name});
  return TFCAP_OK;
}

tfcap_status bind_output_name(const binder *self, const term *given, int *out) {
  int owner = 0;
  find_owner(self, given, &owner);
  return bind_output(self, given->at, owner, strchr(given->text, '.') + 1, out);
}
