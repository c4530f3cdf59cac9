/* A native graph is the device's own graph that is built from the tasks, with a record of where
 * each task is in it. */
#pragma once

#include "graph/items.h"
#include "graph/patch.h"
#include "graph/table.h"

/* Where one item is in the native graph. */
typedef struct {
  uint32_t first_node, lane;
  node_kind kind;       /* NODE_OTHER for a callback's fragment. */
  tfcap_module *module; /* Keeps the kernel of its node alive. */
  bool behind;          /* Its latest update is in the executable alone. */
  bool idle;            /* Its node has work, which the executable skips. */

  /* For a task whose kernel the library makes. */
  table *table; /* NULL unless it is merged. */
  uint32_t position;
  tfcap_function *linked; /* Its kernel, if that is at either end of a programmatic edge. */
  bool starts_early;      /* Its kernel is at the later end of such an edge. */

  /* For a callback. */
  GBytes *shape; /* The shape of its fragment, or NULL if that cannot be patched. */
  guint num_ends;
  patch *patch; /* The latest recapture, which may own what the nodes use. */

  uint64_t condition;
  device_event *clocks[2]; /* In a timed graph, the events before and after the item. */
} placement;

struct native {
  tfcap_device *device;
  device_graph *graph;
  item_list items;
  placement *placed; /* By item. */
  GPtrArray *nodes;
  GArray *node_items;   /* By node: its item, or the first merged one. NO_INDEX for a join. */
  GByteArray *topology; /* The schedules that it was built from. */
  GPtrArray *tables;
  tfcap_module *condition_module; /* NULL unless it has conditional nodes. */
  tfcap_function *condition;
  device_event *origin_clock; /* In a timed graph, the event before all items. */
  unsigned *spare;            /* Device memory that a memset is sent to while it is switched off. */
};

/* Instantiates the graph. On failure, the message names the task whose node was refused. */
tfcap_status native_instantiate(const native *self, device_exec **out);
void native_free(void *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(native, native_free)

/* native_condition gives the kernel launch that reads the flag for an `if`, a `while` or a retest.
 * It writes the launch's arguments to `args`, which has to outlive the result. */
enum { CONDITION_BYTES = 32 };
node_params native_condition(const native *self, uint32_t item, char args[CONDITION_BYTES]);
