#include "runtime/results.h"

#include "media/matrix.h"

#include <string.h>

typedef struct {
  tfcap_array shown; /* First, so that a list of reports is one of arrays. */
  int dispatch;
  size_t capacity;
} report;

static void report_free(void *data) {
  g_autofree report *self = data;
  g_free((void *)self->shown.data);
}

void results_init(results *self, const plan *planned) {
  self->reports = g_ptr_array_new_null_terminated(1, report_free, TRUE);
  for (int k = 0; k < (int)planned->dispatches->len; k++) {
    const op *root = dispatch_root(planned, plan_dispatch(planned, k));
    if (root->kind == OP_REPORT)
      g_ptr_array_add(
          self->reports,
          g_memdup2(&(report){{sizeof(tfcap_array), root->step->node->label}, k}, sizeof(report)));
  }
  results_take(self, NULL);
}

void results_clear(results *self) { g_clear_pointer(&self->reports, g_ptr_array_unref); }

static void take_report(report *self, const side_data *from) {
  tfcap_array *shown = &self->shown;
  if (self->capacity < from->bytes)
    shown->data = g_realloc((void *)shown->data, self->capacity = from->bytes);
  if (from->bytes) memcpy((void *)shown->data, from->on_host.data, from->bytes);
  shown->type = from->media.format;
  shown->rank = from->media.rank;
  memcpy(shown->shape, from->media.shape, sizeof shown->shape);
}

void results_take(results *self, const slot *from) {
  static const tfcap_array *const none[] = {NULL};
  self->shown = (tfcap_results){sizeof self->shown, none};
  if (!from) return;
  for (guint i = 0; i < self->reports->len; i++) {
    report *each = self->reports->pdata[i];
    take_report(each, &from->jobs[each->dispatch].side);
  }
  self->shown.reports = (const tfcap_array *const *)self->reports->pdata;
  if (from->origin.placed && matrix_invert(from->origin.transform, self->to_source))
    self->shown.to_source = self->to_source;
}
