/* Changes to the element's program: a new graph, or a parameter. While it plays, a change is tried
 * and compiled on the caller's thread, and the streaming thread takes it up between two frames. */
#include "element.h"

tfcap_program *gst_tfcap_ref_program(GstTfcap *self) {
  GST_OBJECT_LOCK(self);
  tfcap_program *program = tfcap_program_ref(self->running);
  GST_OBJECT_UNLOCK(self);
  return program;
}

bool gst_tfcap_adopt_program(GstTfcap *self) {
  GST_OBJECT_LOCK(self);
  g_autoptr(tfcap_program) old = self->running;
  self->running = tfcap_program_ref(self->program);
  bool changed = self->running != old;
  GST_OBJECT_UNLOCK(self);
  return changed;
}

/* Leaves `trial` NULL when there are no caps to try it on yet. */
static bool try_program(GstTfcap *self, tfcap_program *program, tfcap_filter **trial,
                        GError **error) {
  GST_OBJECT_LOCK(self);
  g_autoptr(tfcap_device) device = tfcap_device_ref(self->device);
  tfcap_filter_config config = self->settings.config;
  GST_OBJECT_UNLOCK(self);
  g_autoptr(GstCaps) input = gst_pad_get_current_caps(GST_BASE_TRANSFORM_SINK_PAD(self)),
                     output = NULL;
  Format in, out;
  if (!device || !input) return true;
  if (!gst_tfcap_choose_output(self, program, input, &output, error)) return false;
  if (!format_of_input(&in, program, input, error) ||
      !format_of_output(&out, program, &in, output, error))
    return false;
  config.reports_only = format_is_kept(program, &in, &out);
  if (config.reports_only && program_is_empty(program)) return true;
  config.input = &in.media;
  config.output = &out.media;
  config.frames_in_flight = 1;
  tfcap_status status = tfcap_filter_new(device, program, &config, trial);
  return status == TFCAP_OK || set_library_error(error, status);
}

static void warn_of_refusal(GstTfcap *self, const GError *error) {
  gst_element_message_full(GST_ELEMENT(self), GST_MESSAGE_WARNING, error->domain, error->code,
                           g_strdup_printf("The graph stays as it was: %s", error->message), NULL,
                           __FILE__, GST_FUNCTION, __LINE__);
}

/* Called with the object lock. Swaps both with the element's, for the caller to free outside it. */
static void publish(GstTfcap *self, tfcap_program **program, tfcap_filter **trial) {
  tfcap_program *old_program = self->program;
  tfcap_filter *old_trial = self->trial;
  self->program = *program;
  self->trial = *trial;
  *program = old_program;
  *trial = old_trial;
  if (self->device) return;
  tfcap_program_unref(self->running);
  self->running = tfcap_program_ref(self->program);
}

void gst_tfcap_set_graph(GstTfcap *self, const char *text, const char *path) {
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&self->changing);
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) trial = NULL;
  g_autoptr(GError) error = NULL;
  tfcap_status status =
      path ? tfcap_program_load(path, &program) : tfcap_program_parse(text, &program);
  bool good = status == TFCAP_OK ? try_program(self, program, &trial, &error)
                                 : set_library_error(&error, status);
  g_autoptr(tfcap_program) accepted = good ? tfcap_program_ref(program) : NULL;

  GST_OBJECT_LOCK(self);
  bool refused = !good && self->device;
  if (!refused) {
    g_free(self->graph);
    g_free(self->graph_file);
    g_clear_error(&self->graph_error);
    self->graph = g_strdup(text);
    self->graph_file = g_strdup(path);
    self->graph_error = g_steal_pointer(&error);
  }
  if (good) publish(self, &program, &trial);
  GST_OBJECT_UNLOCK(self);
  if (refused) warn_of_refusal(self, error);
  if (good) gst_tfcap_update_children(self, accepted);
}

size_t gst_tfcap_get_values(GstTfcap *self, const char *label, const char *param, double *values) {
  GST_OBJECT_LOCK(self);
  size_t count = tfcap_program_get(self->program, label, param, values, TFCAP_MAX_PARAM_VALUES);
  GST_OBJECT_UNLOCK(self);
  return count;
}

typedef struct {
  const char *label, *param;
  const double *values;
  size_t first, count;
} Change;

static bool apply(const Change *change, tfcap_program *program, GError **error) {
  tfcap_status status = tfcap_program_set_part(program, change->label, change->param, change->first,
                                               change->values, change->count);
  return status == TFCAP_OK || set_library_error(error, status);
}

/* Caps and kernels must agree on a structural value, so it changes in a copy of the program. */
static bool apply_to_copy(GstTfcap *self, const Change *change, GError **error) {
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&self->changing);
  g_autoptr(tfcap_program) tried = tfcap_program_copy(self->program);
  g_autoptr(tfcap_filter) trial = NULL;
  if (!apply(change, tried, error) || !try_program(self, tried, &trial, error)) return false;
  GST_OBJECT_LOCK(self);
  /* Copied again, for the live values that were set meanwhile. */
  g_autoptr(tfcap_program) program = tfcap_program_copy(self->program);
  apply(change, program, NULL);
  publish(self, &program, &trial);
  GST_OBJECT_UNLOCK(self);
  return true;
}

void gst_tfcap_set_values(GstTfcap *self, const char *label, const tfcap_param *param,
                          const double *values, size_t first, size_t count) {
  Change change = {label, param->name, values, first, count};
  g_autoptr(GError) error = NULL;
  if (param->live) {
    GST_OBJECT_LOCK(self);
    if (apply(&change, self->program, &error) && self->running != self->program)
      apply(&change, self->running, NULL);
    GST_OBJECT_UNLOCK(self);
  } else {
    apply_to_copy(self, &change, &error);
  }
  if (error) warn_of_refusal(self, error);
}
