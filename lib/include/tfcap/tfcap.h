/* Task graphs: a DAG of GPU work that is launched as one CUDA graph and updated in place.
 *
 * One thread at a time may use a graph and its tasks; which thread does not matter. Graphs that
 * contain one another count as one graph for this rule. device.h has the conventions. */
#ifndef TFCAP_TFCAP_H
#define TFCAP_TFCAP_H

#include <tfcap/device.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TFCAP_MAX_TASKS 4000000
#define TFCAP_MAX_STREAMS 1024
#define TFCAP_MAX_NESTING 64

typedef struct tfcap_graph tfcap_graph;
/* A task belongs to its graph. It is valid until it is removed, or the graph is cleared or
 * freed. */
typedef struct tfcap_task tfcap_task;

/* Graphs and edges */

/* Makes an empty graph, which is yours to free. Returns NULL if `device` is NULL. */
TFCAP_API tfcap_graph *tfcap_graph_new(tfcap_device *device);
/* Waits for the graph's launches, and frees it with its tasks. */
TFCAP_API void tfcap_graph_free(tfcap_graph *graph);

/* Waits for the graph's launches and removes every task. The optimizer and counters stay. */
TFCAP_API void tfcap_clear(tfcap_graph *graph);

/* Adds a task that does nothing yet. `name`, for errors and DOT, is copied and may be NULL.
 * Returns NULL past TFCAP_MAX_TASKS; calls that return a status refuse a NULL task. */
TFCAP_API tfcap_task *tfcap_add(tfcap_graph *graph, const char *name);

/* Adds an edge, so that `before` finishes before `after` starts. Both have to be in one graph.
 * Adding an edge twice is harmless. A cycle is reported by the next run. */
TFCAP_API tfcap_status tfcap_precede(tfcap_task *before, tfcap_task *after);

/* Removes the edge from `before` to `after`. It is an error if there is none. */
TFCAP_API tfcap_status tfcap_unlink(tfcap_task *before, tfcap_task *after);

/* Frees the task and takes its edges away, so it no longer orders its neighbours. Later tasks move
 * down by one index. Launches in flight go on as they were. */
TFCAP_API tfcap_status tfcap_remove(tfcap_task *task);

/* Switches a task on or off. A task that is off does nothing, but keeps its work and its place in
 * the order. A setter does not switch it on again. Switching costs a node update, except that a
 * task which is or contains a stream callback needs a new instantiation. */
TFCAP_API tfcap_status tfcap_enable(tfcap_task *task, bool enabled);
TFCAP_API bool tfcap_task_is_enabled(const tfcap_task *task);

/* Orders tasks across two graphs of one device. In each launch, `task` waits for `earlier` in the
 * latest launch of the other graph. Only launches of that graph that are made after this call
 * count. No other thread may use either graph during the call. */
TFCAP_API tfcap_status tfcap_follow(tfcap_task *task, tfcap_task *earlier);

/* Work
 *
 * A setter gives a task its work. To update a task, call any setter on it again. The change takes
 * effect at the next run, and launches in flight keep their old work. A setter that fails changes
 * nothing. Work on zero bytes or an empty range does nothing.
 *
 * Arguments and text are copied. Memory that they point to is not, so keep it until the launches
 * that use it have finished. */

/* The task does nothing. As a barrier between n tasks and n others, it needs 2 * n edges in place
 * of n * n. */
TFCAP_API tfcap_status tfcap_noop(tfcap_task *task);

/* These copy between any two kinds of memory, in each launch. tfcap_copy counts elements, and
 * TFCAP_COPY also takes their size from the pointers, which have to be of one type. */
TFCAP_API tfcap_status tfcap_memcpy(tfcap_task *task, void *dst, const void *src, size_t bytes);
TFCAP_API tfcap_status tfcap_copy(tfcap_task *task, void *dst, const void *src, size_t count,
                                  size_t element_bytes);
#define TFCAP_COPY(task, dst, src, count) \
  tfcap_copy(task, dst, src, count, sizeof(*(dst)) + 0 * sizeof((dst) - (src)))

/* Sets each byte of device memory to `value`. */
TFCAP_API tfcap_status tfcap_memset(tfcap_task *task, void *dst, int value, size_t bytes);

