#include "flight.h"

#include "frame_run.h"
#include "log.h"
#include "monitor.h"

#include <string.h>

#define GST_CAT_DEFAULT log_element

/* A frame is quick if it is pushed within QUICK_US microseconds, and within a quarter of its
 * duration. After QUICK_FRAMES_TO_KEEP of those in a row, the streaming thread finishes frames
 * itself. */
enum { QUICK_US = 1000, QUICK_FRAMES_TO_KEEP = 8 };

/* A thread that has slept takes tens of microseconds longer over a frame, so a few live streams
 * poll instead. Many polling streams would use up a whole core. */
enum { MOST_SPINNING_STREAMS = 4 };
static int live_streams; /* Atomic. */

typedef struct {
  Frame frame;
  /* The frame counts as quick if it is pushed by this time. 0 unless it is live and alone in
       * flight. */
  gint64 quick_until;
} Entry;

typedef struct {
  GstEvent *event;
  guint64 after; /* The event is pushed after this many frames. */
} Deferred;

struct Flight {
  GstElement *element;
  GRecMutex *stream_lock;
  GstPad *task_pad;
  Outputs *outputs;
  Entry entries[TFCAP_MAX_FRAMES_IN_FLIGHT];
  bool has_warned; /* About lost regions. Only the thread that finishes frames uses this. */

  Monitor monitor;                       /* Guards what follows. */
  bool brief_for_frames, brief_for_room; /* For monitor_wait. */
  guint64 added, received, finished;     /* A frame is finished once it is pushed or dropped. */
  guint64 flushed;                       /* The frames before this one are dropped. */
  guint flushes;
  bool active, has_task, flushing, failed;
  gboolean live;      /* Also atomic, because each camera of a mixer reads it for each buffer. */
  bool kept;          /* The streaming thread is finishing the only frame itself. */
  GThread *finisher;  /* The thread that is finishing a frame, or NULL. */
  guint waiters;      /* The threads that have let go of the stream lock. */
  guint drainers;     /* The waiters that wait for all frames. No frame is added meanwhile. */
  guint quick_frames; /* How many frames in a row have been quick. */
  GQueue deferred;
  GstFlowReturn flow; /* Downstream's latest refusal, until upstream has been told. */
  bool told_upstream;
};

Flight *flight_new(GstElement *element, GRecMutex *stream_lock, GstPad *task_pad,
                   Outputs *outputs) {
  Flight *self = g_new(Flight, 1);
  *self = (Flight){element, stream_lock, gst_object_ref(task_pad), outputs};
  monitor_init(&self->monitor);
  return self;
}

void flight_free(Flight *self) {
  for (size_t i = 0; i < G_N_ELEMENTS(self->entries); i++)
    frame_free_storage(&self->entries[i].frame);
  gst_object_unref(self->task_pad);
  monitor_clear(&self->monitor);
  g_free(self);
}

GstFlowReturn flight_fail(Flight *self, const Error *error) {
  g_mutex_lock(&self->monitor.lock);
  const bool first = !self->failed;
  self->failed = true;
  monitor_announce(&self->monitor);
  g_mutex_unlock(&self->monitor.lock);
  if (first) error_post(error, self->element, GST_MESSAGE_ERROR, "");
  return GST_FLOW_EOS;
}

/* The task need not wake for a frame that the streaming thread finishes itself. */
static void announce(Flight *self) {
  if (!self->kept || self->waiters) monitor_announce(&self->monitor);
}

/* An element downstream may rely on the regions to hide something, such as faces. */
static void warn_of_lost_regions(Flight *self) {
  if (!self->has_warned)
    GST_ELEMENT_WARNING(self->element, STREAM, FAILED,
                        ("Regions are dropped, because no matrix tells where the graph moves them"),
                        (NULL));
  self->has_warned = true;
}

/* A buffer on its way out, which no longer needs its frame. */
typedef struct {
  OutputPort *port;
  GstBuffer *buffer;
  double to_input[9];
} Push;

static guint take_outputs(Frame *frame, Push *pushes) {
  guint count = 0;
  for (guint i = 0; i < frame->setup->num_outputs; i++) {
    FrameOutput *output = &frame->outputs[i];
    if (!output->buffer) continue;
    pushes[count] =
        (Push){output_port_ref(frame->setup->outputs[i].port), g_steal_pointer(&output->buffer)};
    memcpy(pushes[count++].to_input, output->to_input, sizeof output->to_input);
  }
  return count;
}

