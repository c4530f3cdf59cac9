#include "lang/program.h"

#include "lang/names.h"
#include "lang/rules.h"

value *values_copy(const value *values, const stage *of) {
  value *copies = of ? g_new(value, of->params->len) : NULL;
  for (guint i = 0; of && i < of->params->len; i++) copies[i] = value_copy(&values[i]);
  return copies;
}

void values_free(value *values, const stage *of) {
  for (guint i = 0; values && i < of->params->len; i++) value_clear(&values[i]);
  g_free(values);
}

void node_replace_stage(node *self, stage *own, value *values) {
  stage_publish(own);
  values_free(self->values, self->stage);
  stage_unref(self->stage);
  self->stage = own, self->values = values;
}

bool node_has_effect(const node *self) {
  return stage_is(self->stage, STAGE_REPORT) || (self->stage->call && !self->stage->call->writes);
}

int node_feedback(const node *self) {
  for (int i = 0; i < MAX_INPUTS; i++)
    if (self->fed_back[i]) return self->fed_back[i];
  return 0;
}

bool program_gives_boxes(const tfcap_program *self, int index) {
  const node *each = program_node(self, index);
  while (stage_is(each->stage, STAGE_REPORT)) each = program_node(self, *each->inputs);
  return each->stage && each->stage->class->gives_boxes;
}

const char *node_text(const node *self, const char *param) {
  const term *given = self->values[stage_find_param(self->stage, param)].term;
  return given ? given->text : NULL;
}

const char *node_attachment_id(const node *self) {
  return node_text(self, "id") ? node_text(self, "id") : self->label;
}

bool program_find_result(const tfcap_program *self, const char *name, int *index) {
  void *found = NULL;
  if (!g_hash_table_lookup_extended(self->names, name, NULL, &found)) return false;
  *index = GPOINTER_TO_INT(found);
  return true;
}

tfcap_status program_resolve_result(const tfcap_program *self, position at, const char *name,
                                    int *index) {
  if (program_find_result(self, name, index)) return TFCAP_OK;
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  add_sorted_keys(known, self->names);
  return fail_unknown(at, "result", name, known);
}

static void node_clear(void *data) {
  node *self = data;
  values_free(self->values, self->stage);
  g_clear_pointer(&self->stage, stage_unref);
}

static void program_clear(void *data) {
  tfcap_program *self = data;
  g_array_unref(self->nodes);
  g_hash_table_unref(self->names);
  g_array_unref(self->outputs);
  syntax_clear(&self->tree);
  tfcap_program_unref(self->original);
  g_mutex_clear(&self->lock);
}

tfcap_program *tfcap_program_ref(tfcap_program *program) {
  return program ? g_atomic_rc_box_acquire(program) : NULL;
}

void tfcap_program_unref(tfcap_program *program) {
  if (program) g_atomic_rc_box_release_full(program, program_clear);
}

tfcap_program *program_new(void) {
  tfcap_program *self = g_atomic_rc_box_new0(tfcap_program);
  syntax_init(&self->tree);
  g_mutex_init(&self->lock);
  self->names = g_hash_table_new(g_str_hash, g_str_equal);
  self->nodes = g_array_new(FALSE, TRUE, sizeof(node));
  g_array_set_clear_func(self->nodes, node_clear);
  g_array_set_size(self->nodes, 1);
  self->outputs = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(output_node)), 1);
  return self;
}

tfcap_program *tfcap_program_copy(tfcap_program *program) {
  if (!program) return NULL;
  tfcap_program *copy = program_new();
  copy->original = tfcap_program_ref(program->original ? program->original : program);
  g_hash_table_unref(copy->names);
  copy->names = g_hash_table_ref(program->names);
  g_array_unref(copy->outputs);
  copy->outputs = g_array_ref(program->outputs);
  g_mutex_lock(&program->lock);
  for (int i = 1; i < (int)program->nodes->len; i++) {
    node copied = *program_node(program, i);
    copied.values = values_copy(copied.values, stage_ref(copied.stage));
    g_array_append_val(copy->nodes, copied);
  }
  g_mutex_unlock(&program->lock);
  return copy;
}

const char *tfcap_program_label(const tfcap_program *program, size_t index) {
  return program && index < program->nodes->len - 1 ? program_node(program, (int)index + 1)->label
                                                    : NULL;
}

const char *tfcap_program_input_format(const tfcap_program *program) {
  for (int i = 1; program && i < (int)program->nodes->len; i++) {
    const node *each = program_node(program, i);
    int source = each->inputs[0];
    while (each->stage->call && stage_is(program_node(program, source)->stage, STAGE_REPORT))
      source = program_node(program, source)->inputs[0];
    if (each->stage->call && !each->stage->call->code.model && source == 0)
      return each->stage->call->format ? each->stage->call->format : FOREIGN_FORMAT;
  }
  return NULL;
}

