/* The filter for the negotiated caps, and its statistics. */
#include "element.h"

static void dump_dot(GstTfcap *self, const tfcap_filter *filter) {
  static int count;
  const char *folder = g_getenv("GST_DEBUG_DUMP_DOT_DIR");
  char *dot = NULL;
  if (!folder || tfcap_filter_dump(filter, &dot) != TFCAP_OK) return;
  g_autoptr(GError) error = NULL;
  g_autofree char *name =
      g_strdelimit(gst_object_get_name(GST_OBJECT(self)), G_DIR_SEPARATOR_S, '_');
  g_autofree char *path =
      g_strdup_printf("%s/%s-stages-%d.dot", folder, name, g_atomic_int_add(&count, 1));
  if (!g_file_set_contents(path, dot, -1, &error)) GST_WARNING_OBJECT(self, "%s", error->message);
  tfcap_text_free(dot);
}

bool gst_tfcap_make_filter(GstTfcap *self, GError **error) {
  g_autoptr(tfcap_program) program = gst_tfcap_ref_program(self);
  GST_OBJECT_LOCK(self);
  tfcap_filter_config config = self->settings.config;
  GST_OBJECT_UNLOCK(self);
  config.input = &self->in.media;
  config.output = &self->out.media;
  config.reports_only = format_is_kept(program, &self->in, &self->out);
  if (self->in.in_cuda && self->out.in_cuda) config.hints |= TFCAP_HINT_DEVICE_FRAMES;

  tfcap_filter *filter = NULL;
  tfcap_filter_stats stats = {sizeof stats};
  tfcap_status status = tfcap_filter_new(self->device, program, &config, &filter);
  if (status != TFCAP_OK) return set_library_error(error, status);
  dump_dot(self, filter);
  tfcap_filter_get_stats(filter, &stats);
  GST_OBJECT_LOCK(self);
  self->depth = stats.frames_in_flight;
  self->filter = filter;
  self->rebuilds++;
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
  total.host_copies += earlier->host_copies;
  total.staged_copies += earlier->staged_copies;
  total.uploaded_bytes += earlier->uploaded_bytes;
  total.downloaded_bytes += earlier->downloaded_bytes;
  total.timed_frames += earlier->timed_frames;
  total.device_ns += earlier->device_ns;
  return total;
}

void gst_tfcap_drop_filter(GstTfcap *self) {
  gst_tfcap_drop_growing_pool(self);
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
      "rebuilds", G_TYPE_UINT64, self->rebuilds,
      "host-copies", G_TYPE_UINT64, total.host_copies,
      "staged-copies", G_TYPE_UINT64, total.staged_copies,
      "uploaded-bytes", G_TYPE_UINT64, total.uploaded_bytes,
      "downloaded-bytes", G_TYPE_UINT64, total.downloaded_bytes,
      "kernels", G_TYPE_UINT, total.kernels,
      "frames-in-flight", G_TYPE_UINT, total.frames_in_flight,
      "gpu-time", G_TYPE_UINT64, total.device_ns / MAX(total.timed_frames, 1),
      NULL);
  // clang-format on
  GST_OBJECT_UNLOCK(self);
  return stats;
}
