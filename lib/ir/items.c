#include "ir/items.h"

#include <string.h>

void step_select_item(step *self, int item) {
  if (!self->item_lets) return;
  self->item = item;
  memcpy(self->lets, self->item_lets + (size_t)item * count_lets(self),
         count_lets(self) * sizeof(double));
}

int step_delay(const step *self, int item) {
  const double *lets =
      self->item_lets ? self->item_lets + (size_t)item * count_lets(self) : self->lets;
  return (int)lets[count_lets(self) - 1];
}

grid_cell whole_find_cell(const ir *self, const step *whole, int item) {
  const int columns = whole->type.width / ir_step(self, whole->partner)->type.width;
  return (grid_cell){item % columns, item / columns};
}
