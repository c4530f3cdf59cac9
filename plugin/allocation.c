/* The buffer pools on both sides. */
#include "element.h"
#include "pinned.h"

static GstBufferPool *pool_for(GstTfcap *self, const Format *format, GstBufferPool *offered,
                               GstCaps *caps, guint *size, guint min) {
  g_autoptr(GstObject) context = gst_tfcap_ref_context(self);
  *size = (guint)format->info.size;
  if (!format->in_cuda) return pinned_pool_new(self->pinned, caps, format, min);
  return context ? cuda_pool(context, offered, caps, size, min) : NULL;
}

static gboolean propose_allocation(GstBaseTransform *transform, GstQuery *decided,
                                   GstQuery *query) {
  GstTfcap *self = GST_TFCAP(transform);
  GstCaps *caps = NULL;
  gboolean wants_pool = FALSE;
  Format format;
  if (!decided) return gst_tfcap_base_class->propose_allocation(transform, decided, query);
  gst_query_parse_allocation(query, &caps, &wants_pool);
  if (!caps || !format_from_caps(&format, caps)) return FALSE;

  /* One more than are on the device, for upstream to fill meanwhile. */
  guint min = self->depth + 1, size = (guint)format.info.size;
  g_autoptr(GstBufferPool) pool =
      wants_pool ? pool_for(self, &format, NULL, caps, &size, min) : NULL;
  gst_query_add_allocation_pool(query, pool, size, min, 0);
  if (!format.in_cuda) gst_query_add_allocation_param(query, self->pinned, NULL);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  if (format.is_raw) gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return TRUE;
}

/* System memory is always pinned and in the standard layout, which every sink can read. For CUDA
 * memory downstream's pool is taken, because its buffers name the stream that will read them. */
static gboolean decide_allocation(GstBaseTransform *transform, GstQuery *query) {
  GstTfcap *self = GST_TFCAP(transform);
  g_autoptr(GstBufferPool) offered = NULL;
  GstCaps *caps = NULL;
  guint min = 0, size = 0;
  gst_query_parse_allocation(query, &caps, NULL);
  if (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_parse_nth_allocation_pool(query, 0, &offered, NULL, &min, NULL);
  while (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_remove_nth_allocation_pool(query, 0);
  /* Besides those on the device: one that waits for room, one being pushed, and a sink's last. */
  min += self->depth + 3;
  g_autoptr(GstBufferPool) pool = pool_for(self, &self->out, offered, caps, &size, min);
  gst_query_add_allocation_pool(query, pool, size, min, 0);
  return pool != NULL;
}

void install_allocation(GstBaseTransformClass *klass) {
  klass->propose_allocation = propose_allocation;
  klass->decide_allocation = decide_allocation;
}
