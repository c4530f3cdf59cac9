#include "bundle.h"

#include "core/error.h"

struct Bundle {
  GMutex lock; /* Guards the other members. */
  GstBuffer *buffers[BUNDLE_BUFFERS];
  guint added, taken; /* Once they are equal, the bundle is closed for good. */
};

/* The metadata that ties a carrier to its bundle. */
typedef struct {
  GstMeta meta;
  Bundle *bundle;
} BundleMeta;

static void clear(void *bundle) { g_mutex_clear(&((Bundle *)bundle)->lock); }

void bundle_unref(Bundle *self) { g_atomic_rc_box_release_full(self, clear); }

/* Gives NULL if no buffer is left. */
static GstBuffer *take_oldest(Bundle *self, bool *is_last) {
  LOCKED(&self->lock);
  GstBuffer *oldest = self->taken < self->added ? self->buffers[self->taken++] : NULL;
  *is_last = self->taken == self->added;
  return oldest;
}

static gboolean init_meta(GstMeta *meta, void *bundle, GstBuffer *carrier G_GNUC_UNUSED) {
  ((BundleMeta *)meta)->bundle = g_atomic_rc_box_acquire(bundle);
  return TRUE;
}

static void free_meta(GstMeta *meta, GstBuffer *carrier G_GNUC_UNUSED) {
  Bundle *self = ((BundleMeta *)meta)->bundle;
  for (bool is_last = false; !is_last;) {
    GstBuffer *oldest = take_oldest(self, &is_last);
    gst_clear_buffer(&oldest);
  }
  bundle_unref(self);
}

static void *register_meta(void *unused G_GNUC_UNUSED) {
  static const char *no_tags[] = {NULL};
  return (void *)gst_meta_register(gst_meta_api_type_register("TfcapBundleMetaAPI", no_tags),
                                   "TfcapBundleMeta", sizeof(BundleMeta), init_meta, free_meta,
                                   NULL);
}

static const GstMetaInfo *meta_info(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, register_meta, NULL);
}

/* The base class reads the carrier's times, to choose when the output starts. */
Bundle *bundle_new(GstBuffer **buffer) {
  Bundle *self = g_atomic_rc_box_new(Bundle);
  *self = (Bundle){.buffers = {*buffer}, 1};
  g_mutex_init(&self->lock);
  *buffer = gst_buffer_new();
  gst_buffer_copy_into(*buffer, self->buffers[0], GST_BUFFER_COPY_TIMESTAMPS, 0, G_MAXSIZE);
  gst_buffer_add_meta(*buffer, meta_info(), self);
  return self;
}

bool bundle_add(Bundle *self, GstBuffer *buffer) {
  LOCKED(&self->lock);
  if (self->added == BUNDLE_BUFFERS || self->taken == self->added) return false;
  self->buffers[self->added++] = buffer;
  return true;
}

/* Gives NULL unless the buffer is a carrier. */
static Bundle *bundle_of(GstBuffer *buffer) {
  const BundleMeta *meta =
      buffer ? (BundleMeta *)gst_buffer_get_meta(buffer, meta_info()->api) : NULL;
  return meta ? meta->bundle : NULL;
}

GstBuffer *bundle_peek_buffer(GstAggregatorPad *pad) {
  g_autoptr(GstBuffer) queued = gst_aggregator_pad_peek_buffer(pad);
  Bundle *self = bundle_of(queued);
  if (!self) return g_steal_pointer(&queued);
  LOCKED(&self->lock);
  return self->taken < self->added ? gst_buffer_ref(self->buffers[self->taken]) : NULL;
}

/* The carrier stays queued until its last buffer is taken, so that the pad counts as ready. */
GstBuffer *bundle_pop_buffer(GstAggregatorPad *pad) {
  g_autoptr(GstBuffer) queued = gst_aggregator_pad_peek_buffer(pad);
  Bundle *self = bundle_of(queued);
  if (!self) return queued ? gst_aggregator_pad_pop_buffer(pad) : NULL;
  bool is_last = false;
  GstBuffer *oldest = take_oldest(self, &is_last);
  if (is_last) gst_aggregator_pad_drop_buffer(pad);
  return oldest;
}
