/* The device interface. It is as low-level as CUDA's own, so every decision is made above it. */
#pragma once

#include "base.h"

#include <tfcap/tfcap.h>

/* The handles are CUDA's. The CPU device casts its own objects to them. */
typedef struct CUgraph_st device_graph;
typedef struct CUgraphExec_st device_exec;
typedef struct CUgraphNode_st device_node;
typedef struct CUevent_st device_event;

typedef struct {
  void *data;
  tfcap_release_fn release;
} owned;

typedef struct {
  size_t offset, bytes;
} param_slot;

struct tfcap_function {
  tfcap_device *device;
  tfcap_module *module; /* NULL for a kernel of the caller's program. */
  void *handle;
  GArray *params; /* Of param_slot: where each argument goes in a block of `args_bytes`. */
  size_t args_bytes;
  unsigned max_threads;
  size_t default_shared, max_shared;
  bool can_start_early; /* Both the GPU and the compiled code support programmatic edges. */
};

typedef enum {
  NODE_EMPTY,
  NODE_COPY,
  NODE_FILL,
  NODE_HOST,
  NODE_KERNEL,
  NODE_RECORD,
  NODE_WAIT,
  NODE_CONDITIONAL,
  NODE_JOIN,  /* Like an empty node, but a GPU runs it as a kernel. */
  NODE_GRAPH, /* GPU only. */
  NODE_OTHER, /* Any other node, which only a capture can make. */
} node_kind;

typedef struct {
  node_kind kind;
  union {
    struct {
      void *dst;
      const void *src;
      size_t bytes;
    } copy;
    struct {
      void *dst;
      unsigned char value;
      size_t bytes;
    } fill;
    struct {
      void (*fn)(void *data);
      void *data;
    } host;
    struct {
      tfcap_function *function;
      unsigned grid[3], block[3], shared_bytes;
      char *args;
      bool starts_early; /* For node_add: the node's one incoming edge is programmatic. */
    } kernel;
    struct {
      uint64_t condition;
      bool loops;
      unsigned num_bodies;
      device_graph **bodies; /* Gets the empty bodies, which the node owns. */
    } conditional;
    device_graph *graph; /* The node gets a copy of this graph. */
    device_event *event;
  };
} node_params;

/* Names one node in both the present graph and the executable. An executable is addressed by the
 * nodes of the graph that it was instantiated from, even after it has been updated from another. */
typedef struct {
  device_node *node;
  device_exec *exec; /* NULL leaves the executable as it is. */
  device_node *exec_node;
  bool in_graph; /* False leaves the graph as it is. */
} node_target;

/* A compiler's output. `symbols` matches the source's `kernels`. */
typedef struct {
  GBytes *image;
  GStrv symbols;
} binary;

