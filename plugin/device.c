/* Which device the element runs on, and the CUDA context that it shares with its neighbours. */
#include "element.h"
#include "pinned.h"

#define CONTEXT_TYPE "gst.cuda.context"

static Settings settings_of(GstTfcap *self) {
  GST_OBJECT_LOCK(self);
  Settings settings = self->settings;
  GST_OBJECT_UNLOCK(self);
  return settings;
}

CudaContext *gst_tfcap_ref_context(GstTfcap *self) {
  GST_OBJECT_LOCK(self);
  CudaContext *context = self->context ? gst_object_ref(self->context) : NULL;
  GST_OBJECT_UNLOCK(self);
  return context;
}

static void replace_context(GstTfcap *self, CudaContext *context) {
  GST_OBJECT_LOCK(self);
  g_autoptr(GstObject) old = self->context;
  self->context = context ? gst_object_ref(context) : NULL;
  GST_OBJECT_UNLOCK(self);
}

/* A running element keeps its context until a buffer of another one comes. */
static void set_context(GstElement *element, GstContext *offered) {
  GstTfcap *self = GST_TFCAP(element);
  g_autoptr(GstObject) context = cuda_context_from(offered, settings_of(self).device_id);
  GST_OBJECT_LOCK(self);
  bool started = self->device;
  GST_OBJECT_UNLOCK(self);
  if (context && !started) replace_context(self, context);
  GST_ELEMENT_CLASS(gst_tfcap_base_class)->set_context(element, offered);
}

static bool has_context(GstTfcap *self) {
  g_autoptr(GstObject) context = gst_tfcap_ref_context(self);
  return context && cuda_context_fits(context, settings_of(self).device_id);
}

static void ask_neighbour(GstTfcap *self, GstPad *pad) {
  g_autoptr(GstQuery) query = gst_query_new_context(CONTEXT_TYPE);
  GstContext *context = NULL;
  if (gst_pad_peer_query(pad, query)) gst_query_parse_context(query, &context);
  if (context) gst_element_set_context(GST_ELEMENT(self), context);
}

/* As GStreamer's CUDA elements do, except that the last resort is the primary context. */
static void find_context(GstTfcap *self) {
  GstElement *element = GST_ELEMENT(self);
  Settings settings = settings_of(self);
  if (settings.backend != TFCAP_BACKEND_CPU && cuda_formats[0]) {
    if (!has_context(self)) ask_neighbour(self, GST_BASE_TRANSFORM_SRC_PAD(self));
    if (!has_context(self)) ask_neighbour(self, GST_BASE_TRANSFORM_SINK_PAD(self));
    if (!has_context(self))
      gst_element_post_message(element,
                               gst_message_new_need_context(GST_OBJECT(self), CONTEXT_TYPE));
    if (has_context(self)) return;
  }
  g_autoptr(GstObject) primary =
      settings.backend == TFCAP_BACKEND_CPU ? NULL : cuda_context_primary(settings.device_id);
  replace_context(self, primary);
  if (primary)
    gst_element_post_message(
        element, gst_message_new_have_context(GST_OBJECT(self), cuda_context_to_share(primary)));
}

/* Already on the way to READY, which is when decoders upstream look for a context. */
static GstStateChangeReturn change_state(GstElement *element, GstStateChange change) {
  if (change == GST_STATE_CHANGE_NULL_TO_READY) find_context(GST_TFCAP(element));
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gst_tfcap_base_class)->change_state(element, change);
  /* The source pad is activated before the start that failed, and would keep that failure. */
  if (change == GST_STATE_CHANGE_READY_TO_PAUSED && result == GST_STATE_CHANGE_FAILURE)
    gst_pad_set_active(GST_BASE_TRANSFORM_SRC_PAD(element), FALSE);
  if (change == GST_STATE_CHANGE_READY_TO_NULL) replace_context(GST_TFCAP(element), NULL);
  return result;
}

bool gst_tfcap_answer_context(GstTfcap *self, GstQuery *query) {
  g_autoptr(GstObject) context = gst_tfcap_ref_context(self);
  const char *type = NULL;
  if (!context || !gst_query_parse_context_type(query, &type) || !g_str_equal(type, CONTEXT_TYPE))
    return false;
  g_autoptr(GstContext) shared = cuda_context_to_share(context);
  gst_query_set_context(query, shared);
  return true;
}

void gst_tfcap_replace_device(GstTfcap *self, tfcap_device *device) {
  gst_tfcap_drop_filter(self);
  gst_clear_object(&self->pinned);
  if (device) self->pinned = pinned_allocator_new(device);
  GST_OBJECT_LOCK(self);
  g_autoptr(tfcap_device) old = self->device;
  g_autoptr(tfcap_filter) trial = g_steal_pointer(&self->trial);
  self->device = device;
  if (device) {
    self->backend_used = tfcap_device_backend(device) == TFCAP_BACKEND_CUDA ? "cuda" : "cpu";
    self->device_used = g_intern_string(tfcap_device_name(device));
  }
  GST_OBJECT_UNLOCK(self);
}

bool gst_tfcap_open_device(GstTfcap *self, GError **error) {
  Settings settings = settings_of(self);
  tfcap_device *device = NULL;
  find_context(self);
  g_autoptr(GstObject) context = gst_tfcap_ref_context(self);
  tfcap_status status =
      context ? cuda_context_device(context, &device)
              : tfcap_device_open(settings.backend, MAX(settings.device_id, 0), &device);
  if (status != TFCAP_OK) return set_library_error(error, status);
  if (settings.backend == TFCAP_BACKEND_AUTO && tfcap_device_backend(device) == TFCAP_BACKEND_CPU)
    GST_ELEMENT_WARNING(self, RESOURCE, NOT_FOUND,
                        ("Running on the CPU, which is far slower, because %s", tfcap_last_error()),
                        ("Set backend=cpu to silence this, or backend=cuda to make it an error."));
  gst_tfcap_replace_device(self, device);
  return true;
}

/* CUDA memory that it cannot follow, as on a GPU other than the chosen one, goes through the host. */
void gst_tfcap_follow_context(GstTfcap *self, GstBuffer *buffer) {
  if (!self->in.in_cuda || !self->filter || !tfcap_device_context(self->device) ||
      cuda_buffer_is_ours(buffer, self->device))
    return;
  g_autoptr(GstObject) context = cuda_context_of_buffer(buffer, settings_of(self).device_id);
  g_autoptr(GError) error = NULL;
  tfcap_device *device = NULL;
  if (!context || !flight_drain(&self->flight) || cuda_context_device(context, &device) != TFCAP_OK)
    return;
  replace_context(self, context);
  gst_tfcap_replace_device(self, device);
  if (!gst_tfcap_make_filter(self, &error)) flight_fail(&self->flight, error);
  gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(self));
}

void install_device(GstElementClass *klass) {
  klass->set_context = set_context;
  klass->change_state = change_state;
}
