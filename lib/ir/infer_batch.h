/* The types of batches, and of the steps that make one picture or array of their items. */
#pragma once

#include "ir/ir.h"

/* Gives the step as many items as its inputs have. This comes before the rest of the step's
 * inference. */
tfcap_status infer_batching(const ir *self, step *made);
/* Counts the items of a stage that makes a batch, and works out their `let` values. The step must
 * have its size. */
tfcap_status infer_items(const ir *self, step *made);
/* Infers a step whose role is not ROLE_STAGE. */
tfcap_status infer_role(const ir *self, step *made);
