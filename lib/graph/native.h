/* The tasks as one graph of the device's. */
#pragma once

#include "graph/items.h"
#include "graph/table.h"

/* Where one item is in it. */
typedef struct {
  uint32_t first_node, lane;
  node_kind kind;       /* NODE_OTHER for a callback's fragment. */
  tfcap_module *module; /* Of the kernel that its node holds. */
  bool behind;          /* Its latest update is in the executable alone. */
  bool idle;            /* Its node has work, which the executable skips. */

  /* Of a task whose kernel the library makes. */
  table *table; /* NULL unless it is merged. */
  uint32_t position;
  tfcap_function *linked; /* Its kernel, if that is at either end of a programmatic edge. */
  bool starts_early;      /* It is at the later end. */

  /* Of a callback. */
  GBytes *shape; /* Of its fragment, if that can be patched. */
  guint num_ends;
  patch *patch; /* The latest recapture, which may own what the nodes use. */

  uint64_t condition;
  device_event *clocks[2]; /* In a timed graph: before it and after it. */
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
  device_event *origin_clock; /* Of a timed graph: before all of it. */
  unsigned *spare;            /* Device memory that a memset is sent to while it is switched off. */
};

typedef enum {
  BUILD_MERGED = 1, /* Under the auto optimizer, tasks may share launches and start early. */
  BUILD_WITHOUT_OFF =
      2, /* What is switched off gets no work. Else the caller has to switch it off. */
  BUILD_TIMED = 4,
} build_flags;

tfcap_status native_build(tfcap_graph *graph, build_flags flags, native **out);
/* The error names the task whose node was refused. */
tfcap_status native_instantiate(const native *self, device_exec **out);
/* Builds a new one, and makes it what the graph launches. */
tfcap_status graph_rebuild(tfcap_graph *graph, build_flags flags);
void native_free(void *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(native, native_free)

/* The launch that reads the flag for an `if`, a `while` or its retest. It has its arguments in `args`. */
enum { CONDITION_BYTES = 32 };
node_params native_condition(const native *self, uint32_t item, char args[CONDITION_BYTES]);
