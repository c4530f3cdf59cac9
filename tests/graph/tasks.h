/* Small kernels and helpers for the task-graph tests. */
#pragma once

#include "schedule/schedule.h"
#include "support/check.h"

#define BODY(text, ...)                                                \
  (&(tfcap_body){sizeof(tfcap_body), text, (tfcap_arg[]){__VA_ARGS__}, \
                 sizeof((tfcap_arg[]){__VA_ARGS__}) / sizeof(tfcap_arg)})
#define PLAIN_BODY(text) (&(tfcap_body){sizeof(tfcap_body), text})

/* One of the kernels in tasks.c. It lasts until the end of the test. */
tfcap_function *test_kernel(tfcap_device *device, const char *name);

/* Makes the task compute `*cell = *cell * factor + term`, which shows the order of tasks. */
void set_step(tfcap_task *task, tfcap_device *device, int *cell, int factor, int term);

/* The same as a single task, which may be merged. */
void set_small_step(tfcap_task *task, int *cell, int factor, int term);

/* Adds a task behind the graph's last one. */
tfcap_task *append_task(tfcap_graph *graph, const char *name);

/* How often `part` is in the picture of the nodes that run. */
guint count_in_native(tfcap_graph *graph, const char *part);

/* An int that both the host and the device can reach. */
int *shared_ints(tfcap_device *device, size_t count);

/* Holds a launch inside a host task until it is opened. */
typedef struct gate gate;
gate *set_gate(tfcap_task *task);
void gate_open(gate *self);

/* Edges of a DAG on `num_tasks` tasks, numbered in no topological order. */
GArray *random_edges(GRand *random, uint32_t num_tasks);

#define assert_steps(graph, nodes, recaptured, execs, instantiated) \
  do {                                                              \
    tfcap_counters counted = counters_of(graph);                    \
    g_assert_cmpuint(counted.node_updates, ==, nodes);              \
    g_assert_cmpuint(counted.recaptures, ==, recaptured);           \
    g_assert_cmpuint(counted.exec_updates, ==, execs);              \
    g_assert_cmpuint(counted.instantiations, ==, instantiated);     \
  } while (0)
