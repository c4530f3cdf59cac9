#include "ir/ir.h"

static void step_clear(void *data) {
  step *self = data;
  values_free(self->values, self->node->stage);
  g_free(self->lets);
  g_free(self->taken);
  g_free(self->prepared);
}

void ir_init(ir *self, tfcap_program *program) {
  const guint room = program->nodes->len + MAX_ADDED_STEPS;
  *self = (ir){tfcap_program_ref(program),
               g_array_sized_new(FALSE, FALSE, sizeof(step), room),
               g_array_new(FALSE, FALSE, sizeof(op)),
               g_ptr_array_new_with_free_func(g_free),
               g_ptr_array_new_with_free_func(g_free),
               .input_bytes = UNSIZED};
  g_array_set_clear_func(self->steps, step_clear);
  g_mutex_lock(&program->lock);
  for (int i = 0; i < (int)program->nodes->len; i++) {
    step made = {program_node(program, i), .result = i};
    const stage *def = made.node->stage;
    made.values = values_copy(made.node->values, def);
    if (def) made.lets = g_new0(double, def->lets->len);
    if (def && def->call) made.taken = g_new0(media, (size_t)def->num_inputs);
    g_array_append_val(self->steps, made);
  }
  g_mutex_unlock(&program->lock);
}

void ir_clear(ir *self) {
  g_clear_pointer(&self->steps, g_array_unref);
  g_clear_pointer(&self->own_nodes, g_ptr_array_unref);
  g_clear_pointer(&self->ops, g_array_unref);
  g_clear_pointer(&self->ports, g_ptr_array_unref);
  g_clear_pointer(&self->program, tfcap_program_unref);
}

/* Nothing else can set its values, so the step shares them with its node. */
step *ir_add_step(ir *self, stage *def, const step *source) {
  node *own = g_new(node, 1);
  *own = (node){def, .inputs = {source->result}, .values = g_new(value, def->params->len)};
  for (guint i = 0; i < def->params->len; i++) {
    const tfcap_param *param = stage_param(def, i);
    own->values[i] = value_copy(&(value){param->count, (double *)param->defaults});
  }
  g_ptr_array_add(self->own_nodes, own);
  g_assert(self->own_nodes->len <= MAX_ADDED_STEPS);
  const step made = {own,
                     own->values,
                     g_new0(double, def->lets->len),
                     (int)self->steps->len,
                     {.interlaced = source->type.interlaced, .alternate = source->type.alternate}};
  g_array_append_val(self->steps, made);
  return ir_step(self, made.result);
}

int ir_add_port(ir *self, tfcap_port_kind kind, const step *owner) {
  g_ptr_array_add(self->ports, g_memdup2(&(port){kind, owner}, sizeof(port)));
  return (int)self->ports->len - 1;
}

/* A number that still has its formula stays as it was worked out for this input. */
static bool take_numbers(const value *taker, const value *now) {
  bool changed = false;
  for (size_t i = 0; i < now->count; i++) {
    if (value_formula(now, i)) continue;
    changed = changed || taker->numbers[i] != now->numbers[i];
    taker->numbers[i] = now->numbers[i];
  }
  return changed;
}

bool ir_take_live_values(ir *self) {
  bool moved = false;
  g_mutex_lock(&self->program->lock);
  for (int i = 0; i < (int)self->steps->len; i++) {
    const step *each = ir_step(self, i);
    const stage *def = each->node->stage;
    for (guint p = 0; def && p < def->params->len; p++) {
      if (!stage_param(def, p)->live || !take_numbers(&each->values[p], &each->node->values[p]))
        continue;
      moved = moved || def->transform || *def->reach;
    }
  }
  g_mutex_unlock(&self->program->lock);
  return moved;
}

void ir_record_start(const ir *self) {
  g_mutex_lock(&self->program->lock);
  for (int s = 0; s < (int)self->steps->len; s++) {
    const step *each = ir_step(self, s);
    for (guint p = 0; step_stage(each) && p < step_stage(each)->params->len; p++) {
      value *own = &each->node->values[p];
      for (size_t i = 0; i < own->count; i++)
        if (value_formula(own, i)) own->numbers[i] = each->values[p].numbers[i];
      if (own->count == 0 || own->has_moved) continue;
      own->has_started = true;
      own->started = each->values[p].numbers[0];
      value_note_move(own); /* It may have been set while the filter was being made. */
    }
  }
  g_mutex_unlock(&self->program->lock);
}

tfcap_status step_check_picture(const step *self) {
  const stage *def = self->node->stage;
  if (self->type.width && !(def && def->array)) return TFCAP_OK;
  g_autofree char *text = media_to_text(&self->type.data);
  return FAIL(TFCAP_ERROR_INVALID,
              "it takes a picture, and gets %s; only an array of [height, width] or [height, "
              "width, 1 to 4] can be seen as one",
              text);
}

tfcap_status step_blame(const step *failed, position at, tfcap_status status) {
  if (status == TFCAP_OK || !failed->node->label) return status;
  error_prefix("%s", failed->node->label);
  return blame(at, status);
}
