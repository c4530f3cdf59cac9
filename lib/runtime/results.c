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
  self->all = g_array_new(FALSE, FALSE, sizeof(result));
  self->lists = g_ptr_array_new();
  results_take(self, NULL);
}

void results_clear(results *self) {
  g_clear_pointer(&self->reports, g_ptr_array_unref);
  g_clear_pointer(&self->all, g_array_unref);
  g_clear_pointer(&self->lists, g_ptr_array_unref);
}

static void take_report(report *self, const side_data *from) {
  tfcap_array *shown = &self->shown;
  if (self->capacity < from->bytes)
    shown->data = g_realloc((void *)shown->data, self->capacity = from->bytes);
  if (from->bytes) memcpy((void *)shown->data, from->on_host.data, from->bytes);
  shown->type = from->media.format;
  shown->rank = from->media.rank;
  memcpy(shown->shape, from->media.shape, sizeof shown->shape);
}

static const tfcap_array *const no_reports[] = {NULL};

/* The lists hold each result at its own index, so an output's items follow it. Then come the outputs. */
static void take_origins(results *self, const GArray *origins) {
  const guint count = origins->len;
  g_array_set_size(self->all, count);
  g_ptr_array_set_size(self->lists, (int)count + TFCAP_MAX_OUTPUTS);
  const tfcap_results **lists = (const tfcap_results **)self->lists->pdata;
  for (guint i = 0; i < count; i++) {
    const listed_origin *origin = &g_array_index(origins, listed_origin, i);
    result *own = &g_array_index(self->all, result, i);
    const bool placed = origin->placed && matrix_invert(origin->transform, own->to_source);
    own->shown = (tfcap_results){sizeof own->shown,
                                 no_reports,
                                 placed ? own->to_source : NULL,
                                 origin->source,
                                 (size_t)origin->source_item,
                                 lists + i + 1,
                                 (size_t)origin->num_items,
                                 origin->is_missing};
    lists[i] = &own->shown;
  }
  for (size_t i = 1 + lists[0]->num_items, next = count; i < count; i += 1 + lists[i]->num_items)
    lists[next++] = lists[i];
  g_array_index(self->all, result, 0).shown.outputs = lists + count;
}

void results_take(results *self, const slot *from) {
  g_array_set_size(self->all, 1);
  g_array_index(self->all, result, 0).shown = (tfcap_results){sizeof(tfcap_results), no_reports};
  if (!from) return;
  for (guint i = 0; i < self->reports->len; i++) {
    report *each = self->reports->pdata[i];
    take_report(each, &from->jobs[from->first_jobs[each->dispatch]].side);
  }
  take_origins(self, from->origins);
  g_array_index(self->all, result, 0).shown.reports =
      (const tfcap_array *const *)self->reports->pdata;
}