tfcap_status tfcap_program_load_models(tfcap_program *program, tfcap_device *device) {
  REQUIRE(program);
  REQUIRE(device);
  for (int i = 1; i < (int)program->nodes->len; i++) {
    const node *each = program_node(program, i);
    const model *own = each->stage->call ? each->stage->call->code.model : NULL;
    if (own && own->preload) TRY(blame(each->at, own->preload(own->calls.data, device)));
  }
  return TFCAP_OK;
}

bool tfcap_program_orients(const tfcap_program *program) {
  for (int i = 1; program && i < (int)program->nodes->len; i++)
    if (program_node(program, i)->stage->reads_orientation) return true;
  return false;
}

bool tfcap_program_keeps_input(const tfcap_program *program) {
  return program && program_output(program, 0)->node == 0;
}

static const node *find_node(const tfcap_program *self, const char *label) {
  for (int i = 1; self && label && i < (int)self->nodes->len; i++)
    if (g_strcmp0(program_node(self, i)->label, label) == 0) return program_node(self, i);
  return NULL;
}

const tfcap_stage *tfcap_program_stage(const tfcap_program *program, const char *label) {
  const node *found = find_node(program, label);
  return found ? &found->stage->info : NULL;
}

static tfcap_status find_value(const tfcap_program *program, const char *label, const char *name,
                               const tfcap_param **param, value **out) {
  REQUIRE(program);
  REQUIRE(label);
  REQUIRE(name);
  const node *found = find_node(program, label);
  if (!found) return FAIL(TFCAP_ERROR_INVALID, "no stage has the label '%s'", label);
  int index = stage_find_param(found->stage, name);
  if (index < 0) return FAIL(TFCAP_ERROR_INVALID, "'%s' has no parameter '%s'", label, name);
  *param = stage_param(found->stage, (guint)index);
  *out = &found->values[index];
  if (param_is_numbers(*param)) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "%s::%s is %s, which only the graph text can name", label, name,
              (*param)->type == TFCAP_TYPE_CUBE ? "a file" : "text");
}

/* Finds the value, and checks that the numbers fit into it. */
static tfcap_status find_part(const tfcap_program *program, const char *label, const char *param,
                              size_t first, const double *values, size_t count, value **out) {
  const tfcap_param *info = NULL;
  REQUIRE(values);
  TRY(find_value(program, label, param, &info, out));
  const size_t length = (*out)->count;
  if (first > length || count > length - first)
    return FAIL(TFCAP_ERROR_INVALID, "%s: %s has %zu values, so %zu do not fit from index %zu on",
                label, param, length, count, first);
  for (size_t i = 0; i < count; i++) TRY_AT(value_check(info, values[i]), "%s", label);
  return TFCAP_OK;
}

tfcap_status tfcap_program_check_part(tfcap_program *program, const char *label, const char *param,
                                      size_t first, const double *values, size_t count) {
  value *held = NULL;
  TRY(find_part(program, label, param, first, values, count, &held));
  /* Rules can only name the first number. */
  if (first > 0 || count == 0) return TFCAP_OK;
  const node *owner = find_node(program, label);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&program->lock);
  TRY_AT(check_own_rules(owner->stage, owner->values, held, *values), "%s", label);
  return TFCAP_OK;
}

tfcap_status tfcap_program_set_part(tfcap_program *program, const char *label, const char *param,
                                    size_t first, const double *values, size_t count) {
  value *held = NULL;
  TRY(find_part(program, label, param, first, values, count, &held));
  g_mutex_lock(&program->lock);
  for (size_t i = 0; i < count; i++) value_set(held, first + i, values[i]);
  value_note_move(held);
  g_mutex_unlock(&program->lock);
  return TFCAP_OK;
}

tfcap_status tfcap_program_set(tfcap_program *program, const char *label, const char *param,
                               const double *values, size_t count) {
  const tfcap_param *info = NULL;
  value *held = NULL;
  REQUIRE(values);
  TRY(find_value(program, label, param, &info, &held));
  if (count != held->count)
    return FAIL(TFCAP_ERROR_INVALID, "%s: %s takes %zu values, not %zu", label, param, held->count,
                count);
  return tfcap_program_set_part(program, label, param, 0, values, count);
}

size_t tfcap_program_get(tfcap_program *program, const char *label, const char *param,
                         double *values, size_t capacity) {
  const tfcap_param *info = NULL;
  value *held = NULL;
  if (find_value(program, label, param, &info, &held) != TFCAP_OK) return 0;
  g_mutex_lock(&program->lock);
  for (size_t i = 0; i < MIN(capacity, held->count); i++) values[i] = held->numbers[i];
  g_mutex_unlock(&program->lock);
  return held->count;
}
