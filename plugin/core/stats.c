#include "stats.h"

struct Stats {
  GMutex lock;
  const char *backend, *device;
  guint64 rebuilds;
  tfcap_filter *filter;
  tfcap_filter_stats earlier; /* The totals of the filters before `filter`. */
};

Stats *stats_new(void) {
  Stats *self = g_new0(Stats, 1);
  g_mutex_init(&self->lock);
  self->backend = self->device = "";
  return self;
}

void stats_free(Stats *self) {
  g_mutex_clear(&self->lock);
  g_free(self);
}

void stats_restart(Stats *self, const tfcap_device *device) {
  LOCKED(&self->lock);
  self->rebuilds = 0;
  self->earlier = (tfcap_filter_stats){0};
  if (!device) return;
  self->backend = tfcap_device_backend(device) == TFCAP_BACKEND_CUDA ? "cuda" : "cpu";
  self->device = g_intern_string(tfcap_device_name(device));
}

/* Called with the lock. */
static tfcap_filter_stats add_up(const Stats *self) {
  tfcap_filter_stats total = {sizeof total};
  const tfcap_filter_stats *earlier = &self->earlier;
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

void stats_follow(Stats *self, tfcap_filter *filter) {
  LOCKED(&self->lock);
  self->earlier = add_up(self);
  self->filter = filter;
  self->rebuilds += filter != NULL;
}

tfcap_filter_stats stats_total(Stats *self) {
  LOCKED(&self->lock);
  return add_up(self);
}

GstStructure *stats_structure(Stats *self) {
  LOCKED(&self->lock);
  const tfcap_filter_stats total = add_up(self);
  // clang-format off
  GstStructure *stats = gst_structure_new("application/x-tfcap-stats",
      "backend", G_TYPE_STRING, self->backend,
      "device", G_TYPE_STRING, self->device,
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
  return stats;
}
