/* Capturing stream callbacks, and keeping track of the nodes that they make. */
#pragma once

#include "device/device.h"

/* The nodes that one callback made, in an order that depends only on their shape. */
typedef struct {
  GPtrArray *nodes;
  guint num_ends; /* The first nodes are those that nothing in the fragment waits for. */
  /* For each node its kind and attributes, the places of its dependencies in `nodes`, and NO_INDEX. */
  GArray *shape;
  bool patchable;
  bool needs_host; /* It has a host function or an event, which a conditional node cannot hold. */
  /* For finding them. */
  const GPtrArray *older;
  GPtrArray *deps;
  GHashTable *places; /* Of the first `indexed` nodes; filled only when there are many. */
  guint indexed;
} fragment;

/* One task, captured by itself. */
typedef struct {
  tfcap_graph *owner;
  device_graph *graph; /* NULL until its first capture. */
  GPtrArray *nodes;    /* All of them, in a fragment's order. */
  unsigned uses;
} patch;

/* Gives an empty one. */
patch *patch_take(tfcap_graph *graph);
void patch_recycle(void *self);
void patch_free(void *self);

void fragment_init(fragment *self);
void fragment_clear(fragment *self);
/* Describes the nodes that end in `self->deps` and start behind `older`, if any. */
tfcap_status fragment_describe(fragment *self, tfcap_device *device, const GPtrArray *older);

/* A stream capture that begins with its first callback. It adds to `*into`, or makes it if NULL. */
typedef struct {
  tfcap_graph *graph;
  device_graph **into;
  tfcap_stream origin;
  GHashTable *joined; /* The other streams. */
  device_event *link;
} session;

/* Runs the task's callback behind `deps`, and describes its nodes in the graph's `scratch`. In an empty
 * graph, `deps` may be NULL. */
tfcap_status session_capture(session *self, tfcap_task *task, uint32_t lane, const GPtrArray *deps);
/* Gives `so_far`, unless that is TFCAP_OK and the end fails. TFCAP_AGAIN: the capture was broken. */
tfcap_status session_end(session *self, tfcap_status so_far);

/* Another thread's synchronization breaks a capture just as the callback's own does, so a broken
 * one is tried this many times before the callback gets the blame. */
enum { CAPTURE_TRIES = 4 };
