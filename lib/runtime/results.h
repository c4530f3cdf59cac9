/* A frame's results, copied out of its slot so that the slot can take the next frame. */
#pragma once

#include "runtime/slot.h"

typedef struct {
  tfcap_results shown;
  double to_source[9], cell[4];
  tfcap_box object;
} result;

typedef struct {
  GPtrArray *downloads; /* Owns the reports and the attachments. */
  GPtrArray *reports, *attachments;
  /* A `result` for each of a slot's origins, in their order. The first is the main output's. */
  GArray *all;
  GPtrArray *lists; /* The lists of items and of outputs that those results point to. */
} results;

void results_init(results *self, const plan *planned);
void results_clear(results *self);

static inline const tfcap_results *results_shown(const results *self) {
  return &g_array_index(self->all, result, 0).shown;
}

/* Copies the results of a slot's finished frame. If the frame has failed, pass NULL, which leaves
 * the results empty. */
void results_take(results *self, const slot *from);
