#include "flight.h"

#include "cuda_interop.h"

#define LOCKED(self) \
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(self)->monitor.lock)

/* A frame is quick if it is pushed within this many microseconds, and a quarter of its duration. */
enum { QUICK_US = 1000, QUICK_FRAMES_TO_KEEP = 8 };

/* A thread that has slept takes tens of microseconds longer over a frame, so a few live streams poll
 * instead. Many would add up to a core. */
enum { MOST_SPINNING_STREAMS = 4 };
static int live_streams; /* Atomic. */

void flight_init(Flight *self, GstPad *pad, Finisher finish) {
  self->finish = finish;
  self->pad = pad;
  monitor_init(&self->monitor);
}

void flight_clear(Flight *self) { monitor_clear(&self->monitor); }

GstFlowReturn flight_fail(Flight *self, const GError *error) {
  g_mutex_lock(&self->monitor.lock);
  bool first = !self->failed;
  self->failed = true;
  monitor_announce(&self->monitor);
  g_mutex_unlock(&self->monitor.lock);
  if (first)
    gst_element_message_full(GST_PAD_PARENT(self->pad), GST_MESSAGE_ERROR, error->domain,
                             error->code, g_strdup(error->message), NULL, __FILE__, GST_FUNCTION,
                             __LINE__);
  return GST_FLOW_EOS;
}

/* Nobody waits for a frame that is kept. */
static void announce(Flight *self) {
  if (!self->kept) monitor_announce(&self->monitor);
}

static tfcap_status receive(const Frame *frame, bool spins) {
  tfcap_status status = TFCAP_AGAIN;
  while (spins && status == TFCAP_AGAIN && g_get_monotonic_time() < frame->quick_until)
    status = tfcap_filter_receive(frame->filter, false, NULL);
  return status == TFCAP_AGAIN ? tfcap_filter_receive(frame->filter, true, NULL) : status;
}

/* The input goes back to its pool before the output is pushed, which may block for long. */
static GstBuffer *receive_oldest(Flight *self, Frame *frame, bool spins) {
  g_autoptr(GError) error = NULL;
  tfcap_status status = receive(frame, spins);
  if (status != TFCAP_OK && !set_library_error(&error, status)) flight_fail(self, error);
  if (frame->out_map.on_device) cuda_buffer_mark_done(frame->out);
  mapping_close(&frame->in_map);
  mapping_close(&frame->out_map);
  g_autoptr(GstMessage) message =
      status == TFCAP_OK ? self->finish(GST_PAD_PARENT(self->pad), frame) : NULL;
  gst_clear_buffer(&frame->in);
  GstBuffer *out = g_steal_pointer(&frame->out);

  g_mutex_lock(&self->monitor.lock);
  bool wanted = status == TFCAP_OK && self->active && !self->flushing;
  if (wanted && GST_BUFFER_PTS_IS_VALID(out))
    self->position = out->pts + (GST_BUFFER_DURATION_IS_VALID(out) ? out->duration : 0);
  self->received++;
  announce(self);
  g_mutex_unlock(&self->monitor.lock);
  if (!wanted) gst_clear_buffer(&out);
  if (wanted && message)
    gst_element_post_message(GST_PAD_PARENT(self->pad), g_steal_pointer(&message));
  return out;
}

static void finish_oldest(Flight *self, bool spins) {
  Frame *frame = &self->frames[self->received % G_N_ELEMENTS(self->frames)];
  gint64 quick_until = frame->quick_until;
  GstBuffer *out = receive_oldest(self, frame, spins);
  GstFlowReturn flow = out ? gst_pad_push(self->pad, out) : GST_FLOW_OK;
  LOCKED(self);
  if (flow != GST_FLOW_OK) self->flow = flow;
  self->quick_frames =
      g_get_monotonic_time() < quick_until ? MIN(self->quick_frames + 1, QUICK_FRAMES_TO_KEEP) : 0;
  self->finished++;
  announce(self);
  self->kept = false;
}

static void loop(void *data) {
  Flight *self = data;
  g_mutex_lock(&self->monitor.lock);
  while (self->active && (self->received == self->added || self->kept))
    monitor_wait(&self->monitor, &self->brief_for_frames);
  bool active = self->active;
  g_mutex_unlock(&self->monitor.lock);
  if (active)
    finish_oldest(self, false);
  else
    gst_pad_pause_task(self->pad);
}

void flight_set_live(Flight *self, bool live) {
  LOCKED(self);
  g_atomic_int_add(&live_streams, (live && self->active) - self->live);
  self->live = live && self->active;
}

bool flight_set_active(Flight *self, bool active) {
  g_mutex_lock(&self->monitor.lock);
  self->active = active;
  self->flushing = self->failed = false;
  if (active) {
    self->flow = GST_FLOW_OK;
    self->position = GST_CLOCK_TIME_NONE;
  }
  monitor_announce(&self->monitor);
  g_mutex_unlock(&self->monitor.lock);
  flight_set_live(self, false);
  return active ? gst_pad_start_task(self->pad, loop, self, NULL) : gst_pad_stop_task(self->pad);
}

void flight_discard(Flight *self) {
  while (self->received < self->added) finish_oldest(self, false);
}

void flight_flush(Flight *self) {
  LOCKED(self);
  self->flushing = true;
  monitor_announce(&self->monitor);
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
    monitor_wait(&self->monitor, &self->brief_for_room);
  *out = &self->frames[self->added % G_N_ELEMENTS(self->frames)];
  return state_flow(self);
}

void flight_add(Flight *self, GstBuffer *out) {
  gint64 allowed = (gint64)MIN(GST_BUFFER_DURATION(out) / 4 / GST_USECOND, QUICK_US);
  g_mutex_lock(&self->monitor.lock);
  bool alone = self->live && self->finished == self->added;
  Frame *frame = &self->frames[self->added++ % G_N_ELEMENTS(self->frames)];
  frame->out = out;
  frame->quick_until = alone ? g_get_monotonic_time() + allowed : 0;
  bool kept = self->kept = alone && self->quick_frames == QUICK_FRAMES_TO_KEEP;
  announce(self);
  g_mutex_unlock(&self->monitor.lock);
  if (kept) finish_oldest(self, g_atomic_int_get(&live_streams) <= MOST_SPINNING_STREAMS);
}

bool flight_drain(Flight *self) {
  LOCKED(self);
  while (self->active && self->finished < self->added) monitor_wait(&self->monitor, &(bool){false});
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
