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
  GArray *all; /* Of result, in the order of a slot's origins. The first is the main output's. */
  GPtrArray *lists; /* The lists of items and of outputs that those point to. */
} results;

void results_init(results *self, const plan *planned);
void results_clear(results *self);

static inline const tfcap_results *results_shown(const results *self) {
  return &g_array_index(self->all, result, 0).shown;
}

/* `from` is NULL for a frame that failed, which leaves nothing. */
void results_take(results *self, const slot *from);
