/* Where everything is during one launch. */
#pragma once

#include "codegen/plan.h"

/* A port's data as kernels see it. One array is the first plane. */
typedef tfcap_plane port_planes[TFCAP_MAX_PLANES];

typedef struct {
  const plan *plan;
  const tfcap_frame *frame;
  port_planes *ports; /* Each is filled in before the dispatches that read it. */
  void *const *scratch, *const *rings_now, *const *rings_before, *const *states;
  GHashTable *tables; /* The device's copy of each GBytes. */
  bool afresh;        /* No frame came before this one. */
  bool by_field;      /* The frame is two fields. */
} bindings;

/* The memory of a stored op. For a ring, it is this frame's entry. */
void *locate_memory(const bindings *self, const op *which);
/* The planes of an op that gives data. */
void locate_planes(const bindings *self, const op *which, tfcap_plane *out);
