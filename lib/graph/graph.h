/* The inside of tfcap_graph and tfcap_task. */
#pragma once

#include "graph/callbacks.h"
#include "schedule/schedule.h"

/* An event that one graph records and others wait for; counted with g_atomic_rc_box. */
typedef struct {
  tfcap_device *device;
  device_event *event;
} task_signal;

typedef enum { SIDE_BEFORE, SIDE_AFTER } edge_side;

/* A graph's use of another as a body. It lasts until the launches that ran the body have finished. */
typedef struct {
  tfcap_graph *holder, *body;
} hold;

typedef struct native native;
typedef struct compiled_body compiled_body;

struct tfcap_task {
  tfcap_graph *graph;
  uint32_t index;
  char *name;
  uint32_t newest_edge[2], degree[2]; /* By side. */
  task_signal *signal;
  GSList *awaited; /* Of task_signal. */

  tfcap_kind kind;
  bool changed; /* It is on the graph's list of changes. */
  bool is_off;
  node_params node; /* NODE_EMPTY when there is nothing to do. A kernel's `args` is `args` here. */
  tfcap_function *merged; /* Of a ranged task: the kernel that runs many of its kind. Else NULL. */
  bool can_be_linked;     /* Its kernel may be at either end of a programmatic edge. */
  bool stays_alone;       /* It has left a merged launch once, and so is not merged again. */
  hold *bodies[2];
  const int *flag; /* Of an `if` or a `while`. */
  void *scratch;
  size_t scratch_bytes;
  tfcap_stream_fn on;
  void *on_data;
  tfcap_module *module;
  compiled_body *compiled; /* Of a body that was given as text. */
  char *args;
  size_t args_capacity;
  owned latest_owned; /* Most work has at most one, so that is kept here. */
  GSList *owned;
};

struct tfcap_graph {
  int refs;                            /* The caller's, and one for each hold. */
  void (*destroy)(tfcap_graph *graph); /* The last reference calls it. */
  bool is_inner;       /* It is the kernels of one task, and the caller has never seen it. */
  GHashTable *holders; /* How many holds each graph has on it. */
  tfcap_device *device;
  GPtrArray *tasks;
  GArray *edges;
  GArray *older_edges;  /* By edge: two indices, the next edge on each side. */
  GHashTable *edge_set; /* The oldest edges; filled only when a list is too long to search. */
  GHashTable *compiled_bodies; /* Of its tasks, by their key. */
  tfcap_optimizer optimizer;
  unsigned streams;
  tfcap_counters counters;

  /* What is launched. `origin` is what `exec` was instantiated from, and may be `current`. */
  native *current, *origin;
  device_exec *exec;
  bool *disabled; /* By node of `exec`. */
  bool reshaped;  /* Tasks, edges or the optimizer changed since `current` was built. */
  GPtrArray *changes;
  GHashTable
      *nested_changes;     /* The changed tasks of the graphs in it. Stale once it is reshaped. */
  GPtrArray *lane_streams; /* For capture; made when first needed. */
  fragment scratch;
  GPtrArray *spare_patches;
  tfcap_module *lent_module; /* What a graph from tfcap_capture needs besides the tasks. */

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

/* The task as messages and pictures call it. */
char *task_label(const tfcap_task *task);

/* Drops the task's work and puts it on the list of changes. */
void task_replace_work(tfcap_task *task, tfcap_kind kind);
/* Releases what tfcap_own has tied to it. */
void task_release_owned(tfcap_task *task);
void task_release_scratch(tfcap_task *task);
/* Fails as tfcap_kernel would. */
tfcap_status check_launch(const tfcap_device *device, const tfcap_launch *launch, node_params *out);
/* As tfcap_ranged_kernel, or without `merged` tfcap_kernel, but leaves naming the task in an error to
 * the caller. */
tfcap_status task_set_kernel(tfcap_task *task, const tfcap_launch *launch, tfcap_function *merged);
/* Reads argument `index` of a caller's array. */
tfcap_status read_arg(const tfcap_arg *args, size_t index, tfcap_arg *out);

/* Calls `release(data)` once the launches so far have finished. */
void graph_retire(tfcap_graph *graph, void *data, tfcap_release_fn release);
/* `stream` is the caller's. */
tfcap_status graph_launch(tfcap_graph *graph, device_exec *exec, tfcap_stream stream);
void graph_drop_executable(tfcap_graph *graph);
void graph_free_events(tfcap_graph *graph);
