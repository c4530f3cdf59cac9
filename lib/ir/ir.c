#include "ir/ir.h"

static void step_clear(step *self) {
  values_free(self->values, self->node->stage);
  g_free(self->lets);
  g_free(self->taken);
  g_free(self->prepared);
  g_free(self->tensors);
  g_free(self->placing);
  g_free(self->item_lets);
  g_free(self->item_origins);
}

void ir_init(ir *self, tfcap_program *program) {
  *self = (ir){tfcap_program_ref(program),
               g_array_new(FALSE, TRUE, sizeof(step)),
               g_array_new(FALSE, FALSE, sizeof(op)),
               g_ptr_array_new_with_free_func(g_free),
               g_ptr_array_new_with_free_func(g_free),
               .input_bytes = UNSIZED};
}

void ir_init_as_written(ir *self, tfcap_program *program) {
  ir_init(self, program);
  self->num_inputs = 1;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = program_lock(program);
  for (int i = 0; i < (int)program->nodes->len; i++) ir_copy_node(self, program_node(program, i));
}

void ir_clear(ir *self) {
  for (int i = 0; self->steps && i < (int)self->steps->len; i++) step_clear(ir_step(self, i));
  g_clear_pointer(&self->steps, g_array_unref);
  g_clear_pointer(&self->own_nodes, g_ptr_array_unref);
  g_clear_pointer(&self->ops, g_array_unref);
  g_clear_pointer(&self->ports, g_ptr_array_unref);
  g_clear_pointer(&self->program, tfcap_program_unref);
  g_clear_pointer(&self->batches, g_free);
  g_clear_pointer(&self->picks, g_free);
  g_clear_pointer(&self->variants, g_hash_table_unref);
  request_clear(&self->request);
}

/* The step takes ownership of `values`. */
static step *append_step(ir *self, const node *from, value *values) {
  const stage *def = from->stage;
  node *own = g_memdup2(from, sizeof *from);
  step made = {own,
               values,
               .result = (int)self->steps->len,
               .written = NONE,
               .source = NONE,
               .batch.kind = EVERY_ITEM};
  if (def) made.lets = g_new0(double, def->lets->len);
  if (def && def->call) made.taken = g_new0(media, (size_t)def->num_inputs);
  if (def && foreign_has_tensors(def->call)) made.tensors = g_new0(signature, 1);
  g_ptr_array_add(self->own_nodes, own);
  g_array_append_val(self->steps, made);
  return ir_step(self, made.result);
}

step *ir_copy_node(ir *self, const node *from) {
  return append_step(self, from, values_copy(from->values, from->stage));
}

/* No caller can set the values of an implicit step, so the step shares them with its node. */
step *ir_add_step(ir *self, stage *def, int source) {
  const step from = *ir_step(self, source);
  const node own = {def, .inputs = {source}, .values = g_new(value, def->params->len)};
  for (guint i = 0; i < def->params->len; i++) {
    const tfcap_param *param = stage_param(def, i);
    own.values[i] = value_copy(&(value){param->count, (double *)param->defaults});
  }
  step *made = append_step(self, &own, own.values);
  made->type = (value_type){.interlaced = from.type.interlaced, .alternate = from.type.alternate};
  made->wanted = from.wanted, made->source = from.source, made->batch = from.batch;
  return made;
}

void ir_reserve_steps(ir *self, int more) {
  const guint count = self->steps->len;
  g_array_set_size(g_array_set_size(self->steps, count + (guint)more), count);
}

port *ir_add_port(ir *self, tfcap_port_kind kind, const step *owner, int endpoint) {
  port *made = g_new(port, 1);
  *made = (port){kind, owner, endpoint == NONE ? self->num_endpoints : endpoint};
  self->num_endpoints = MAX(self->num_endpoints, made->endpoint + MAX(owner->batch.count, 1));
  g_ptr_array_add(self->ports, made);
  return made;
}

/* Copies the numbers, and returns whether any has changed. A number that still has its formula
 * keeps the result that was worked out for this input. */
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
      value_note_move(own); /* The value may have been set while the filter was being made. */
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

tfcap_status step_check_array(const step *self) {
  if (type_is_array(&self->type)) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID,
              "it takes an array, as from mean, histogram or tensor, and gets a picture");
}

tfcap_status step_blame(const step *failed, position at, tfcap_status status) {
  if (status == TFCAP_OK || !failed->node->label) return status;
  error_prefix("%s", failed->node->label);
  return blame(at, status);
}
