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

/* As set_step, but with tfcap_single_task, so that the task may be merged. */
void set_small_step(tfcap_task *task, int *cell, int factor, int term);

/* Adds 1 to an int. It serves as a host function, and as a release function that counts its
 * calls. */
void increment(void *cell);

/* Clears the cell, runs the graph, and returns what the cell then holds. */
int result_of(tfcap_graph *graph, int *cell);

/* Adds a task behind the graph's last one. */
tfcap_task *append_task(tfcap_graph *graph, const char *name);

/* How often the text `part` occurs in what tfcap_dump_native gives. */
guint count_in_native(tfcap_graph *graph, const char *part);

/* Ints that both the host and the device can reach. They start at 0. */
int *shared_ints(tfcap_device *device, size_t count);

/* A gate is a host task that holds its launch up until the gate is opened. */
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
