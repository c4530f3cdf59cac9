/* The kinds of picture that a filter takes as items. A kind that no item has any more stays for a
 * while, so that a camera can come back without a new filter. */
#pragma once

#include "format.h"

typedef struct {
  tfcap_media input;
  tfcap_media output; /* Its format is NULL if no item of this kind has had a pad of its own. */
  GstCaps *caps;      /* The caps of the first input of this kind. */
  bool is_stand_in;   /* No real input has had this kind, so it is not kept. */
  guint age;          /* How many lists have been made since it was last needed. */
} Kind;

/* Returns an array of Kind that includes all `needed` kinds, and writes their places to `indices`.
 * If `known`, which may be NULL, already has them all, the array lists the same kinds. The first
 * kind of `known` stays first if there is room. */
GArray *kinds_for(const GArray *known, const Kind *needed, guint count, guint *indices);
