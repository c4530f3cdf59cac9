/* Conjugate gradients for Poisson's equation on a square grid: the potential of a uniform
 * charge. */
#pragma once

#include "check.h"

#include <tfcap/tfcap.h>

typedef struct {
  /* Dot products: r . r now and a step ago, and p . A p. */
  double rr, old_rr, p_ap;
  int steps;
} scalars;

typedef struct {
  int side;
  double *x, *r, *p, *ap, *products; /* Each has side * side elements, in device memory. */
  scalars *s;                        /* In device memory. */
  int *goes_on;                      /* In memory that the device can reach. */
} problem;

static inline tfcap_task *append(tfcap_graph *graph, const char *name) {
  tfcap_task *added = tfcap_add(graph, name);
  const size_t count = tfcap_num_tasks(graph);
  if (count > 1) check(tfcap_precede(tfcap_get_task(graph, count - 2), added));
  return added;
}

static inline void append_loop(tfcap_graph *graph, const char *name, const problem *at,
                               const char *text) {
  const tfcap_arg args[] = {
      TFCAP_ARG(int, n, at->side),     TFCAP_ARG(double *, x, at->x),
      TFCAP_ARG(double *, r, at->r),   TFCAP_ARG(double *, p, at->p),
      TFCAP_ARG(double *, ap, at->ap), TFCAP_ARG(double *, products, at->products),
      TFCAP_ARG(scalars *, s, at->s),  TFCAP_ARG(int *, goes_on, at->goes_on)};
  const tfcap_body body = {sizeof body, text, args, sizeof args / sizeof *args,
                           "struct scalars { double rr, old_rr, p_ap; int steps; };"};
  check(tfcap_for_each_index(append(graph, name), 0, (int64_t)at->side * at->side, 1, &body));
}

static inline void append_sum(tfcap_graph *graph, const char *name, const problem *at,
                              double *sum) {
  check(tfcap_reduce(append(graph, name), "double", sum, at->products,
                     (uint64_t)at->side * at->side, NULL, NULL));
}

static inline void append_start(tfcap_graph *graph, const problem *at) {
  append_loop(graph, "start", at,
              "x[i] = 0, r[i] = p[i] = 1; if (i == 0) *s = {1.0 * n * n}, *goes_on = 1;");
}

/* One step, which clears `goes_on` once the residual is a millionth of what it was at first. */
static inline void append_step(tfcap_graph *graph, const problem *at) {
  append_loop(graph, "A p", at,
              "const int at = i, column = at % n, row = at / n;"
              "ap[i] = 4 * p[i] - (column > 0 ? p[i - 1] : 0) - (column < n - 1 ? p[i + 1] : 0)"
              "  - (row > 0 ? p[i - n] : 0) - (row < n - 1 ? p[i + n] : 0);"
              "products[i] = p[i] * ap[i];"
              "if (i == 0) s->old_rr = s->rr;");
  append_sum(graph, "p . A p", at, &at->s->p_ap);
  append_loop(graph, "move", at,
              "const double alpha = s->old_rr / s->p_ap;"
              "x[i] += alpha * p[i], r[i] -= alpha * ap[i], products[i] = r[i] * r[i];");
  append_sum(graph, "r . r", at, &at->s->rr);
  append_loop(graph, "turn", at,
              "p[i] = r[i] + s->rr / s->old_rr * p[i];"
              "if (i == 0) *goes_on = s->rr > 1e-12 * n * n && ++s->steps < 10 * n;");
}

/* Allocates a problem, whose memory lasts until the program ends. */
static inline problem problem_new(tfcap_device *device, int side, tfcap_memory flag_memory) {
  problem made = {side};
  double **arrays[] = {&made.x, &made.r, &made.p, &made.ap, &made.products};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
    check(
        tfcap_alloc(device, TFCAP_MEMORY_DEVICE, sizeof(double) * side * side, (void **)arrays[i]));
  check(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, sizeof *made.s, (void **)&made.s));
  check(tfcap_alloc(device, flag_memory, sizeof(int), (void **)&made.goes_on));
  return made;
}
