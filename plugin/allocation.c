/* The buffer pools on both sides. */
#include "element.h"
#include "pinned.h"

/* Without a maximum. Large buffers are made as they are needed, because pinning them all at once
 * would hold the first frame up. */
static GstBufferPool *pool_new(GstAllocator *allocator, GstCaps *caps, const Format *format,
                               guint min) {
  enum { MOST_BYTES_AT_ONCE = 4 << 20 };
  guint at_once = (guint)MIN(min, MOST_BYTES_AT_ONCE / format->info.size);
  GstBufferPool *pool = format->is_raw ? gst_video_buffer_pool_new() : gst_buffer_pool_new();
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, (guint)format->info.size, at_once, 0);
  gst_buffer_pool_config_set_allocator(config, allocator, NULL);
  gst_buffer_pool_set_config(pool, config);
  return pool;
}

static GstBufferPool *pool_for(GstTfcap *self, const Format *format, GstBufferPool *offered,
                               GstCaps *caps, guint *size, guint min) {
  g_autoptr(GstObject) context = gst_tfcap_ref_context(self);
  *size = (guint)format->info.size;
  if (!format->in_cuda) return pool_new(self->pinned, caps, format, min);
  if (!context) return NULL;
  if (!format->media.rank) return cuda_pool(context, offered, caps, size, min);
  g_autoptr(GstAllocator) allocator = cuda_array_allocator_new(context);
  return pool_new(allocator, caps, format, min);
}

static void raise_minimums(GstQuery *query, guint by) {
  for (guint i = 0; i < gst_query_get_n_allocation_pools(query); i++) {
    g_autoptr(GstBufferPool) pool = NULL;
    guint size = 0, min = 0, max = 0;
    gst_query_parse_nth_allocation_pool(query, i, &pool, &size, &min, &max);
    gst_query_set_nth_allocation_pool(query, i, pool, size, max ? MIN(min + by, max) : min + by,
                                      max);
  }
}

/* Buffers that pass through are laid out as downstream likes, and pinned unless it has a pool. */
static gboolean propose_allocation(GstBaseTransform *transform, GstQuery *decided,
                                   GstQuery *query) {
  GstTfcap *self = GST_TFCAP(transform);
  g_autoptr(tfcap_program) program = gst_tfcap_ref_program(self);
  GstCaps *caps = NULL;
  gboolean wants_pool = FALSE;
  Format format;
  gboolean answered = !decided && gst_tfcap_base_class->propose_allocation(transform, NULL, query);
  if (!decided && !self->filter) return answered;
  gst_query_parse_allocation(query, &caps, &wants_pool);
  if (!caps || !gst_caps_is_fixed(caps) || !format_of_input(&format, program, caps, NULL))
    return FALSE;
  /* An array of any size is most often small, and cheaper to stage than to pin. */
  if (!format.info.size) return TRUE;

  /* One more than are on the device, for upstream to fill meanwhile. */
  guint min = self->depth + 1, size = (guint)format.info.size;
  if (!decided) raise_minimums(query, min);
  if (gst_query_get_n_allocation_pools(query) > 0 && !decided) return TRUE;
  g_autoptr(GstBufferPool) pool =
      wants_pool ? pool_for(self, &format, NULL, caps, &size, min) : NULL;
  gst_query_add_allocation_pool(query, pool, size, min, 0);
  if (!format.in_cuda) gst_query_add_allocation_param(query, self->pinned, NULL);
  if (!decided || format.media.rank) return TRUE;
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
  if (!self->filter || !self->out.info.size) return TRUE;
  /* Besides those on the device: one that waits for room, one being pushed, and a sink's last. */
  min += self->depth + 3;
  g_autoptr(GstBufferPool) pool = pool_for(self, &self->out, offered, caps, &size, min);
  gst_query_add_allocation_pool(query, pool, size, min, 0);
  return pool != NULL;
}

void gst_tfcap_drop_growing_pool(GstTfcap *self) {
  if (self->growing_pool) gst_buffer_pool_set_active(self->growing_pool, FALSE);
  gst_clear_object(&self->growing_pool);
}

/* Doubles, so that buffers that creep up in size do not each make a pool. */
static bool grow_pool(GstTfcap *self, gsize bytes, GError **error) {
  enum { LEAST_BYTES = 4096 };
  if (self->growing_pool && bytes <= self->growing_bytes) return true;
  if (!fits_buffer(bytes, error)) return false;
  Format room = self->out;
  guint size = 0;
  room.info.size =
      MAX(bytes, self->growing_pool ? MIN(2 * self->growing_bytes, G_MAXINT) : LEAST_BYTES);
  gst_tfcap_drop_growing_pool(self);
  self->growing_bytes = room.info.size;
  self->growing_pool = pool_for(self, &room, NULL, NULL, &size, 0);
  if (self->growing_pool && gst_buffer_pool_set_active(self->growing_pool, TRUE)) return true;
  g_set_error_literal(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
                      "there is no pool for the output");
  return false;
}

static GstFlowReturn prepare_output_buffer(GstBaseTransform *transform, GstBuffer *in,
                                           GstBuffer **out) {
  GstTfcap *self = GST_TFCAP(transform);
  g_autoptr(GError) error = NULL;
  tfcap_media made = {sizeof made};
  if (self->out.info.size || gst_base_transform_is_passthrough(transform))
    return gst_tfcap_base_class->prepare_output_buffer(transform, in, out);
  tfcap_status status = tfcap_filter_output(self->filter, gst_buffer_get_size(in), &made);
  if (!(status == TFCAP_OK ? grow_pool(self, tfcap_media_bytes(&made), &error)
                           : set_library_error(&error, status)))
    return flight_fail(&self->flight, error);
  GstFlowReturn flow = gst_buffer_pool_acquire_buffer(self->growing_pool, out, NULL);
  if (flow != GST_FLOW_OK) return flow;
  gst_buffer_set_size(*out, (gssize)tfcap_media_bytes(&made));
  gst_tfcap_base_class->copy_metadata(transform, in, *out);
  return GST_FLOW_OK;
}

void install_allocation(GstBaseTransformClass *klass) {
  klass->propose_allocation = propose_allocation;
  klass->decide_allocation = decide_allocation;
  klass->prepare_output_buffer = prepare_output_buffer;
}