typedef struct {
  void (*close)(tfcap_device *);

  tfcap_status (*alloc)(tfcap_device *, tfcap_memory, size_t bytes, void **out);
  void (*free)(tfcap_device *, tfcap_memory, void *memory);
  tfcap_status (*pin)(tfcap_device *, void *memory, size_t bytes);
  void (*unpin)(tfcap_device *, void *memory);
  /* The address at which kernels can reach this byte, or NULL if they cannot. */
  void *(*address)(tfcap_device *, const void *memory);

  /* Gives text that names everything that decides the compiler's output, apart from the source and
   * its options. */
  tfcap_status (*compiler_id)(tfcap_device *, char **out);
  tfcap_status (*compile)(tfcap_device *, const tfcap_source *, binary *out);
  tfcap_status (*module_load)(tfcap_device *, GBytes *image, void **out);
  void (*module_unload)(tfcap_device *, void *module);
  /* Lists the symbols of a module's kernels. GPU only. */
  tfcap_status (*module_symbols)(tfcap_device *, void *module, GStrv *out);
  /* These two fill in a tfcap_function's `handle` and the members after it. */
  tfcap_status (*function_find)(tfcap_device *, void *module, const char *symbol, tfcap_function *);
  tfcap_status (*function_wrap)(tfcap_device *, struct CUkern_st *, tfcap_function *);

  tfcap_status (*stream_new)(tfcap_device *, tfcap_stream *out);
  void (*stream_free)(tfcap_device *, tfcap_stream);
  tfcap_status (*stream_wait)(tfcap_device *, tfcap_stream, device_event *);
  /* Fails for a stream that cannot take a launch. */
  tfcap_status (*stream_check)(tfcap_device *, tfcap_stream);
  tfcap_status (*event_new)(tfcap_device *, unsigned graph_flags, device_event **out);
  void (*event_free)(tfcap_device *, device_event *);
  tfcap_status (*event_record)(tfcap_device *, device_event *, tfcap_stream);
  tfcap_status (*event_poll)(tfcap_device *, device_event *);
  tfcap_status (*event_wait)(tfcap_device *, device_event *);
  tfcap_status (*event_elapsed)(tfcap_device *, device_event *from, device_event *to, uint64_t *ns);

  tfcap_status (*graph_new)(tfcap_device *, device_graph **out);
  void (*graph_free)(tfcap_device *, device_graph *);
  /* Makes the condition of one conditional node in the graph. A kernel sets its value. */
  tfcap_status (*condition_new)(tfcap_device *, device_graph *, uint64_t *out);
  tfcap_status (*node_add)(tfcap_device *, device_graph *, const GPtrArray *deps,
                           const node_params *, device_node **out);
  tfcap_status (*node_set)(tfcap_device *, const node_target *, const node_params *);
  tfcap_status (*node_enable)(tfcap_device *, const node_target *, bool enabled);
  /* Replaces the contents of `deps`. A node behind an edge of a special type is NODE_OTHER. */
  tfcap_status (*node_inspect)(tfcap_device *, device_node *, node_kind *kind, GPtrArray *deps);
  /* On failure, `*culprit` is the node that was refused, if that is known. */
  tfcap_status (*instantiate)(tfcap_device *, device_graph *, device_exec **out,
                              device_node **culprit);
  tfcap_status (*exec_update)(tfcap_device *, device_exec *, device_graph *);
  void (*exec_free)(tfcap_device *, device_exec *);
  tfcap_status (*launch)(tfcap_device *, device_exec *, tfcap_stream);

  /* The GPU alone has the rest. TFCAP_AGAIN means that the capture was broken, by a callback or by
   * another thread. `capture_begin` without a graph captures a new one. `capture_call` adds what
   * `fn` does behind `deps`, which may be NULL in an empty graph, and gives the nodes that end it.
   * `capture_end` gives the graph, or NULL if CUDA has destroyed it. */
  tfcap_status (*capture_begin)(tfcap_device *, tfcap_stream, device_graph *);
  tfcap_status (*capture_call)(tfcap_device *, tfcap_stream, const GPtrArray *deps,
                               tfcap_stream_fn fn, void *data, GPtrArray *ends);
  tfcap_status (*capture_end)(tfcap_device *, tfcap_stream, device_graph **graph);
  tfcap_status (*call)(tfcap_device *, void (*fn)(void *data), void *data);
  /* Appends, as 32-bit words, those attributes of a kernel node that `node_copy` does not
   * change. */
  void (*node_attributes)(tfcap_device *, device_node *, GArray *words);
  tfcap_status (*node_copy)(tfcap_device *, const node_target *, device_node *from);
  tfcap_status (*node_remove)(tfcap_device *, device_node *);
} device_ops;

struct tfcap_device {
  const device_ops *ops;
  tfcap_backend backend;
  int index;
  char *name;
  struct CUctx_st *context;
  unsigned max_block[3], max_grid[3];
  size_t shared_bytes;   /* The shared memory of one multiprocessor; 0 on the CPU. */
  size_t argument_bytes; /* The most that a kernel can take. */

  /* registry/registry.c fills in the rest. */
  int refs;
  bool opened;      /* It was made by tfcap_device_open, and not by tfcap_device_wrap. */
  GArray *releases; /* Of owned: the release callbacks that tfcap_device_wrap was given. */

  GMutex lock; /* Guards what follows, and each module's `refs` and `functions`. */
  GCond compiled;
  tfcap_device_counters counters;
  GHashTable *blocks; /* The memory that it holds, by address. */
  char *compiler_id;
  GHashTable *modules;      /* By cache key; not owned. */
  GHashTable *wrapped;      /* Functions by cudaKernel_t. */
  GPtrArray *spare_streams; /* Never destroyed early: a cuBLAS handle may still name one. */
  GPtrArray *flag_slabs;    /* Never freed early, because that would wait for the whole device. */
  GPtrArray *spare_flags;
};

/* These lend a stream from the device's pool, and take it back. */
tfcap_status device_take_stream(tfcap_device *device, tfcap_stream *out);
void device_return_stream(tfcap_device *device, tfcap_stream stream);

/* These lend device memory for the Flags of <tfcap/merged.cuh>, and take it back. It is zeroed only
 * when it is first allocated. */
enum { FLAGS_BYTES = 2048 };
tfcap_status device_take_flags(tfcap_device *device, unsigned **out);
void device_return_flags(tfcap_device *device, unsigned *flags);

/* Calls a stream callback. If that fails, its message becomes the last error. */
tfcap_status call_stream_fn(tfcap_stream_fn fn, tfcap_stream stream, void *data);

/* Fails on the CPU device, with "WHAT needs a GPU". */
tfcap_status device_need_gpu(const tfcap_device *device, const char *what);

void binary_clear(binary *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(binary, binary_clear)

/* `module` is NULL for a kernel that nvcc has compiled. */
tfcap_function *function_new(tfcap_device *device, tfcap_module *module);
void function_free(void *function);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_function, function_free)
/* Points `pointers[i]` at argument i in `args`. */
void function_arg_pointers(const tfcap_function *function, char *args, void **pointers);
