/* Patches: a changed callback is captured into one, and its nodes are copied over the old ones. */
#pragma once

#include "graph/types.h"

/* A graph into which one task's callback is captured by itself. */
typedef struct {
  tfcap_graph *owner;
  device_graph *graph; /* NULL until its first capture. */
  GPtrArray *nodes;    /* All of the graph's nodes, in a fragment's order. */
  unsigned uses;
} patch;

/* Gives an empty patch, which is a spare one of the graph's if there is any. */
patch *patch_take(tfcap_graph *graph);
/* Empties the patch and keeps it as a spare, or frees it. */
void patch_recycle(void *self);
void patch_free(void *self);
