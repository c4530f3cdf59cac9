/* Makes the steps of a program's nodes.
 *
 * A node may have several steps, which are its variants. A node that works on the items of `in` has
 * a variant for each kind of item, because the kinds differ in type. Where `x[i]` picks an item,
 * `x` and the batches that it is made from get a variant for that item alone, which is a single
 * picture. A node that no wanted output needs has no step. */
#pragma once

#include "ir/ir.h"

/* Variants below FIRST_PICKED stand for kinds of item. FIRST_PICKED + i stands for picked item
 * i. */
enum { FIRST_PICKED = TFCAP_MAX_INPUTS };

/* Makes the steps. Those of the inputs come first, starting with one for each kind of item of
 * `in`. */
tfcap_status ir_expand(ir *self);

/* How many variants together make up a node's result: one for each kind if it has the items of
 * `in`, and otherwise one. */
int ir_count_kinds(const ir *self, int node_index);

/* The step that gives a node's result to steps of this variant. If that step is skipped, this is
 * the one whose picture it passes on. */
const step *ir_find_step(const ir *self, int node_index, int variant);

/* Adds the steps that stack a batch of arrays into one array, and returns the index of the last.
 * `items` has a step for each kind. Errors in the new steps name `owner`. */
int ir_add_stack(ir *self, const node *owner, const int *items, int count);
