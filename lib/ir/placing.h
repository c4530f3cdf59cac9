/* What a stage that takes boxes needs to have them placed in its picture. */
#pragma once

#include "ir/ir.h"

/* The bits of the parameter `text` of `draw`. */
enum { DRAWS_LABELS = 1, DRAWS_SCORES = 2 };

/* How a stage gets its boxes. */
typedef struct placing {
  media placed; /* The array that its parameter of regions points to. */
  media text;   /* Of `draw`, once it is lowered. */
} placing;

tfcap_status infer_box_taker(const ir *self, step *made);
/* Once the origins are traced, refuses boxes that belong to another picture than the stage's. */
tfcap_status check_box_source(const ir *self, const step *taker);
