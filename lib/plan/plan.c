#include "plan/plan.h"

#include <string.h>

void plan_complete(plan *self, bool fuse, bool tune) {
  plan_lower(self);
  plan_fuse(self, fuse);
  for (int i = 0; i < (int)self->kernels->len; i++) plan_tune(self, i, tune);
  plan_count_floats(self);
  plan_assign_memory(self);
  for (int i = 0; i < (int)self->kernels->len; i++) plan_generate(self, i);
  plan_find_rows(self);
}

void plan_clear(plan *self) {
  GArray *arrays[] = {self->steps,         self->ops,        self->kernels,
                      self->scratch_bytes, self->ring_bytes, self->state_bytes};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
    if (arrays[i]) g_array_unref(arrays[i]);
  tfcap_program_unref(self->program);
  *self = (plan){0};
}

void plan_refresh(plan *self) {
  bool moved = false;
  g_mutex_lock(&self->program->lock);
  for (int i = 1; i < (int)self->steps->len; i++) {
    const step *each = plan_step(self, i);
    const stage *def = each->node->stage;
    for (guint p = 0; p < def->params->len; p++) {
      const double *now = each->node->values[p].numbers;
      size_t bytes = each->values[p].count * sizeof *now;
      if (!stage_param(def, p)->live || memcmp(each->values[p].numbers, now, bytes) == 0) continue;
      memcpy(each->values[p].numbers, now, bytes);
      moved = moved || def->motion || def->reach;
    }
  }
  g_mutex_unlock(&self->program->lock);
  if (!moved) return;
  plan_place(self);
  plan_find_rows(self);
}

FrameLayout plan_extent(const plan *self, const op *which, field part) {
  bool chroma = which->channels == CHANNELS_CHROMA;
  int sub_x = chroma ? self->input.format->sub_x : 1,
      sub_y = chroma ? self->input.format->sub_y : 1;
  int rows = MAX(field_rows(which->step->height, part), 1);
  return (FrameLayout){.width = (which->step->width + sub_x - 1) / sub_x,
                       .height = (rows + sub_y - 1) / sub_y,
                       .step_x = sub_x,
                       .step_y = sub_y,
                       .fields = part == FIELD_NONE ? 1 : 2,
                       .field = part == FIELD_BOTTOM,
                       .rows = (which->step->height + sub_y - 1) / sub_y};
}

bool plan_same_chroma_grid(const plan *self) {
  const pixel_format *from = self->input.format, *to = self->output.format;
  SurfaceLayout in, out;
  media_describe(&self->input, FIELD_NONE, false, true, &in);
  media_describe(&self->output, FIELD_NONE, true, true, &out);
  return from->sub_x == to->sub_x && from->sub_y == to->sub_y &&
         (from->sub_x == 1 || in.site_x == out.site_x) &&
         (from->sub_y == 1 || in.site_y == out.site_y);
}
