/* Which of a program's results are batches. Only how many items they have depends on the input. */
#pragma once

#include "lang/program.h"

typedef enum {
  BATCH_NONE,
  BATCH_OF_STAGE, /* A stage such as `tiles` has made the items. */
  BATCH_OF_INPUT, /* The result has an item for each item of `in`. */
} batch_source;

/* Gives an array with an entry for each node. The caller frees it. */
batch_source *program_find_batches(const tfcap_program *program, bool input_is_batch);

/* Whether the stage makes one result of all the items of its first input. */
bool stage_gathers(const stage *def);

/* The index that an `item` node picks. The caller holds the program's lock. */
static inline int node_picked_item(const node *pick) { return (int)*pick->values->numbers; }
