#include "runtime/bindings.h"

#include "ir/items.h"

#include <string.h>

/* Memory that is borrowed has to be aligned for any vector type. */
enum { ALIGNMENT = 16 };
/* A ring's entries are aligned as a device allocation is, so that they are as quick to read. */
enum { ENTRY_ALIGNMENT = 256 };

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

static size_t entry_bytes(const planned_buffer *ring) {
  return (ring->bytes + ENTRY_ALIGNMENT - 1) / ENTRY_ALIGNMENT * ENTRY_ALIGNMENT;
}

/* A ring has enough entries that no frame in flight writes one which another frame still reads. */
static unsigned count_entries(const bindings *self, const planned_buffer *ring) {
  return self->depth + (unsigned)MAX(ring->delay, 1);
}

static tfcap_status reserve(const bindings *self, arena *arenas, const GArray *buffers) {
  for (int i = 0; i < (int)buffers->len; i++) {
    const planned_buffer *each = buffer_at(buffers, i);
    const size_t bytes =
        arenas == self->rings ? entry_bytes(each) * count_entries(self, each) : each->bytes;
    if (!step_is_batch(each->owner)) TRY(arena_reserve(arenas, i, bytes));
    for (int item = 0; item < each->owner->batch.count; item++)
      if (endpoints_have_item(self->ends, each->owner, item))
        TRY(arena_reserve(&arenas[1 + item], i, bytes));
  }
  return TFCAP_OK;
}

tfcap_status bindings_reserve(const bindings *self) {
  TRY(reserve(self, self->rings, self->plan->rings));
  return reserve(self, self->scratch, self->plan->scratch);
}

static char *in_arena(const bindings *self, const arena *arenas, const op *owner, int index) {
  return arenas[step_is_batch(owner->step) ? 1 + self->item : 0].parts[index].data;
}

tfcap_plane *locate_port(const bindings *self, int port_index) {
  const port *own = ir_port(&self->plan->ir, port_index);
  return self->data[own->endpoint + (step_is_batch(own->step) ? self->item : 0)];
}

void *locate_scratch(const bindings *self, const op *root, int index) {
  return in_arena(self, self->scratch, root, index);
}

/* A ring of interlaced pictures advances with each input frame, and any other ring with each
 * launch. A delay that reaches back past the first frame gives that frame. */
static void *locate_entry(const bindings *self, const op *writer, uint64_t delay) {
  const int index = placement_of(self->plan, writer)->buffer;
  const planned_buffer *ring = buffer_at(self->plan->rings, index);
  const cadence *turn = cadence_of(self, writer->step);
  const uint64_t number = writer->step->type.interlaced
                              ? turn->inputs - MIN(delay, !turn->input_afresh)
                              : turn->launches - MIN(delay, turn->age);
  return in_arena(self, self->rings, writer, index) +
         number % count_entries(self, ring) * entry_bytes(ring);
}

void *locate_previous(const bindings *self, const op *reader) {
  return locate_entry(self, op_writer(self->plan, reader),
                      reader->is_history ? (uint64_t)step_delay(reader->step, self->item) : 1);
}

void *locate_memory(const bindings *self, const op *which) {
  const int index = placement_of(self->plan, which)->buffer;
  switch (which->storage) {
  case STORAGE_SCRATCH: return locate_scratch(self, which, index);
  case STORAGE_RING: return locate_entry(self, which, 0);
  case STORAGE_STATE: return self->states->parts[index].data;
  case STORAGE_TABLE: return g_hash_table_lookup(self->tables, which->step->values[0].table);
  case STORAGE_PORT: return locate_port(self, which->port)->data;
  case STORAGE_SLICE:
    return (char *)locate_memory(self, op_writer(self->plan, which)) + which->offset;
  default: return NULL;
  }
}

/* An array's items lie one after another, and a picture's in the cells of a grid. */
static void locate_part(const bindings *self, const op *part, tfcap_plane *out) {
  const op *whole = plan_op(self->plan, part->whole);
  const media *own = part->data;
  const grid_cell cell = own->format ? whole_find_cell(&self->plan->ir, whole->step, self->item)
                                     : (grid_cell){.column = self->item};
  locate_planes(self, whole, out);
  for (int i = 0; i < own->num_planes; i++) {
    const size_t offset =
        (size_t)cell.row * own->rows[i] * out[i].stride + (size_t)cell.column * own->row_bytes[i];
    out[i].data = (char *)out[i].data + offset;
    out[i].bytes -= offset;
  }
}

void locate_planes(const bindings *self, const op *which, tfcap_plane *out) {
  if (which->storage == STORAGE_PART)
    locate_part(self, which, out);
  else if (which->storage == STORAGE_PORT ||
           (which->borrows != BORROWS_NEVER && can_borrow(which, locate_port(self, which->port))))
    memcpy(out, locate_port(self, which->port), sizeof(endpoint_data));
  else
    media_planes(which->data, locate_memory(self, which), TFCAP_MEMORY_DEVICE, out);
}

void *locate_array(const bindings *self, const op *which) {
  tfcap_plane planes[TFCAP_MAX_PLANES];
  locate_planes(self, which, planes);
  return planes[0].data;
}
