#include "lang/bind.h"

#include "lang/bind_boxes.h"
#include "lang/bind_foreign.h"
#include "lang/bind_model.h"
#include "lang/bind_source.h"
#include "lang/builtins.h"
#include "lang/directives.h"
#include "lang/feedback.h"
#include "lang/match.h"
#include "lang/names.h"
#include "lang/size_names.h"
#include "lang/uses.h"

#include <string.h>

/* Gives the node of a name, a call or a chain. `piped` fills its first input, unless NO_NODE. */
static tfcap_status bind_result(binder *self, const term *given, int piped, int *out);

static tfcap_status bind_input(binder *self, const term *given, int *out) {
  return bind_result(self, given, NO_NODE, out);
}

/* Whether the term is the name that its own statement is about to give. */
static bool is_own_name(const binder *self, const term *given) {
  return given->kind == TERM_NAME && g_strcmp0(given->text, self->naming) == 0;
}

static tfcap_status check_call(const binder *self, const term *call) {
  if (!g_hash_table_contains(self->stages, call->text)) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    if (g_hash_table_contains(self->program->names, call->text))
      return FAIL_AT(call->at, "'%s' is a result, not a stage", call->text);
    if (is_own_name(self, call))
      return FAIL_AT(call->at,
                     "'%s' is this statement's own result, which it can only read as previous(%s)",
                     call->text, call->text);
    add_sorted_keys(known, self->stages);
    if (call->kind == TERM_NAME) add_sorted_keys(known, self->program->names);
    return fail_unknown(call->at, call->kind == TERM_NAME ? "stage or name" : "stage", call->text,
                        known);
  }
  bool takes_code = g_str_equal(call->text, "pixel");
  if (takes_code && !call->code.text) return FAIL_AT(call->at, "pixel needs statements in braces");
  if (!takes_code && call->code.text) return FAIL_AT(call->code.at, "only pixel takes code");
  return TFCAP_OK;
}

static tfcap_status bind_inputs(binder *self, const arguments *args, int piped, node *made) {
  for (int i = 0; i < made->stage->num_inputs; i++) {
    if (args->inputs[i] && made->stage->delayed[i] && is_own_name(self, args->inputs[i]))
      made->fed_back[i] = FEEDBACK_PENDING;
    else if (args->inputs[i])
      TRY(bind_input(self, args->inputs[i], &made->inputs[i]));
    else if (i == 0)
      made->inputs[0] = args->piped ? piped : 0;
    else if (i == args->num_inputs)
      made->inputs[i] = piped;
    else if (i >= made->stage->num_inputs - made->stage->class->optional_inputs)
      made->inputs[i] = made->inputs[0];
    else if (made->stage->takes_boxes)
      return FAIL_AT(made->at, "%s needs boxes, as from detections, top or boxes",
                     made->stage->info.name);
    else
      return FAIL_AT(made->at, "%s needs its input '%s'", made->stage->info.name,
                     made->stage->inputs[i]);
    const stage *source = program_node(self->program, made->inputs[i])->stage;
    if (source && source->array && made->stage->class->has_code && !made->stage->arrays[i].type)
      return FAIL_AT(made->at, "%s takes a picture, and %s gives an array", made->stage->info.name,
                     source->info.name);
  }
  return TFCAP_OK;
}

/* Gives the node of `batch[index]`. All uses of one item share a node, which they find under that
 * name. */
static tfcap_status bind_item(const binder *self, position at, const char *batch, double index,
                              int *out) {
  stage *def = builtin_stage("item");
  node made = {.at = at};
  TRY(program_resolve_result(self->program, at, batch, made.inputs));
  TRY(blame(at, value_check(stage_param(def, 0), index)));
  g_autofree char *name = g_strdup_printf("%s[%d]", batch, (int)index);
  if (program_find_result(self->program, name, out)) return TFCAP_OK;
  TRY(binder_check_room(self, at));
  made.stage = stage_ref(def);
  made.values = values_copy(&(value){1, &index}, def);
  *out = binder_append_named(self, made, name);
  return TFCAP_OK;
}

static tfcap_status bind_index(const binder *self, const term *given, int *out) {
  double index = 0;
  if (term_count_parts(given) != 1 || given->parts->key.text)
    return FAIL_AT(given->at, "an item has one index, as in in[0]");
  TRY(constant_from_term(given->parts, &index));
  return bind_item(self, given->at, given->text, index, out);
}

typedef struct {
  const binder *binder;
  const node *user;
} measuring;

static tfcap_status note_size(const term *name, void *data, double *out) {
  const measuring *self = data;
  size_name meaning = {0};
  *out = 1;
  const char *bracket = strchr(name->text, '[');
  g_autofree char *batch = bracket ? g_strndup(name->text, (size_t)(bracket - name->text)) : NULL;
  if (batch)
    TRY(bind_item(self->binder, name->at, batch, g_ascii_strtod(bracket + 1, NULL), &meaning.node));
  TRY(size_resolve(self->binder->program, self->user, name, &meaning));
  program_node(self->binder->program, meaning.node)->is_measured = true;
  return TFCAP_OK;
}

