/* The types of batches, and of the steps that make one picture or array of their items. */
#pragma once

#include "ir/ir.h"

/* Gives the step as many items as its inputs have. It comes before the rest of its inference. */
tfcap_status infer_batching(const ir *self, step *made);
/* For a stage that makes a batch, once it has its size: counts the items, and works out their `let` values. */
tfcap_status infer_items(const ir *self, step *made);
/* For a step whose role is not ROLE_STAGE. */
tfcap_status infer_role(const ir *self, step *made);
