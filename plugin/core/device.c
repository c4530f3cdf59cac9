#include "device.h"

#include "log.h"

#define GST_CAT_DEFAULT log_memory
#define CONTEXT_TYPE "gst.cuda.context"

/* Enough for the copies and kernels of different inputs to overlap. */
enum { SHARED_STREAMS = 4 };

struct Device {
  GstElement *element;
  GMutex lock;
  Target target;
  CudaStream
      *streams[SHARED_STREAMS]; /* In the target's context. Each is made when first needed. */
};

static void drop_streams(Device *self) {
  for (size_t i = 0; i < SHARED_STREAMS; i++) gst_clear_mini_object(&self->streams[i]);
}

Device *device_new(GstElement *element) {
  Device *self = g_new0(Device, 1);
  self->element = element;
  g_mutex_init(&self->lock);
  return self;
}

void device_free(Device *self) {
  drop_streams(self);
  target_clear(&self->target);
  g_mutex_clear(&self->lock);
  g_free(self);
}

Target device_copy_target(Device *self) {
  LOCKED(&self->lock);
  return target_copy(&self->target);
}

CudaStream *device_ref_shared_stream(Device *self, guint input) {
  LOCKED(&self->lock);
  CudaStream **stream = &self->streams[input % SHARED_STREAMS];
  if (!*stream && self->target.device && self->target.context)
    *stream = cuda_stream_new(self->target.context);
  return *stream ? gst_mini_object_ref(*stream) : NULL;
}

/* Takes ownership of `target`. */
static void replace_target(Device *self, Target target) {
  g_mutex_lock(&self->lock);
  G_GNUC_UNUSED g_auto(Target) old = self->target;
  self->target = target;
  drop_streams(self);
  g_mutex_unlock(&self->lock);
}

void device_forget_context(Device *self) { replace_target(self, (Target){0}); }

void device_close(Device *self) {
  g_mutex_lock(&self->lock);
  G_GNUC_UNUSED g_autoptr(tfcap_device) old = g_steal_pointer(&self->target.device);
  drop_streams(self);
  g_mutex_unlock(&self->lock);
}

/* A running element keeps its context until a buffer of another context comes. */
void device_offer_context(Device *self, const Settings *settings, GstContext *offered) {
  g_autoptr(GstObject) context = cuda_context_from(offered, settings->device_id);
  LOCKED(&self->lock);
  if (!context || self->target.device) return;
  GST_INFO_OBJECT(self->element, "sharing the CUDA context %" GST_PTR_FORMAT, (void *)context);
  gst_object_replace(&self->target.context, context);
}

static bool has_context(Device *self, const Settings *settings) {
  g_auto(Target) target = device_copy_target(self);
  return target.context && cuda_context_fits(target.context, settings->device_id);
}

typedef struct {
  Device *device;
  const Settings *settings;
} Search;

/* Returns whether to ask the next pad too. */
static gboolean ask_neighbour(GstElement *element, GstPad *pad, void *data) {
  const Search *search = data;
  if (has_context(search->device, search->settings)) return FALSE;
  g_autoptr(GstQuery) query = gst_query_new_context(CONTEXT_TYPE);
  GstContext *context = NULL;
  if (gst_pad_peer_query(pad, query)) gst_query_parse_context(query, &context);
  if (context) gst_element_set_context(element, context);
  return TRUE;
}

/* Searches as GStreamer's CUDA elements do, except that the last resort is the primary context. */
void device_find_context(Device *self, const Settings *settings) {
  GstElement *element = self->element;
  const bool may_use_gpu = settings->backend != TFCAP_BACKEND_CPU;
  if (may_use_gpu && cuda_memory_exists) {
    gst_element_foreach_src_pad(element, ask_neighbour, &(Search){self, settings});
    gst_element_foreach_sink_pad(element, ask_neighbour, &(Search){self, settings});
    if (!has_context(self, settings))
      gst_element_post_message(element,
                               gst_message_new_need_context(GST_OBJECT(element), CONTEXT_TYPE));
    if (has_context(self, settings)) return;
  }
  g_autoptr(GstObject) primary = may_use_gpu ? cuda_context_primary(settings->device_id) : NULL;
  replace_target(self, target_copy(&(Target){.context = primary}));
  if (!primary) return;
  GST_INFO_OBJECT(element, "nobody has offered a CUDA context, so it shares the primary one");
  gst_element_post_message(
      element, gst_message_new_have_context(GST_OBJECT(element), cuda_context_to_share(primary)));
}

bool device_answer_context(Device *self, GstQuery *query) {
  g_auto(Target) target = device_copy_target(self);
  const char *type = NULL;
  if (!target.context || !gst_query_parse_context_type(query, &type) ||
      !g_str_equal(type, CONTEXT_TYPE))
    return false;
  g_autoptr(GstContext) shared = cuda_context_to_share(target.context);
  gst_query_set_context(query, shared);
  return true;
}

bool device_open(Device *self, const Settings *settings, Error *error) {
  device_find_context(self, settings);
  g_auto(Target) target = device_copy_target(self);
  const int index = MAX(settings->device_id, 0);
  if (!succeeded(target.context ? cuda_context_device(target.context, &target.device)
                                : tfcap_device_open(settings->backend, index, &target.device),
                 error))
    return false;
  if (settings->backend == TFCAP_BACKEND_AUTO &&
      tfcap_device_backend(target.device) == TFCAP_BACKEND_CPU)
    GST_ELEMENT_WARNING(self->element, RESOURCE, NOT_FOUND,
                        ("Running on the CPU, which is far slower, because %s", tfcap_last_error()),
                        ("Set backend=cpu to silence this, or backend=cuda to make it an error."));
  target.registers = settings->registers_memory;
  replace_target(self, target_copy(&target));
  return true;
}

bool device_may_use_cuda(Device *self, const Settings *settings) {
  LOCKED(&self->lock);
  return self->target.device ? self->target.context != NULL
                             : settings->backend != TFCAP_BACKEND_CPU;
}

bool device_follow_buffer(Device *self, const Settings *settings, GstBuffer *buffer) {
  g_auto(Target) target = {NULL, cuda_context_of_buffer(buffer, settings->device_id),
                           settings->registers_memory};
  if (!target.context || cuda_context_device(target.context, &target.device) != TFCAP_OK)
    return false;
  GST_INFO_OBJECT(self->element, "moving to the buffer's CUDA context %" GST_PTR_FORMAT,
                  (void *)target.context);
  replace_target(self, target_copy(&target));
  return true;
}
