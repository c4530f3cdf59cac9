/* One item of a batch that has been inferred: its `let` values, its delay and its cell. */
#pragma once

#include "ir/ir.h"

static inline size_t count_lets(const step *self) { return step_stage(self)->lets->len; }

/* Gives the step the `let` values of this item, if they depend on it. */
void step_select_item(step *self, int item);
/* For a step of `history`, the number of frames by which this item is delayed. */
int step_delay(const step *self, int item);

/* Where an item lies in a grid, counted in cells. */
typedef struct {
  int column, row;
} grid_cell;
grid_cell whole_find_cell(const ir *self, const step *whole, int item);
