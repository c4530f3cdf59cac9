#include "codegen/build.h"

#include "codegen/emit.h"
#include "codegen/gather.h"
#include "codegen/place.h"
#include "codegen/schedule.h"
#include "codegen/shared.h"
#include "codegen/storage.h"
#include "ir/lower.h"
#include "ir/rows.h"
#include "ir/transform.h"

/* Tables are short, so small blocks spread them over more multiprocessors. */
enum { TABULATING_THREADS = 128 };

/* Chooses an op to move to device memory, so that the dispatch needs less shared memory, or returns
 * NULL. It takes the middle one of the ops that use shared memory. If the dispatch is cramped but
 * has `room`, an op is moved only if several stages have tables or windows. */
static op *op_to_spill(const plan *self, const dispatch *full, bool room) {
  g_autoptr(GPtrArray) candidates = g_ptr_array_new();
  const step *only = NULL;
  bool several = false;
  for (const member *each = member_at(full, 0); each <= root_member(full); each++) {
    op *made = plan_op(self, each->op);
    const bool has_window = placement_of(self, made)->halo != NONE;
    if (!each->computed || class_of(made)->is_reader) continue;
    if (each->has_tables || (has_window && placement_of(self, made)->halo > 0)) {
      several = several || (only && (only != made->step || has_window));
      only = made->step;
    } else if (room || each->storage != STORAGE_TILE) {
      continue;
    }
    if (each != root_member(full)) g_ptr_array_add(candidates, made);
  }
  if (!candidates->len || (room && !several)) return NULL;
  return candidates->pdata[(candidates->len - 1) / 2];
}

static fit schedule_and_fit(const plan *self, dispatch *which, bool tuned) {
  schedule_dispatch(self, which, tuned);
  return fit_shared_memory(self, which);
}

/* Returns false if a dispatch did not fit in shared memory, so that another op has been stored. */
static bool try_schedules(plan *self) {
  bool all_fit = true;
  for (int i = 0; i < (int)self->dispatches->len; i++) {
    dispatch *each = plan_dispatch(self, i);
    const op *root = dispatch_root(self, each);
    if (root->kind == OP_KERNEL)
      each->block = (extent){(int)op_stage(root)->block[0], (int)op_stage(root)->block[1]};
    if (root->kind == OP_TABULATE) each->threads = TABULATING_THREADS;
    if (!class_of(root)->is_generated || root->kind == OP_KERNEL || root->kind == OP_TABULATE)
      continue;
    const fit fitted = schedule_and_fit(self, each, self->options.tunes);
    op *spilled = fitted == FIT_WELL ? NULL : op_to_spill(self, each, fitted == FIT_CRAMPED);
    if (spilled) {
      spilled->storage = STORAGE_SCRATCH;
      all_fit = false;
    } else if (fitted == FIT_NONE) {
      schedule_and_fit(self, each, false);
    }
  }
  return all_fit;
}

void plan_build(plan *self, plan_options options) {
  self->options = options;
  ir_lower(&self->ir, options.fuses && options.tunes);
  self->placements = g_new0(placement, self->ir.ops->len);
  do {
    plan_place(self);
    plan_choose_layouts(self);
    plan_gather(self);
  } while (!try_schedules(self));
  plan_assign_buffers(self);
  for (int i = 0; i < (int)self->dispatches->len; i++) emit_dispatch(self, plan_dispatch(self, i));
  ir_find_rows(&self->ir);
}

void plan_follow_values(plan *self) {
  ir_trace_origins(&self->ir);
  ir_find_rows(&self->ir);
  for (int k = 0; k < (int)self->dispatches->len; k++) {
    for (int i = 0; i < count_members(plan_dispatch(self, k)); i++) {
      member *each = member_at(plan_dispatch(self, k), i);
      if (each->has_tables)
        each->filter.span = filter_footprint(&self->ir, plan_op(self, each->op));
    }
  }
  plan_size_scratch(self);
}

void plan_clear(plan *self) {
  GArray *arrays[] = {self->dispatches, self->scratch, self->rings, self->states};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
    if (arrays[i]) g_array_unref(arrays[i]);
  g_free(self->placements);
  ir_clear(&self->ir);
  *self = (plan){0};
}