/* The inputs go back to their pools, and the slot is free, before a push that may block for long. */
static GstFlowReturn push_oldest(Flight *self, Frame *oldest, gint64 spin_until) {
  g_auto(Error) error = {0};
  Push pushes[MOST_OUTPUT_PADS];
  const bool done = frame_receive(oldest, self->element, spin_until, &error);
  if (!done) flight_fail(self, &error);
  if (oldest->lost_regions) warn_of_lost_regions(self);
  const guint count = done ? take_outputs(oldest, pushes) : 0;
  g_autoptr(GstMessage) message = g_steal_pointer(&oldest->message);
  const bool was_on_device = oldest->setup->filter;
  frame_clear(oldest);

  g_mutex_lock(&self->monitor.lock);
  const bool wanted = done && self->active && !self->flushing && self->received >= self->flushed;
  self->received++;
  announce(self);
  g_mutex_unlock(&self->monitor.lock);
  if (wanted && message) gst_element_post_message(self->element, g_steal_pointer(&message));
  GstFlowReturn flow = GST_FLOW_OK;
  for (Push *each = pushes; each < pushes + count; each++) {
    g_autoptr(OutputPort) port = each->port;
    g_autoptr(GstBuffer) buffer = each->buffer;
    if (!wanted) continue;
    const GstFlowReturn own =
        output_port_push(port, g_steal_pointer(&buffer), each->to_input, was_on_device);
    if (own != GST_FLOW_OK && flow >= GST_FLOW_EOS) flow = own;
  }
  return flow == GST_FLOW_OK ? flow : outputs_combine_flows(self->outputs, flow);
}

/* Called with the lock, which it lets go of for each push. */
static void push_deferred(Flight *self) {
  for (Deferred *next = NULL;
       (next = g_queue_peek_head(&self->deferred)) && next->after <= self->received;) {
    g_queue_pop_head(&self->deferred);
    g_mutex_unlock(&self->monitor.lock);
    outputs_push_event(self->outputs, next->event);
    g_free(next);
    g_mutex_lock(&self->monitor.lock);
  }
}

/* Called with the lock, which it lets go of meanwhile. */
static void finish_oldest(Flight *self, bool spins) {
  const guint64 number = self->received;
  Entry *oldest = &self->entries[number % G_N_ELEMENTS(self->entries)];
  const gint64 quick_until = oldest->quick_until;
  self->finisher = g_thread_self();
  g_mutex_unlock(&self->monitor.lock);
  const GstFlowReturn flow = push_oldest(self, &oldest->frame, spins ? quick_until : 0);
  g_mutex_lock(&self->monitor.lock);
  push_deferred(self);
  if (flow != GST_FLOW_OK && number >= self->flushed) self->flow = flow;
  self->quick_frames =
      g_get_monotonic_time() < quick_until ? MIN(self->quick_frames + 1, QUICK_FRAMES_TO_KEEP) : 0;
  self->finisher = NULL;
  self->finished++;
  announce(self);
  self->kept = false;
}

static void loop(void *data) {
  Flight *self = data;
  g_mutex_lock(&self->monitor.lock);
  while (self->active && (self->received == self->added || self->kept))
    monitor_wait(&self->monitor, &self->brief_for_frames);
  const bool active = self->active;
  if (active) finish_oldest(self, false);
  g_mutex_unlock(&self->monitor.lock);
  if (!active) gst_pad_pause_task(self->task_pad);
}

void flight_set_live(Flight *self, bool live) {
  LOCKED(&self->monitor.lock);
  g_atomic_int_add(&live_streams, (live && self->active) - self->live);
  g_atomic_int_set(&self->live, live && self->active);
}

bool flight_is_live(Flight *self) { return g_atomic_int_get(&self->live); }

bool flight_start(Flight *self, bool with_task) {
  g_mutex_lock(&self->monitor.lock);
  self->active = true;
  self->has_task = with_task;
  self->flushing = self->failed = self->told_upstream = self->has_warned = false;
  self->flow = GST_FLOW_OK;
  g_mutex_unlock(&self->monitor.lock);
  return !with_task || gst_pad_start_task(self->task_pad, loop, self, NULL);
}

bool flight_stop(Flight *self) {
  g_mutex_lock(&self->monitor.lock);
  self->active = false;
  monitor_announce(&self->monitor);
  /* Waiters have let go of the stream lock. Once they have it back, taking that lock again proves
   * that the streaming thread has left the element. */
  while (self->waiters) monitor_wait(&self->monitor, &(bool){false});
  g_mutex_unlock(&self->monitor.lock);
  flight_set_live(self, false);
  return gst_pad_stop_task(self->task_pad);
}

static void deferred_free(void *data) {
  g_autofree Deferred *self = data;
  gst_event_unref(self->event);
}

void flight_discard(Flight *self) {
  LOCKED(&self->monitor.lock);
  g_queue_clear_full(&self->deferred, deferred_free);
  while (self->received < self->added) finish_oldest(self, false);
}

