#include "runtime/segments.h"

void segments_init(segments *self, const plan_code *code) {
  const guint dispatches = code->plan->dispatches->len;
  *self = (segments){1, .of_dispatch = g_new(int, dispatches)};
  for (guint k = 0; k < dispatches; k++) {
    self->of_dispatch[k] = self->count - 1;
    self->count += code->foreign[k].runs_apart;
  }
  self->graphs = g_new(tfcap_graph *, (size_t)self->count);
  for (int i = 0; i < self->count; i++) self->graphs[i] = tfcap_graph_new(code->device);
}

/* The last graph owns the stream that all of them use, so it is freed last. */
void segments_clear(segments *self) {
  for (int i = 0; i < self->count; i++) tfcap_graph_free(self->graphs[i]);
  g_free((void *)self->graphs);
  g_free(self->of_dispatch);
}

tfcap_status segments_set_optimizer(const segments *self, tfcap_optimizer which, unsigned streams) {
  for (int i = 0; i < self->count; i++) TRY(tfcap_set_optimizer(self->graphs[i], which, streams));
  return TFCAP_OK;
}

tfcap_status segments_set_flags(const segments *self, unsigned flags) {
  for (int i = 0; i < self->count; i++) TRY(tfcap_set_flags(self->graphs[i], flags));
  return TFCAP_OK;
}

tfcap_status segments_prepare(const segments *self) {
  for (int i = 0; i < self->count; i++) TRY(tfcap_prepare(self->graphs[i]));
  return TFCAP_OK;
}

tfcap_status segments_wait(const segments *self) {
  for (int i = 0; i < self->count; i++) TRY(tfcap_wait(self->graphs[i]));
  return TFCAP_OK;
}

tfcap_counters segments_count(const segments *self) {
  tfcap_counters sum = {sizeof sum};
  for (int i = 0; i < self->count; i++) {
    tfcap_counters own = {sizeof own};
    (void)tfcap_get_counters(self->graphs[i], &own);
    sum.launches += own.launches;
    sum.node_updates += own.node_updates;
    sum.instantiations += own.instantiations;
    sum.device_ns += own.device_ns;
    sum.timed_launches = own.timed_launches;
  }
  return sum;
}

tfcap_status segments_precede(tfcap_task *before, tfcap_task *after) {
  return tfcap_task_graph(before) == tfcap_task_graph(after) ? tfcap_precede(before, after)
                                                             : TFCAP_OK;
}
