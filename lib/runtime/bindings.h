/* Where everything is during one launch. */
#pragma once

#include "codegen/plan.h"
#include "runtime/cadence.h"

/* A port's data as kernels see it. One array is the first plane. */
typedef tfcap_plane port_planes[TFCAP_MAX_PLANES];

typedef struct {
  const plan *plan;
  const tfcap_frame *frame;
  port_planes *ports; /* Each is filled in before the dispatches that read it. */
  void *const *scratch, *const *states;
  /* By whether they hold interlaced pictures. Those move on with each input frame, and the others
   * with each launch. */
  struct {
    void *const *now, *const *before;
  } rings[2];
  GHashTable *tables; /* The device's copy of each GBytes. */
  cadence cadence;
} bindings;

/* What a ring held in the frame before. */
void *locate_previous(const bindings *self, const op *writer);

/* The memory of a stored op. For a ring, it is this frame's entry. */
void *locate_memory(const bindings *self, const op *which);
/* The planes of an op that gives data. */
void locate_planes(const bindings *self, const op *which, tfcap_plane *out);
