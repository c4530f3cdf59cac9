/* The frames in flight. The streaming thread adds them, and the source pad's task pushes each as
 * soon as it is done, so that none waits for the next input. Live frames that come one by one and are
 * soon done stay on the streaming thread, which saves them the wake of another. */
#pragma once

#include "error.h"
#include "mapping.h"
#include "monitor.h"

typedef struct {
  tfcap_filter *filter; /* That it was submitted to. */
  GstBuffer *in, *out;  /* `in` is NULL if the input itself goes out. */
  Mapping in_map, out_map;
  tfcap_media made;     /* What `out` holds. */
  void *device_pointer; /* Of `out`, if that is on the device. */
  GstClockTime stream_time, running_time;
  gint64
      quick_until; /* If it is pushed by then, it has not held its thread up. 0 unless it is alone. */
  bool follows_drop;
} Frame;

/* Completes a frame's `out`, which is no longer mapped. May give a message to post before it. */
typedef GstMessage *(*Finisher)(GstElement *element, Frame *frame);

typedef struct {
  GstPad *pad;
  Finisher finish;
  Monitor monitor;
  bool brief_for_frames, brief_for_room; /* For monitor_wait. */
  Frame frames[TFCAP_MAX_FRAMES_IN_FLIGHT];
  guint64 added, received, finished; /* A frame is finished once it is pushed or dropped. */
  bool active, flushing, failed;
  bool live;
  bool kept;          /* The streaming thread is finishing the one frame. */
  guint quick_frames; /* In a row. */
  GstFlowReturn flow; /* Downstream's latest refusal, until upstream has been told. */
  GstClockTime position;
} Flight;

void flight_init(Flight *self, GstPad *pad, Finisher finish);
void flight_clear(Flight *self);

/* Starts or stops the task. */
bool flight_set_active(Flight *self, bool active);
/* Drops what a stopped task has left. */
void flight_discard(Flight *self);

/* From any thread. */
void flight_set_live(Flight *self, bool live);

/* From any thread. Frames are dropped instead of pushed, until flight_resume. */
void flight_flush(Flight *self);

/* Posts the element's one error. No frame is taken after it, until the element is restarted. Returns
 * what to tell upstream: EOS, because to an error its answer would be a second, vaguer one. */
GstFlowReturn flight_fail(Flight *self, const GError *error);

/* The rest is for the streaming thread. */

/* GST_FLOW_OK, unless frames are being refused. */
GstFlowReturn flight_state(Flight *self);
/* Waits until fewer than `depth` frames are on the device, and gives the next one to fill in. */
GstFlowReturn flight_reserve(Flight *self, guint depth, Frame **out);
/* Hands that frame to the task, or finishes it, with `out` as its output. */
void flight_add(Flight *self, GstBuffer *out);
/* Waits until every frame is finished. False if the task was stopped first. */
bool flight_drain(Flight *self);
void flight_resume(Flight *self);
/* The end that downstream saw was that of the segment before. */
void flight_forget_eos(Flight *self);
/* What downstream has answered since the last call. */
GstFlowReturn flight_take_flow(Flight *self);

/* The end of the latest frame that was pushed. */
GstClockTime flight_position(Flight *self);
