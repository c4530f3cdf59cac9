/* Where the pixels of a frame's outputs came from, noted before live values can move them. */
#pragma once

#include "runtime/endpoints.h"

typedef struct {
  bool placed;
  double transform[9]; /* From the source to the output. */
  const char *source;  /* As in tfcap_results, like the next three. */
  int source_item, num_items;
  bool is_missing;
  /* Unless this is NULL, `transform` starts at one of its crops, and `before` leads to their picture. */
  const step *crops;
  int crop;
  double before[9];
  bool was_moved; /* `before` is not the identity. */
  int grid; /* If that picture is made from a grid, the index of the grid's own origin. Else 0. */
  double cell[4]; /* As in tfcap_results, or zeros. */
} listed_origin;

/* Fills `out` with those of the main output and then of the named ones, in the config's order, and
 * then of what is attached and of the grids that are cropped. Each is followed by those of its items. */
void origins_list(const endpoints *ends, GArray *out);