/* Calls `fn` in each launch, on a thread of the device's. `fn` must not call CUDA or tfcap. */
TFCAP_API tfcap_status tfcap_host(tfcap_task *task, void (*fn)(void *data), void *data);

/* Captures what `fn` puts on `stream`: cuBLAS, cuFFT, your own launches. `fn` returns 0 for
 * success and must not synchronize. It runs inside tfcap_run, tfcap_prepare or tfcap_capture, with
 * the device's context current, when the task is new or set again and when the whole graph is
 * captured again. So `data` must outlive the work; see tfcap_own. GPU only. */
typedef int (*tfcap_stream_fn)(tfcap_stream stream, void *data);
TFCAP_API tfcap_status tfcap_on(tfcap_task *task, tfcap_stream_fn fn, void *data);
/* A callback that ends in `return tfcap_callback_error("why")` fails with that message. */
TFCAP_API int tfcap_callback_error(const char *message);

/* One argument of a kernel. In C, TFCAP_ARG(float, gain, 0.5f) makes one of a number or a pointer.
 * For a struct, fill in the fields: {sizeof(tfcap_arg), "point", "origin", &origin, sizeof origin}. */
typedef struct tfcap_arg {
  size_t size;
  const char *type, *name; /* Needed only by bodies given as source text. */
  const void *value;
  size_t bytes;
} tfcap_arg;
#define TFCAP_ARG(type, name, value) \
  { sizeof(tfcap_arg), #type, #name, &(type){value}, sizeof(type) }

typedef struct tfcap_launch {
  size_t size;
  tfcap_function *function;
  unsigned grid[3];  /* Blocks. With grid[0] = 0 nothing runs; a 0 for y or z means 1. */
  unsigned block[3]; /* Threads. A 0 for y or z means 1. */
  size_t shared_bytes;
  const tfcap_arg *args; /* Checked against the kernel's parameters, by count and size. */
  size_t num_args;
} tfcap_launch;
/* Makes the task launch a kernel. The grid, the block and the shared memory are checked against the
 * limits of the device and of the kernel. */
TFCAP_API tfcap_status tfcap_kernel(tfcap_task *task, const tfcap_launch *launch);

/* Ranged tasks run a body for each index or element of a range. C has no device lambdas, so the
 * body is CUDA C++ text. It is compiled when it or a type changes; new counts, pointers and
 * argument values are a node update. <tfcap/tfcap.cuh> has the same tasks for lambdas. Types are
 * spelt as in C++, and include int8_t to uint64_t, intptr_t and uintptr_t. */
typedef struct tfcap_body {
  size_t size;
  const char *text;      /* Statements. */
  const tfcap_arg *args; /* The statements know them by their names. */
  size_t num_args;
  const char *declarations; /* Types and __device__ functions that the body needs, or NULL. */
} tfcap_body;

/* Runs the body on one thread. */
TFCAP_API tfcap_status tfcap_single_task(tfcap_task *task, const tfcap_body *body);

/* Runs the body for each int64_t `i` of first, first + step and so on, short of `last`. A step that
 * is zero or leads away from `last` is an error. */
TFCAP_API tfcap_status tfcap_for_each_index(tfcap_task *task, int64_t first, int64_t last,
                                            int64_t step, const tfcap_body *body);

/* Runs the body for each element, which it gets as the reference `x`. The body must leave the other
 * elements alone. */
TFCAP_API tfcap_status tfcap_for_each(tfcap_task *task, const char *type, void *items,
                                      uint64_t count, const tfcap_body *body);

/* These store at `out[i]` what the body returns for element i, which it gets as `x`, or from two
 * arrays as `x` and `y`. `out` may be one of the inputs if their elements have the same size. It
 * must not overlap them in any other way, and that is not checked. */
TFCAP_API tfcap_status tfcap_transform(tfcap_task *task, const char *out_type, void *out,
                                       const char *x_type, const void *x, uint64_t count,
                                       const tfcap_body *body);
TFCAP_API tfcap_status tfcap_transform2(tfcap_task *task, const char *out_type, void *out,
                                        const char *x_type, const void *x, const char *y_type,
                                        const void *y, uint64_t count, const tfcap_body *body);

/* tfcap_reduce and tfcap_scan combine elements. Their body gets an element `x` and a later one `y`,
 * and returns the two combined. It has to be associative. A NULL body adds. `initial` is NULL, or
 * points to one element in host memory that counts as coming before all others. */

/* Stores the combination of all elements at `out`, in device memory. */
TFCAP_API tfcap_status tfcap_reduce(tfcap_task *task, const char *type, void *out,
                                    const void *items, uint64_t count, const void *initial,
                                    const tfcap_body *body);
/* Stores at `out[i]` the combination of the elements up to and including i. With `initial`, the
 * scan is exclusive, and so leaves element i out. `out` may be `items`. */
TFCAP_API tfcap_status tfcap_scan(tfcap_task *task, const char *type, void *out, const void *items,
                                  uint64_t count, const void *initial, const tfcap_body *body);

/* Sorts in place, and keeps equal elements in their order. The body returns whether `x` belongs
 * before `y`. It has to be a strict weak ordering, or elements may be lost. A NULL body ascends,
 * with NaN last. */
TFCAP_API tfcap_status tfcap_sort(tfcap_task *task, const char *type, void *items, uint64_t count,
                                  const tfcap_body *body);

/* Makes the task run `body`, which is another graph of the same device. The body is not copied:
 * each change of it reaches the task's graph at that graph's next run. The outer graph's optimizer
 * schedules the body's tasks. Several tasks and graphs may share a body, and you may free it while
 * they still use it. A graph cannot contain itself. */
TFCAP_API tfcap_status tfcap_compose(tfcap_task *task, tfcap_graph *body);

/* tfcap_if and tfcap_while take bodies as tfcap_compose does. The device reads `*flag` when the
 * task's turn comes, so the flag has to be in device or pinned memory. A body cannot have host
 * tasks, tfcap_follow, allocations or copies of pageable memory. */

/* Runs `body` if the flag is not 0, and otherwise `other` unless that is NULL. */
TFCAP_API tfcap_status tfcap_if(tfcap_task *task, const int *flag, tfcap_graph *body,
                                tfcap_graph *other);
/* Runs `body` again and again while the flag is not 0. If it is 0 at first, the body does not
 * run. */
TFCAP_API tfcap_status tfcap_while(tfcap_task *task, const int *flag, tfcap_graph *body);

/* The next four calls are what <tfcap/tfcap.cuh> is built on. Programs rarely need them. */

/* Gives the number of indices that tfcap_for_each_index would visit. */
TFCAP_API tfcap_status tfcap_count_indices(const tfcap_task *task, int64_t first, int64_t last,
                                           int64_t step, uint64_t *out);
/* Sets the grid and block of `launch` for `count` indices, or for `count` elements if `indices` is
 * false. The kernel has to cover the count with whatever grid it gets. */
TFCAP_API void tfcap_size_for_range(tfcap_launch *launch, uint64_t count, bool indices);
/* As tfcap_kernel, for a ranged task. `merged` is the kernel from <tfcap/merged.cuh> that runs many
 * tasks with the same body in one launch. */
TFCAP_API tfcap_status tfcap_ranged_kernel(tfcap_task *task, const tfcap_launch *launch,
                                           tfcap_function *merged);
/* Fails on the CPU device, with an error that names the task and `what`. */
TFCAP_API tfcap_status tfcap_task_need_gpu(const tfcap_task *task, const char *what);

/* Gives at least `bytes` of temporary device memory, for the work that you set next. The task owns
 * the memory and keeps it when its work changes. Asking for more than it has replaces the memory,
 * so set the work again with the new address. */
TFCAP_API tfcap_status tfcap_task_scratch(tfcap_task *task, size_t bytes, void **out);

/* Ties `data` to the task's present work: `release(data)` is called once that work has been
 * replaced and its launches have finished, at the latest when the graph is cleared or freed. */
TFCAP_API tfcap_status tfcap_own(tfcap_task *task, void *data, tfcap_release_fn release);

/* Optimizers: how the tasks are laid out in the CUDA graph. Each keeps every edge of yours. */

typedef enum tfcap_optimizer {
  TFCAP_OPTIMIZER_AUTO = 0,       /* Your edges, at most `streams` wide, with small tasks merged. */
  TFCAP_OPTIMIZER_SEQUENTIAL = 1, /* One task at a time. */
  TFCAP_OPTIMIZER_LINEAR = 2,     /* For a single chain. Any other shape is an error. */
  TFCAP_OPTIMIZER_ROUND_ROBIN = 3, /* Each level is dealt out over `streams` (default 4). */
  TFCAP_OPTIMIZER_EXACT = 4,       /* Only your edges, less the implied ones. */
} tfcap_optimizer;

/* Chooses the optimizer, from the next run on. 0 streams is the optimizer's default. */
TFCAP_API tfcap_status tfcap_set_optimizer(tfcap_graph *graph, tfcap_optimizer which,
                                           unsigned streams);
TFCAP_API tfcap_optimizer tfcap_get_optimizer(const tfcap_graph *graph);
/* The most streams that the optimizer uses, or 0 for exact, which has no bound. */
TFCAP_API unsigned tfcap_num_streams(const tfcap_graph *graph);

/* Running */

/* Applies what changed and launches on `stream`, without waiting. NULL is CUDA's default stream.
 * Launches of one graph never overlap, whatever their streams. After an error the graph can be
 * mended and run again, or freed. */
TFCAP_API tfcap_status tfcap_run(tfcap_graph *graph, tfcap_stream stream);

/* Applies what changed, so that the next run only launches. */
TFCAP_API tfcap_status tfcap_prepare(tfcap_graph *graph);

/* Makes the graph's next launch wait for all work that is on `stream` now. On the CPU device, it
 * does nothing. */
TFCAP_API tfcap_status tfcap_wait_for(tfcap_graph *graph, tfcap_stream stream);

/* Makes later work on `stream` wait for the graph's latest launch. On the CPU device, it does
 * nothing. */
TFCAP_API tfcap_status tfcap_signal(tfcap_graph *graph, tfcap_stream stream);

/* Lends a non-blocking stream, which lives as long as the graph. On the CPU device it is NULL. */
TFCAP_API tfcap_status tfcap_graph_stream(tfcap_graph *graph, tfcap_stream *out);

/* Waits for every launch so far. tfcap_poll returns TFCAP_AGAIN instead of waiting. */
TFCAP_API tfcap_status tfcap_wait(tfcap_graph *graph);
TFCAP_API tfcap_status tfcap_poll(tfcap_graph *graph);

typedef enum tfcap_graph_flags {
  TFCAP_FLAG_SLEEP = 1, /* tfcap_wait sleeps. It wakes later than the default, which spins. */
  TFCAP_FLAG_TIME = 2,  /* Launches are timed on the device: see tfcap_counters. */
} tfcap_graph_flags;
/* Replaces the flags, after waiting for the graph's launches. */
TFCAP_API tfcap_status tfcap_set_flags(tfcap_graph *graph, unsigned flags);

/* Looking at a graph */

typedef struct tfcap_counters {
  size_t size;
  uint64_t launches;
  /* The four update steps, cheapest first. */
  uint64_t node_updates;   /* Tasks whose node took new parameters. */
  uint64_t recaptures;     /* Tasks that were captured again alone, and their nodes patched. */
  uint64_t exec_updates;   /* Times the executable was updated from a whole new graph. */
  uint64_t instantiations; /* Times a new executable was made. */
  /* With TFCAP_FLAG_TIME: how many launches were timed, and their total time on the device. A
   * launch is timed if it is the latest one when tfcap_wait or tfcap_poll finds it finished. */
  uint64_t timed_launches, device_ns;
} tfcap_counters;
/* Gives the counts since the graph was made. Set `out->size` first. */
TFCAP_API tfcap_status tfcap_get_counters(const tfcap_graph *graph, tfcap_counters *out);

typedef enum tfcap_kind {
  TFCAP_KIND_NOOP = 0,
  TFCAP_KIND_MEMCPY = 1,
  TFCAP_KIND_MEMSET = 2,
  TFCAP_KIND_HOST = 3,
  TFCAP_KIND_KERNEL = 4, /* Ranged tasks too, and tfcap_reduce, tfcap_scan and tfcap_sort. */
  TFCAP_KIND_ON = 5,
  TFCAP_KIND_COMPOSE = 6,
  TFCAP_KIND_IF = 7,
  TFCAP_KIND_WHILE = 8,
} tfcap_kind;

/* These look only at the graph's own tasks, and not at those of the graphs in it. */
TFCAP_API bool tfcap_empty(const tfcap_graph *graph);
TFCAP_API size_t tfcap_num_tasks(const tfcap_graph *graph);
/* Gives task number `index`, or NULL past the last. Tasks are numbered in the order they were
 * added. */
TFCAP_API tfcap_task *tfcap_get_task(const tfcap_graph *graph, size_t index);

/* These lend a graph's device and a task's graph. */
TFCAP_API tfcap_device *tfcap_graph_device(const tfcap_graph *graph);
TFCAP_API tfcap_graph *tfcap_task_graph(const tfcap_task *task);
/* Gives the kind of the task's present work. */
TFCAP_API tfcap_kind tfcap_task_kind(const tfcap_task *task);
TFCAP_API const char *tfcap_task_name(const tfcap_task *task); /* "" if it has none. */
/* Renames the task. `name` is copied and may be NULL. The old name is freed. */
TFCAP_API tfcap_status tfcap_task_set_name(tfcap_task *task, const char *name);

/* These write up to `capacity` neighbours, oldest edge first, and return how many there are. */
TFCAP_API size_t tfcap_task_predecessors(const tfcap_task *task, tfcap_task **out, size_t capacity);
TFCAP_API size_t tfcap_task_successors(const tfcap_task *task, tfcap_task **out, size_t capacity);

/* These give Graphviz text, which you free with tfcap_text_free. tfcap_dump shows your tasks and
 * edges. tfcap_dump_native prepares the graph, and shows the nodes and edges that the device
 * runs. */
TFCAP_API tfcap_status tfcap_dump(const tfcap_graph *graph, char **out);
TFCAP_API tfcap_status tfcap_dump_native(tfcap_graph *graph, char **out);

/* Profiles */

typedef struct tfcap_timing {
  size_t size;
  const tfcap_task *task;         /* Valid until it is removed, or its graph is cleared or freed. */
  uint64_t start_ns, duration_ns; /* The first task starts at 0. */
  bool critical; /* It is on the path of edges whose tasks take longest together. */
} tfcap_timing;

typedef struct tfcap_timings {
  size_t size;
  /* The graph's own tasks by index, and then those of composed graphs. The body of an `if` or a
   * `while` is timed as a whole. */
  const tfcap_timing *const *tasks;
  size_t num_tasks;
  uint64_t total_ns, critical_ns;
  const char *dot;   /* Graphviz text, with the critical path in red. */
  const char *trace; /* JSON for Perfetto and chrome://tracing. */
} tfcap_timings;

/* Runs the graph once on `stream`, with a clock before and after each task, and waits for it. Free
 * the result with tfcap_timings_free. The run uses a separate executable, in which no tasks are
 * merged. The clocks add a few microseconds to each task's time. */
TFCAP_API tfcap_status tfcap_profile(tfcap_graph *graph, tfcap_stream stream, tfcap_timings **out);
TFCAP_API void tfcap_timings_free(tfcap_timings *timings);

/* CUDA's own objects: a cudaGraph_t and a cudaGraphExec_t. GPU only. */
struct CUgraph_st;
struct CUgraphExec_st;

/* Captures a new CUDA graph, which you own and destroy. It uses what the tasks hold, so keep
 * `graph`, with its tasks unchanged, while you launch it. Nothing in it is merged. */
TFCAP_API tfcap_status tfcap_capture(tfcap_graph *graph, struct CUgraph_st **out);

/* These prepare the graph and lend you the objects that it launches, which are valid until the
 * graph is next changed. Both give NULL for a graph without tasks. The graph's launches, and those
 * of any executable that you instantiate from it, must not overlap. */
TFCAP_API tfcap_status tfcap_native_graph(tfcap_graph *graph, struct CUgraph_st **out);
TFCAP_API tfcap_status tfcap_native_executable(tfcap_graph *graph, struct CUgraphExec_st **out);

#ifdef __cplusplus
}
#endif

#endif
