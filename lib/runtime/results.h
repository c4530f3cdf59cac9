/* A frame's results, copied out of its slot so that the slot can take the next frame. */
#pragma once

#include "runtime/slot.h"

typedef struct {
  tfcap_results shown;
  double to_source[9];
  GPtrArray *reports;
} results;

void results_init(results *self, const plan *planned);
void results_clear(results *self);

/* `from` is NULL for a frame that failed, which leaves nothing. */
void results_take(results *self, const slot *from);
