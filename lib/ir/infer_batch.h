/* The types of batches, and of the steps that make one picture or array of their items. */
#pragma once

#include "ir/ir.h"

/* Gives the step as many items as its inputs have. It comes before the rest of its inference. */
tfcap_status infer_batching(const ir *self, step *made);
/* For a stage that makes a batch, once it has its size: counts the items, and works out their `let` values. */
tfcap_status infer_items(const ir *self, step *made);
/* For a step whose role is not ROLE_STAGE. */
tfcap_status infer_role(const ir *self, step *made);

/* Gives the step the `let` values of this item, if they depend on it. */
void step_select_item(step *self, int item);
/* Of a step with `history`: by how many frames this item is delayed. */
int step_delay(const step *self, int item);

/* Where an item lies in a whole step's picture, counted in cells. */
typedef struct {
  int column, row;
} grid_cell;
grid_cell whole_find_cell(const ir *self, const step *whole, int item);