static tfcap_status bind_values(const binder *self, const arguments *args, node *made) {
  const scope sizes = {note_size, &(measuring){self, made}};
  for (guint i = 0; i < made->stage->params->len; i++) {
    const tfcap_param *param = stage_param(made->stage, i);
    if (args->params[i])
      TRY(value_from_argument(param, args->params[i], &sizes, &made->values[i]));
    else if (param->defaults)
      made->values[i] = value_copy(&(value){param->count, (double *)param->defaults});
    else
      return FAIL_AT(made->at, "%s needs its parameter '%s'", made->stage->info.name, param->name);
    if (param->type == TFCAP_TYPE_CUBE && value_lut(&made->values[i])->shaper.size != 0 &&
        !g_hash_table_contains(made->stage->luts, param))
      return FAIL_AT(made->at,
                     "the file has a 1-D table, which %s would ignore: its parameter '%s' is a "
                     "cube and not a lut",
                     made->stage->info.name, param->name);
  }
  return TFCAP_OK;
}

/* Sources and foreign code also take names and lists as text, and check those for themselves. */
static tfcap_status check_quoted_text(const node *made) {
  const stage *def = made->stage;
  const bool checks_itself = def->class->is_source && !def->class->gives_boxes;
  for (guint i = 0; !checks_itself && i < def->params->len; i++) {
    const term *given = made->values[i].term;
    if (given && given->kind != TERM_STRING && stage_param(def, i)->type == TFCAP_TYPE_TEXT)
      return FAIL_AT(given->at, "%s is text in quotes", stage_param(def, i)->name);
  }
  return TFCAP_OK;
}

/* Boxes that are piped into a stage that takes them are its last input. */
static tfcap_status bind_arguments(binder *self, const term *call, int piped, node *made) {
  const stage *def = made->stage;
  const bool pipes_boxes =
      def->takes_boxes && piped != NO_NODE && program_gives_boxes(self->program, piped);
  const term *inputs[MAX_INPUTS] = {NULL};
  g_autofree const term **params = g_new0(const term *, def->params->len + 1);
  arguments args = {def, inputs, params, piped != NO_NODE && !pipes_boxes,
                    def->num_inputs - pipes_boxes};
  TRY(match_arguments(self, call, &args));
  TRY(bind_inputs(self, &args, piped, made));
  TRY(bind_values(self, &args, made));
  if (def->class->foreign) return bind_foreign(self, made);
  TRY(check_quoted_text(made));
  if (def->class->gives_boxes) return bind_box_maker(self, &args, made);
  return def->class->is_source ? bind_source(made) : TFCAP_OK;
}

static tfcap_status fill_node(binder *self, const term *call, int piped, node *made) {
  TRY((stage_runs_model(made->stage) ? bind_model : bind_arguments)(self, call, piped, made));
  if (made->label && !g_hash_table_add(self->labels, (void *)made->label))
    return FAIL_AT(call->label.at, "the label '%s' is used twice", made->label);
  if (stage_is(made->stage, STAGE_ITEM) && made->values->formulas)
    return FAIL_AT(call->at, "the index of an item cannot depend on a size");
  return binder_check_room(self, call->at);
}

static tfcap_status bind_call(binder *self, const term *call, int piped, int *out) {
  node made = {.label = call->label.text, .at = call->at};
  TRY(check_call(self, call));
  if (call->code.text)
    TRY(stage_from_code(call, &made.stage));
  else
    made.stage = stage_ref(stage_for_arguments(self, call, piped));
  made.values = g_new0(value, made.stage->params->len);
  tfcap_status status = fill_node(self, call, piped, &made);
  /* The node is appended even after an error, so that the program frees it. */
  *out = binder_append(self, made);
  return status;
}

static tfcap_status bind_result(binder *self, const term *given, int piped, int *out) {
  if (given->kind == TERM_CHAIN) {
    *out = piped;
    for (const term *part = given->parts; part; part = part->next)
      TRY(bind_result(self, part, *out, out));
    return TFCAP_OK;
  }
  if (given->kind == TERM_INDEX && piped == NO_NODE) return bind_index(self, given, out);
  if (given->kind != TERM_NAME && given->kind != TERM_CALL)
    return FAIL_AT(given->at, "expected a stage or the name of a result");
  if (given->kind == TERM_NAME && piped == NO_NODE &&
      program_find_result(self->program, given->text, out))
    return TFCAP_OK;
  if (piped == NO_NODE && names_an_output(self, given)) return bind_output_name(self, given, out);
  return bind_call(self, given, piped, out);
}

