#include "flight.h"

#include "cuda_interop.h"

#define LOCKED(self) \
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(self)->lock)

void flight_init(Flight *self, GstPad *pad, Finisher finish) {
  self->finish = finish;
  self->pad = pad;
  g_mutex_init(&self->lock);
  g_cond_init(&self->changed);
}

void flight_clear(Flight *self) {
  g_mutex_clear(&self->lock);
  g_cond_clear(&self->changed);
}

GstFlowReturn flight_fail(Flight *self, const GError *error) {
  g_mutex_lock(&self->lock);
  bool first = !self->failed;
  self->failed = true;
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->lock);
  if (first)
    gst_element_message_full(GST_PAD_PARENT(self->pad), GST_MESSAGE_ERROR, error->domain,
                             error->code, g_strdup(error->message), NULL, __FILE__, GST_FUNCTION,
                             __LINE__);
  return GST_FLOW_EOS;
}

/* The input goes back to its pool before the output is pushed, which may block for long. */
static GstBuffer *receive_oldest(Flight *self) {
  Frame *frame = &self->frames[self->received % G_N_ELEMENTS(self->frames)];
  g_autoptr(GError) error = NULL;
  tfcap_status status = tfcap_filter_receive(frame->filter, true, NULL);
  if (status != TFCAP_OK && !set_library_error(&error, status)) flight_fail(self, error);
  if (frame->out_map.on_device) cuda_buffer_mark_done(frame->out);
  mapping_close(&frame->in_map);
  mapping_close(&frame->out_map);
  g_autoptr(GstMessage) message =
      status == TFCAP_OK ? self->finish(GST_PAD_PARENT(self->pad), frame) : NULL;
  gst_clear_buffer(&frame->in);
  GstBuffer *out = g_steal_pointer(&frame->out);

  g_mutex_lock(&self->lock);
  bool wanted = status == TFCAP_OK && self->active && !self->flushing;
  if (wanted && GST_BUFFER_PTS_IS_VALID(out))
    self->position = out->pts + (GST_BUFFER_DURATION_IS_VALID(out) ? out->duration : 0);
  self->received++;
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->lock);
  if (!wanted) gst_clear_buffer(&out);
  if (wanted && message)
    gst_element_post_message(GST_PAD_PARENT(self->pad), g_steal_pointer(&message));
  return out;
}

static void finish_oldest(Flight *self) {
  GstBuffer *out = receive_oldest(self);
  GstFlowReturn flow = out ? gst_pad_push(self->pad, out) : GST_FLOW_OK;
  LOCKED(self);
  if (flow != GST_FLOW_OK) self->flow = flow;
  self->finished++;
  g_cond_broadcast(&self->changed);
}

static void loop(void *data) {
  Flight *self = data;
  g_mutex_lock(&self->lock);
  while (self->active && self->received == self->added) g_cond_wait(&self->changed, &self->lock);
  bool active = self->active;
  g_mutex_unlock(&self->lock);
  if (active)
    finish_oldest(self);
  else
    gst_pad_pause_task(self->pad);
}

bool flight_set_active(Flight *self, bool active) {
  g_mutex_lock(&self->lock);
  self->active = active;
  self->flushing = self->failed = false;
  if (active) {
    self->flow = GST_FLOW_OK;
    self->position = GST_CLOCK_TIME_NONE;
  }
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->lock);
  return active ? gst_pad_start_task(self->pad, loop, self, NULL) : gst_pad_stop_task(self->pad);
}

void flight_discard(Flight *self) {
  while (self->received < self->added) finish_oldest(self);
}

void flight_flush(Flight *self) {
  LOCKED(self);
  self->flushing = true;
  g_cond_broadcast(&self->changed);
}

static GstFlowReturn state_flow(const Flight *self) {
  return self->flushing || !self->active ? GST_FLOW_FLUSHING
         : self->failed                  ? GST_FLOW_EOS
                                         : GST_FLOW_OK;
}

GstFlowReturn flight_state(Flight *self) {
  LOCKED(self);
  return state_flow(self);
}

GstFlowReturn flight_reserve(Flight *self, guint depth, Frame **out) {
  LOCKED(self);
  while (state_flow(self) == GST_FLOW_OK && self->added - self->received >= depth)
    g_cond_wait(&self->changed, &self->lock);
  *out = &self->frames[self->added % G_N_ELEMENTS(self->frames)];
  return state_flow(self);
}

void flight_add(Flight *self, GstBuffer *out) {
  LOCKED(self);
  self->frames[self->added++ % G_N_ELEMENTS(self->frames)].out = out;
  g_cond_broadcast(&self->changed);
}

bool flight_drain(Flight *self) {
  LOCKED(self);
  while (self->active && self->finished < self->added) g_cond_wait(&self->changed, &self->lock);
  return self->finished == self->added;
}

void flight_resume(Flight *self) {
  LOCKED(self);
  self->flushing = false;
  self->flow = GST_FLOW_OK;
  self->position = GST_CLOCK_TIME_NONE;
}

void flight_forget_eos(Flight *self) {
  LOCKED(self);
  if (self->flow == GST_FLOW_EOS) self->flow = GST_FLOW_OK;
}

GstFlowReturn flight_take_flow(Flight *self) {
  LOCKED(self);
  GstFlowReturn flow = self->flow;
  self->flow = GST_FLOW_OK;
  return flow == GST_FLOW_OK ? state_flow(self) : flow;
}

GstClockTime flight_position(Flight *self) {
  LOCKED(self);
  return self->position;
}
