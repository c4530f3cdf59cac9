/* What a stage that takes boxes needs to have them placed in its picture. */
#pragma once

#include "ir/ir.h"

/* The bits of the parameter `text` of `draw`. */
enum { DRAWS_LABELS = 1, DRAWS_SCORES = 2 };

/* How a stage gets its boxes. */
typedef struct placing {
  media placed; /* The array that the stage's parameter of regions points to. */
  media text;   /* The table of text for `draw`, which lowering fills in. */
} placing;

tfcap_status infer_box_taker(const ir *self, step *made);
/* Refuses boxes that belong to another picture than the stage's. The origins must have been
 * traced. */
tfcap_status check_box_source(const ir *self, const step *taker);
