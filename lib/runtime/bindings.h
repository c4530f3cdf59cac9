/* Finds the memory of each op and port during one launch. */
#pragma once

#include "codegen/plan.h"
#include "runtime/buffer.h"
#include "runtime/endpoints.h"

/* An endpoint's data as kernels see it. An array uses only the first plane. */
typedef tfcap_plane endpoint_data[TFCAP_MAX_PLANES];

typedef struct {
  const plan *plan;
  const endpoints *ends;
  unsigned depth; /* The filter's number of frames in flight. */
  /* Arrays of arenas. The first arena is for ops outside any batch, and one for each item
   * follows. */
  arena *rings, *scratch;
  const arena *states;
  GHashTable *tables;  /* The device's copy of each GBytes. */
  endpoint_data *data; /* Each is filled in before the dispatches that read it. */
  int item;            /* The item that is being set up, for ops of a batch. */
} bindings;

/* Allocates what the scratch memory and the rings still lack. An item gets its memory when a frame
 * first brings it. */
tfcap_status bindings_reserve(const bindings *self);

static inline const cadence *cadence_of(const bindings *self, const step *of) {
  return &endpoints_source(self->ends, of, self->item)->cadence;
}

/* The frame whose number and time a step sees. */
static inline const tfcap_frame *clock_of(const bindings *self, const step *of) {
  return of->batch.kind >= 0 ? &endpoints_source(self->ends, of, self->item)->frame
                             : &self->ends->at[DEFAULT_INPUT].frame;
}

tfcap_plane *locate_port(const bindings *self, int port_index);
/* Scratch buffer number `index`, as the dispatch that stores `root` sees it. */
void *locate_scratch(const bindings *self, const op *root, int index);
/* The earlier entry of a ring that an OP_PREVIOUS reads. */
void *locate_previous(const bindings *self, const op *reader);
/* The memory of a stored op. For a ring, it is this frame's entry. */
void *locate_memory(const bindings *self, const op *which);
/* Where the data of an op starts. */
void *locate_array(const bindings *self, const op *which);
/* The planes of an op that gives data. */
void locate_planes(const bindings *self, const op *which, tfcap_plane *out);