void flight_flush(Flight *self) {
  LOCKED(&self->monitor.lock);
  self->flushing = true;
  self->flushes++;
  monitor_announce(&self->monitor);
}

static GstFlowReturn state_flow(const Flight *self) {
  return self->flushing || !self->active ? GST_FLOW_FLUSHING
         : self->failed                  ? GST_FLOW_EOS
                                         : GST_FLOW_OK;
}

GstFlowReturn flight_state(Flight *self) {
  LOCKED(&self->monitor.lock);
  return state_flow(self);
}

/* What a thread waits for: room for a frame, or with a `depth` of 0 the end of all frames. */
typedef struct {
  guint depth, flushes;
} Wait;

static bool is_over(const Flight *self, Wait wait) {
  if (!self->active || self->flushes != wait.flushes) return true;
  if (wait.depth == 0) return self->finished == self->added;
  return state_flow(self) != GST_FLOW_OK ||
         (self->added - self->received < wait.depth && !self->drainers);
}

/* Called with both locks. Returns false if a flush or a stop has ended the wait. */
static bool wait_for_task(Flight *self, guint depth, bool *brief) {
  const Wait wait = {depth, self->flushes};
  while (!is_over(self, wait)) {
    self->waiters++;
    if (self->stream_lock) g_rec_mutex_unlock(self->stream_lock);
    while (!is_over(self, wait)) monitor_wait(&self->monitor, brief);
    g_mutex_unlock(&self->monitor.lock);
    if (self->stream_lock) g_rec_mutex_lock(self->stream_lock);
    g_mutex_lock(&self->monitor.lock);
    if (--self->waiters == 0 && !self->active) monitor_announce(&self->monitor);
  }
  return self->active && self->flushes == wait.flushes;
}

GstFlowReturn flight_wait_for_room(Flight *self, guint depth) {
  LOCKED(&self->monitor.lock);
  return wait_for_task(self, MAX(depth, 1), &self->brief_for_room) ? state_flow(self)
                                                                   : GST_FLOW_FLUSHING;
}

Drain flight_drain(Flight *self) {
  LOCKED(&self->monitor.lock);
  if (self->finisher == g_thread_self()) return self->has_task ? DRAIN_IMPOSSIBLE : DRAIN_DONE;
  self->drainers++;
  const bool done = wait_for_task(self, 0, &(bool){false});
  self->drainers--;
  if (self->waiters) monitor_announce(&self->monitor);
  return done ? DRAIN_DONE : DRAIN_INTERRUPTED;
}

void flight_defer(Flight *self, GstEvent *event) {
  LOCKED(&self->monitor.lock);
  g_queue_push_tail(&self->deferred, g_memdup2(&(Deferred){event, self->added}, sizeof(Deferred)));
}

Frame *flight_next(Flight *self) {
  return &self->entries[self->added % G_N_ELEMENTS(self->entries)].frame;
}

GstFlowReturn flight_add(Flight *self) {
  Entry *added = &self->entries[self->added % G_N_ELEMENTS(self->entries)];
  const gint64 allowed = (gint64)MIN(added->frame.timing.duration / 4 / GST_USECOND, QUICK_US);
  LOCKED(&self->monitor.lock);
  const bool alone = self->finished == self->added++;
  added->quick_until = alone && self->live ? g_get_monotonic_time() + allowed : 0;
  self->kept = !self->has_task || (alone && !added->frame.setup->filter) ||
               (added->quick_until && self->quick_frames == QUICK_FRAMES_TO_KEEP);
  announce(self);
  if (self->kept) finish_oldest(self, g_atomic_int_get(&live_streams) <= MOST_SPINNING_STREAMS);

  const GstFlowReturn flow = self->flow == GST_FLOW_OK ? state_flow(self) : self->flow;
  self->flow = GST_FLOW_OK;
  self->told_upstream = self->told_upstream || flow != GST_FLOW_OK;
  return flow;
}

void flight_resume(Flight *self) {
  LOCKED(&self->monitor.lock);
  self->flushing = self->told_upstream = false;
  self->flushed = self->added;
  self->flow = GST_FLOW_OK;
  g_queue_clear_full(&self->deferred, deferred_free);
}

void flight_forget_eos(Flight *self) {
  LOCKED(&self->monitor.lock);
  if (self->flow == GST_FLOW_EOS) self->flow = GST_FLOW_OK;
}

void flight_report_last_flow(Flight *self) {
  g_mutex_lock(&self->monitor.lock);
  const GstFlowReturn flow = self->told_upstream ? GST_FLOW_OK : self->flow;
  self->flow = GST_FLOW_OK;
  g_mutex_unlock(&self->monitor.lock);
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR(self->element, flow);
}
