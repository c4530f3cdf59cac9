/* The inside of tfcap_graph and tfcap_task. */
#pragma once

#include "device/device.h"
#include "schedule/schedule.h"

/* An event that one graph records and others wait for; counted with g_atomic_rc_box. */
typedef struct {
  tfcap_device *device;
  device_event *event;
} task_signal;

typedef enum { SIDE_BEFORE, SIDE_AFTER } side;

struct tfcap_task {
  tfcap_graph *graph;
  uint32_t index;
  char *name;
  uint32_t newest_edge[2], degree[2]; /* By side. */
  task_signal *signal;
  GSList *awaited; /* Of task_signal. */

  tfcap_kind kind;
  bool changed;     /* It is on the graph's list of changes. */
  node_params node; /* NODE_EMPTY when there is nothing to do. A kernel's `args` is `args` here. */
  tfcap_stream_fn on;
  void *on_data;
  tfcap_module *module;
  char *ranged_text; /* What `module` was compiled from, for a body given as text. */
  char *args;
  size_t args_capacity;
  owned latest_owned; /* Most work has at most one, so that is kept here. */
  GSList *owned;
};

/* The nodes that one callback made, in an order that depends only on their shape. */
typedef struct {
  GPtrArray *nodes;
  guint num_ends; /* The first nodes are those that nothing in the fragment waits for. */
  /* For each node its kind and attributes, the places of its dependencies in `nodes`, and NO_INDEX. */
  GArray *shape;
  bool patchable;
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

/* Where one task is in a native graph. */
typedef struct {
  uint32_t first_node, lane;
  node_kind kind;       /* NODE_OTHER for a callback's fragment. */
  device_node *end;     /* What its successors wait for. */
  tfcap_module *module; /* Of the kernel that its node holds. */
  GBytes *shape;        /* Of its fragment, if that can be patched. */
  guint num_ends;
  bool behind;  /* Its latest update is in the executable alone. */
  patch *patch; /* The latest recapture, which may own what the nodes use. */
} placement;

/* The tasks as one graph of the device's. */
typedef struct {
  tfcap_device *device;
  device_graph *graph;
  GPtrArray *nodes;
  GArray *node_tasks; /* By node: the index of its task. */
  GBytes *topology;   /* The schedule that it was built from. */
  uint32_t num_tasks;
  placement placed[]; /* By task. */
} native;

struct tfcap_graph {
  tfcap_device *device;
  GPtrArray *tasks;
  GArray *edges;
  GArray *older_edges;  /* By edge: two indices, the next edge on each side. */
  GHashTable *edge_set; /* The oldest edges; filled only when a list is too long to search. */
  tfcap_optimizer optimizer;
  unsigned streams;
  tfcap_counters counters;

  /* What is launched. `origin` is what `exec` was instantiated from, and may be `current`. */
  native *current, *origin;
  device_exec *exec;
  bool *disabled; /* By node of `exec`. */
  bool reshaped;  /* Tasks, edges or the optimizer changed since `current` was built. */
  GPtrArray *changes;
  GPtrArray *lane_streams; /* For capture; made when first needed. */
  fragment scratch;
  GPtrArray *spare_patches;

  unsigned flags;
  tfcap_stream stream;
  device_event *started, *finished;
  GPtrArray *awaited; /* Events, of which the next launch waits for the first `num_awaited`. */
  guint num_awaited;
  bool in_flight;
  /* Of `owned`: what launches may still use. `retiring` goes when `retiring_done` is reached. */
  GArray *retired, *retiring;
  device_event *retiring_done;
};

/* Puts "task 'NAME': " before the last error, unless `status` is TFCAP_OK. */
tfcap_status task_blame(const tfcap_task *task, tfcap_status status);
#define TASK_FAIL(task, status, ...) ((void)task_blame(task, FAIL(status, __VA_ARGS__)), (status))

/* Drops the task's work and puts it on the list of changes. */
void task_replace_work(tfcap_task *task, tfcap_kind kind);
/* As tfcap_kernel, but leaves naming the task in an error to the caller. */
tfcap_status task_set_kernel(tfcap_task *task, const tfcap_launch *launch);
/* Reads argument `index` of a caller's array. */
tfcap_status read_arg(const tfcap_arg *args, size_t index, tfcap_arg *out);

/* Calls `release(data)` once the launches so far have finished. */
void graph_retire(tfcap_graph *graph, void *data, tfcap_release_fn release);
void graph_drop_executable(tfcap_graph *graph);
void graph_free_events(tfcap_graph *graph);

tfcap_status native_build(tfcap_graph *graph, native **out);
void native_free(void *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(native, native_free)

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
