/* The kinds of picture that a filter takes as items. Those that no item has any more stay for a while, so
 * that a camera can come back without a new filter. */
#pragma once

#include "format.h"

typedef struct {
  tfcap_media input;
  tfcap_media output; /* Its format is NULL if no item of this kind has had a pad of its own. */
  GstCaps *caps;      /* Of the first input that had it. */
  bool is_stand_in;   /* No real input has had it, so it is not kept. */
  guint age;          /* How many lists have been made since it was last needed. */
} Kind;

/* An array of Kind that has all that are `needed`, and writes their places to `indices`. It is the same
 * list as `known`, which may be NULL, if that has them. The first of `known` stays first if there is room. */
GArray *kinds_for(const GArray *known, const Kind *needed, guint count, guint *indices);