/* A file may replace a built-in stage, so that new built-ins never break a user's graph. */
static tfcap_status bind_use(binder *self, const term *use, GHashTable *used) {
  g_autofree char *path = path_from(use->at, use->text);
  g_autoptr(stage) loaded = NULL;
  TRY(stage_load(path, use->at, &loaded));
  const char *name = loaded->info.name;
  if (g_hash_table_contains(self->program->names, name) || g_str_equal(name, "pixel") ||
      g_hash_table_contains(used, name))
    return FAIL_AT(use->at, "the name of its stage, '%s', is taken", name);
  g_hash_table_add(used, (void *)name);
  g_hash_table_replace(self->stages, (void *)name, g_steal_pointer(&loaded));
  return TFCAP_OK;
}

static tfcap_status name_result(const binder *self, position at, const char *name, int result) {
  if (is_reserved(self, name))
    return FAIL_AT(at, "'%s' is a stage, so it cannot name a result", name);
  /* If a built-in stage has this name, it is hidden from here on. */
  g_hash_table_remove(self->stages, name);
  if (!g_hash_table_insert(self->program->names, (void *)name, GINT_TO_POINTER(result)))
    return FAIL_AT(at, "'%s' already names a result", name);
  return TFCAP_OK;
}

static tfcap_status bind_chain(binder *self, const term *statement, int *out) {
  const token *key = &statement->key;
  const int first = (int)self->program->nodes->len;
  self->naming = key->text;
  TRY(bind_result(self, statement, NO_NODE, out));
  if (!key->text) return TFCAP_OK;
  program_close_feedback(self->program, first, out);
  return name_result(self, key->at, key->text, *out);
}

static tfcap_status bind_named_input(binder *self, const term *statement, int *out) {
  if (++self->num_inputs > TFCAP_MAX_INPUTS)
    return FAIL_AS(statement->at, TFCAP_ERROR_LIMIT, "the graph is past the limit of %d inputs",
                   TFCAP_MAX_INPUTS);
  TRY(binder_check_room(self, statement->at));
  *out = binder_append(
      self, (node){stage_ref(input_stage()), .at = statement->at, .input_name = statement->text});
  return name_result(self, statement->at, statement->text, *out);
}

static tfcap_status bind_named_output(binder *self, const term *statement, int *out) {
  if (self->program->outputs->len == TFCAP_MAX_OUTPUTS)
    return FAIL_AS(statement->at, TFCAP_ERROR_LIMIT,
                   "the graph is past the limit of %d outputs, the main one included",
                   TFCAP_MAX_OUTPUTS);
  TRY(bind_chain(self, statement->parts, out));
  g_array_append_vals(self->program->outputs, &(output_node){statement->parts->key.text, *out}, 1);
  return TFCAP_OK;
}

/* The last statement is the main output. */
static tfcap_status bind_statement(binder *self, const term *statement) {
  int result = 0;
  TRY((statement->kind == TERM_INPUT    ? bind_named_input
       : statement->kind == TERM_OUTPUT ? bind_named_output
                                        : bind_chain)(self, statement, &result));
  program_output(self->program, 0)->node = result;
  return TFCAP_OK;
}

/* Labels the remaining stages as blur, blur2, blur3 and so on, skipping the labels that the text
 * gives. */
static void add_default_labels(binder *self) {
  const int count = (int)self->program->nodes->len;
  g_autofree int *as_written = g_new0(int, (size_t)count);
  for (int i = 1; i < count; i++) as_written[program_node(self->program, i)->written] = i;
  for (int i = 1; i < count; i++) {
    node *labelled = program_node(self->program, as_written[i]);
    for (int number = 1; !labelled->label; number++) {
      const char *name = labelled->stage->info.name;
      g_autofree char *label = number == 1 ? g_strdup(name) : g_strdup_printf("%s%d", name, number);
      if (g_hash_table_contains(self->labels, label)) continue;
      labelled->label = g_string_chunk_insert(self->program->tree.strings, label);
      g_hash_table_add(self->labels, (void *)labelled->label);
    }
  }
}

tfcap_status program_bind(tfcap_program *program, const term *statements, const GPtrArray *builtins,
                          const GPtrArray *models) {
  g_autoptr(GHashTable) stages = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, stage_unref);
  g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
  binder self = {program, stages, labels, bind_input, .models = models};
  for (guint i = 0; i < builtins->len; i++) {
    stage *builtin = stage_ref(builtins->pdata[i]);
    g_hash_table_insert(stages, (void *)builtin->info.name, builtin);
  }
  g_hash_table_insert(program->names, "in", GINT_TO_POINTER(0));

  /* Text without statements is a scale that has no label, and follows the output's size. */
  if (!statements)
    return bind_call(&self, &(term){TERM_NAME, {NULL, 1, 1}, "scale"}, NO_NODE,
                     &program_output(program, 0)->node);
  const term *last = statements;
  for (const term *statement = statements; statement; statement = statement->next) {
    TRY(statement->kind == TERM_USE ? bind_use(&self, statement, used)
                                    : bind_statement(&self, statement));
    last = statement;
  }
  if (last->kind == TERM_USE) return FAIL_AT(last->at, "the last statement must be the output");
  add_default_labels(&self);
  program_assign_outputs(program);
  return program_check_all_used(program);
}
