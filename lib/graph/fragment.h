/* Finds the nodes that one stream callback has made. */
#pragma once

#include "device/device.h"

/* The nodes that one callback made, in an order that depends only on their shape. */
typedef struct {
  GPtrArray *nodes;
  guint num_ends; /* The first nodes are those that nothing in the fragment waits for. */
  /* For each node its kind and attributes, the places of its dependencies in `nodes`, and
   * NO_INDEX. */
  GArray *shape;
  bool patchable;
  bool needs_host; /* It has a host function or an event, which a conditional node cannot hold. */
  /* The rest is working memory for finding the nodes. */
  const GPtrArray *older;
  GPtrArray *deps;
  /* The indices of the first `indexed` nodes; filled only when there are many. */
  GHashTable *places;
  guint indexed;
} fragment;

void fragment_init(fragment *self);
void fragment_clear(fragment *self);
/* Fills `self` with the nodes that `self->deps` lists and their ancestors, back to the nodes in
 * `older`, which are left out. `older` may be NULL. */
tfcap_status fragment_describe(fragment *self, tfcap_device *device, const GPtrArray *older);
