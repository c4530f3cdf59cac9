/* The frames in flight. The streaming thread adds them, and a task pushes the outputs of each as
 * soon as it is done, so that none waits for the next input. The streaming thread finishes a frame
 * itself if there is no task, if the frame needs no device, or if live frames come one at a time
 * and are soon done.
 *
 * A probe downstream may send the sink pad an event from the task, which takes that pad's stream
 * lock. So whoever waits for the task lets go of that lock meanwhile, and what it guards may have
 * changed when the call returns. */
#pragma once

#include "frame.h"
#include "outputs.h"

typedef struct Flight Flight;

/* The frames are pushed by the task of `task_pad`. `stream_lock` is NULL where events do not take
 * the streaming thread's lock. */
Flight *flight_new(GstElement *element, GRecMutex *stream_lock, GstPad *task_pad, Outputs *outputs);
void flight_free(Flight *self);

/* Any thread may call these. */

bool flight_start(Flight *self, bool with_task);
/* Ends the task, and wakes whoever waits for it. */
bool flight_stop(Flight *self);
void flight_set_live(Flight *self, bool live);
bool flight_is_live(Flight *self);
/* Frames are dropped instead of pushed, until flight_resume. */
void flight_flush(Flight *self);
/* Posts the element's one error. No frame is taken after it, until the element is restarted.
 * Returns EOS for upstream, which would answer a flow error by posting a second, vaguer error. */
GstFlowReturn flight_fail(Flight *self, const Error *error);

/* The rest is for the holder of the stream lock. */

/* Returns GST_FLOW_OK, unless a flush, a stop or an error makes the element refuse frames. */
GstFlowReturn flight_state(Flight *self);
/* Waits until fewer than `depth` frames are on the device. */
GstFlowReturn flight_wait_for_room(Flight *self, guint depth);
/* Returns the storage for the next frame. The caller either launches and adds that frame, or clears
 * it. */
Frame *flight_next(Flight *self);
/* Hands that frame to the task, or finishes it. Returns what downstream has answered meanwhile. */
GstFlowReturn flight_add(Flight *self);

typedef enum {
  DRAIN_DONE,        /* Every frame is pushed or dropped. */
  DRAIN_INTERRUPTED, /* A flush or a stop came first. */
  DRAIN_IMPOSSIBLE,  /* The caller is itself in the middle of pushing a frame. */
} Drain;
Drain flight_drain(Flight *self);
/* Call this after DRAIN_IMPOSSIBLE. It takes the event, and pushes it from all pads behind the
 * frames that are in flight. */
void flight_defer(Flight *self, GstEvent *event);

/* Drops the frames that a stop has left. */
void flight_discard(Flight *self);
void flight_resume(Flight *self);
/* Forgets an EOS that downstream has returned, because that was about the segment before. */
void flight_forget_eos(Flight *self);
/* Posts an error if downstream has refused the last frames, because no later buffer can carry that
 * answer upstream. */
void flight_report_last_flow(Flight *self);
