/* The element's program, and the filter made from it. */
#include "element.h"

tfcap_program *gst_tfcap_ref_program(GstTfcap *self) {
  GST_OBJECT_LOCK(self);
  tfcap_program *program = tfcap_program_ref(self->program);
  GST_OBJECT_UNLOCK(self);
  return program;
}

void gst_tfcap_set_graph(GstTfcap *self, const char *text, const char *path) {
  g_autoptr(tfcap_program) program = NULL;
  GError *error = NULL;
  tfcap_status status =
      path ? tfcap_program_load(path, &program) : tfcap_program_parse(text, &program);
  if (status != TFCAP_OK) set_library_error(&error, status);

  GST_OBJECT_LOCK(self);
  g_free(self->graph);
  g_free(self->graph_file);
  g_clear_error(&self->graph_error);
  self->graph = g_strdup(text);
  self->graph_file = g_strdup(path);
  self->graph_error = error;
  if (program) {
    tfcap_program_unref(self->program);
    self->program = g_steal_pointer(&program);
  }
  GST_OBJECT_UNLOCK(self);
}

bool gst_tfcap_ensure_filter(GstTfcap *self, GError **error) {
  if (self->filter) return true;
  g_autoptr(tfcap_program) program = gst_tfcap_ref_program(self);
  GST_OBJECT_LOCK(self);
  tfcap_filter_config config = self->settings.config;
  GST_OBJECT_UNLOCK(self);
  config.input = &self->in.media;
  config.output = &self->out.media;

  tfcap_filter *filter = NULL;
  tfcap_filter_stats stats = {sizeof stats};
  tfcap_status status = tfcap_filter_new(self->device, program, &config, &filter);
  if (status != TFCAP_OK) return set_library_error(error, status);
  tfcap_filter_get_stats(filter, &stats);
  self->depth = stats.frames_in_flight;
  GST_OBJECT_LOCK(self);
  self->filter = filter;
  GST_OBJECT_UNLOCK(self);
  return true;
}

/* Called with the object lock. */
static tfcap_filter_stats total_stats(GstTfcap *self) {
  tfcap_filter_stats total = {sizeof total};
  const tfcap_filter_stats *earlier = &self->stats;
  if (!self->filter) return *earlier;
  tfcap_filter_get_stats(self->filter, &total);
  total.frames += earlier->frames;
  total.launches += earlier->launches;
  total.node_updates += earlier->node_updates;
  total.instantiations += earlier->instantiations;
  total.staged_copies += earlier->staged_copies;
  total.timed_frames += earlier->timed_frames;
  total.device_ns += earlier->device_ns;
  return total;
}

void gst_tfcap_drop_filter(GstTfcap *self) {
  GST_OBJECT_LOCK(self);
  self->stats = total_stats(self);
  G_GNUC_UNUSED g_autoptr(tfcap_filter) filter = g_steal_pointer(&self->filter);
  GST_OBJECT_UNLOCK(self);
}

GstStructure *gst_tfcap_stats(GstTfcap *self) {
  GST_OBJECT_LOCK(self);
  tfcap_filter_stats total = total_stats(self);
  // clang-format off
  GstStructure *stats = gst_structure_new("application/x-tfcap-stats",
      "backend", G_TYPE_STRING, self->backend_used ? self->backend_used : "",
      "device", G_TYPE_STRING, self->device_used ? self->device_used : "",
      "frames", G_TYPE_UINT64, total.frames,
      "launches", G_TYPE_UINT64, total.launches,
      "node-updates", G_TYPE_UINT64, total.node_updates,
      "instantiations", G_TYPE_UINT64, total.instantiations,
      "staged-copies", G_TYPE_UINT64, total.staged_copies,
      "kernels", G_TYPE_UINT, total.kernels,
      "frames-in-flight", G_TYPE_UINT, total.frames_in_flight,
      "gpu-time", G_TYPE_UINT64, total.device_ns / MAX(total.timed_frames, 1),
      NULL);
  // clang-format on
  GST_OBJECT_UNLOCK(self);
  return stats;
}
