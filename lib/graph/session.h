/* Captures stream callbacks into a graph of the device. */
#pragma once

#include "graph/types.h"

/* A stream capture, which begins when its first callback is captured. It adds nodes to the graph
 * `*into`, and makes that graph if it is NULL. */
typedef struct {
  tfcap_graph *graph;
  device_graph **into;
  tfcap_stream origin;
  GHashTable *joined; /* The streams besides `origin` that have joined the capture. */
  device_event *link;
} session;

/* Runs the task's callback behind `deps`, and describes its nodes in the graph's `scratch`. In an
 * empty graph, `deps` may be NULL. */
tfcap_status session_capture(session *self, tfcap_task *task, uint32_t lane, const GPtrArray *deps);
/* Ends the capture, if it has begun, and returns `so_far` if that is an error, or else the status
 * of the end. TFCAP_AGAIN means that the capture was broken and is worth another try. It also
 * replaces a TFCAP_ERROR_DEVICE, which the broken capture may have caused. */
tfcap_status session_end(session *self, tfcap_status so_far);

/* Another thread's synchronization breaks a capture just as the callback's own does, so a broken
 * one is tried this many times before the callback gets the blame. */
enum { CAPTURE_TRIES = 4 };
