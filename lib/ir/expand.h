/* Makes the steps of a program's nodes.
 *
 * A node may have several steps, which are its variants. One that works on the items of `in` has a
 * variant for each kind of item, because the kinds differ in type. Where `x[i]` picks an item, `x` and the
 * batches that it is made from get a variant for that item alone, which is no batch. A node that no
 * wanted output needs has no step. */
#pragma once

#include "ir/ir.h"

/* The variants below this are kinds. This one plus i is for item i. */
enum { FIRST_PICKED = TFCAP_MAX_INPUTS };

/* The inputs become the first steps, starting with one for each kind. */
tfcap_status ir_expand(ir *self);

/* How many variants stand for the whole of a node's result. */
int ir_count_kinds(const ir *self, int node_index);

/* The step that gives a node's result to steps of this variant, past any that are skipped. */
const step *ir_find_step(const ir *self, int node_index, int variant);

/* Adds the steps that make one array of the batches in `items`, one for each kind, and gives the index of
 * the last. Their errors name `owner`. */
int ir_add_stack(ir *self, const node *owner, const int *items, int count);
