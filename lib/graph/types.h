/* The structs behind tfcap_graph and tfcap_task, which all files of this folder share. */
#pragma once

#include "graph/fragment.h"
#include "schedule/types.h"

/* An event that one graph records and others wait for; counted with g_atomic_rc_box. */
typedef struct {
  tfcap_device *device;
  device_event *event;
} task_signal;

typedef enum { SIDE_BEFORE, SIDE_AFTER } edge_side;

/* A graph's use of another as a body. It lasts until the launches that ran the body have
 * finished. */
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
  bool changed; /* The task is in its graph's `changes`. */
  bool is_off;
  /* Its kind is NODE_EMPTY when there is nothing to do. A kernel's `args` points to `args`
   * below. */
  node_params node;
  /* For a ranged task, the kernel that runs many tasks with its body in one launch. Otherwise
   * NULL. */
  tfcap_function *merged;
  bool can_be_linked; /* Its kernel may be at either end of a programmatic edge. */
  /* An update did not fit its merged launch or its programmatic edge, so it gets neither again. */
  bool stays_alone;
  hold *bodies[2];
  const int *flag; /* The flag that an `if` or a `while` tests. */
  void *scratch;
  size_t scratch_bytes;
  tfcap_stream_fn on;
  void *on_data;
  tfcap_module *module;
  compiled_body *compiled; /* NULL unless the body was given as text. */
  char *args;
  size_t args_capacity;
  /* What tfcap_own has tied to the task. Most tasks own one thing at most, so the latest is kept
   * outside the list. */
  owned latest_owned;
  GSList *owned;
};

struct tfcap_graph {
  int refs;                            /* One for the caller, and one for each hold. */
  void (*destroy)(tfcap_graph *graph); /* Called when the last reference is dropped. */
  /* The graph holds the passes of one task, such as a sort, and is hidden from the caller. */
  bool is_inner;
  GHashTable *holders; /* Maps each graph that holds this one to its number of holds. */
  tfcap_device *device;
  GPtrArray *tasks;
  GArray *edges;
  GArray *older_edges; /* By edge: the index of the next older edge in each of its two lists. */
  /* A set of the edges, which is brought up to date only when a list is too long to search. */
  GHashTable *edge_set;
  GHashTable *compiled_bodies; /* The compiled bodies of its tasks, by their key. */
  tfcap_optimizer optimizer;
  unsigned streams;
  tfcap_counters counters;

  /* What is launched. `origin` is what `exec` was instantiated from, and may be `current`. */
  native *current, *origin;
  device_exec *exec;
  bool *disabled; /* By node of `exec`. */
  bool reshaped;  /* Tasks, edges or the optimizer changed since `current` was built. */
  GPtrArray *changes;
  /* The changed tasks of the graphs that are nested in this one. It is stale while `reshaped` is
   * set. */
  GHashTable *nested_changes;
  GPtrArray *lane_streams; /* For capture; made when first needed. */
  fragment scratch;
  GPtrArray *spare_patches;
  /* Keeps the condition kernel alive for the graphs that tfcap_capture has given out. */
  tfcap_module *lent_module;

  unsigned flags;
  tfcap_stream stream;
  device_event *started, *finished;
  GPtrArray *awaited; /* Events. The next launch waits for the first `num_awaited` of them. */
  guint num_awaited;
  bool in_flight;
  /* Arrays of `owned`, which are released when the launches that may use them have finished.
   * `retiring` is the older batch, and only waits for `retiring_done`. */
  GArray *retired, *retiring;
  device_event *retiring_done;
};
