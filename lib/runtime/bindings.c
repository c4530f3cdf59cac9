#include "runtime/bindings.h"

#include <string.h>

/* Enough for any vector type. */
enum { ALIGNMENT = 16 };

static bool can_borrow(const op *borrower, const tfcap_plane *planes) {
  tfcap_plane tight[TFCAP_MAX_PLANES];
  const media *data = borrower->data;
  if (!planes[0].data || (uintptr_t)planes[0].data % ALIGNMENT) return false;
  if (!data->format || (borrower->borrows == BORROWS_ANY_PITCH && data->num_planes == 1 &&
                        planes[0].stride % ALIGNMENT == 0 && planes[0].stride))
    return true;
  media_planes(data, planes[0].data, TFCAP_MEMORY_DEVICE, tight);
  for (int i = 0; i < data->num_planes; i++)
    if (planes[i].data != tight[i].data || planes[i].stride != tight[i].stride) return false;
  return true;
}

void *locate_memory(const bindings *self, const op *which) {
  const int buffer = placement_of(self->plan, which)->buffer;
  switch (which->storage) {
  case STORAGE_SCRATCH: return self->scratch[buffer];
  case STORAGE_RING: return self->rings[which->step->type.interlaced].now[buffer];
  case STORAGE_STATE: return self->states[buffer];
  case STORAGE_TABLE: return g_hash_table_lookup(self->tables, which->step->values[0].table);
  case STORAGE_PORT: return self->ports[which->port]->data;
  default: return NULL;
  }
}

void *locate_previous(const bindings *self, const op *writer) {
  return self->rings[writer->step->type.interlaced]
      .before[placement_of(self->plan, writer)->buffer];
}

void locate_planes(const bindings *self, const op *which, tfcap_plane *out) {
  if (which->storage == STORAGE_PORT ||
      (which->borrows != BORROWS_NEVER && can_borrow(which, self->ports[which->port])))
    memcpy(out, self->ports[which->port], sizeof(port_planes));
  else
    media_planes(which->data, locate_memory(self, which), TFCAP_MEMORY_DEVICE, out);
}
