#include "codegen/storage.h"

#include "codegen/place.h"
#include "codegen/separable.h"
#include "ir/items.h"

typedef struct {
  size_t words;
  uint64_t *bits; /* A row for each dispatch. */
} dispatch_sets;

static dispatch_sets sets_new(guint count) {
  size_t words = count / 64 + 1;
  return (dispatch_sets){words, g_new0(uint64_t, words * count)};
}

static void sets_clear(dispatch_sets *self) { g_free(self->bits); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dispatch_sets, sets_clear)

static uint64_t *row(const dispatch_sets *self, int of) {
  return self->bits + (size_t)of * self->words;
}

static void add(const dispatch_sets *self, int to, int bit) {
  row(self, to)[bit / 64] |= UINT64_C(1) << bit % 64;
}

static bool is_opaque(const plan *self, const op *which) {
  const int rule = class_of(which)->alpha;
  if (rule == ALPHA_OF_FORMAT) return !which->step->type.data.format->alpha;
  bool all = rule == ALPHA_OF_INPUTS || (rule == ALPHA_OF_STAGE && op_stage(which)->opaque);
  if (which->kind == OP_FILTER) all = filter_is_total(which) || step_stage(which->step)->opaque;
  for (int i = 0; i < which->num_inputs; i++)
    if (which->inputs[i].kind != EDGE_REGIONS && which->inputs[i].kind != EDGE_GATE &&
        which->inputs[i].kind != EDGE_ARRAY)
      all = all && placement_of(self, op_input(&self->ir, which, i))->opaque;
  return all;
}

/* A whole kernel is promised four floats a pixel, and a single pixel of colour is quicker to read as
 * one load than as three. */
static bool wants_interleaved(const plan *self, const op *user, int index) {
  const enum edge_kind kind = user->inputs[index].kind;
  if (user->kind == OP_KERNEL) return kind == EDGE_MEMORY;
  return user->channels == CHANNELS_RGBA &&
         ((kind == EDGE_SAMPLED && (index > 0 || placement_of(self, user)->halo == NONE)) ||
          (kind == EDGE_TAPS && (filter_direct_taps(&self->ir, user) || op_weighs_alpha(user))));
}

/* A feedback loop is opaque unless something in it is not, so all ops start as opaque. */
static void find_opaque_ops(plan *self) {
  const int count = (int)self->ir.ops->len;
  for (int i = 0; i < count; i++) self->placements[i].opaque = true;
  for (bool changed = true; changed;) {
    changed = false;
    for (int i = 0; i < count; i++)
      if (self->placements[i].opaque && !is_opaque(self, plan_op(self, i)))
        self->placements[i].opaque = false, changed = true;
  }
}

void plan_choose_layouts(plan *self) {
  find_opaque_ops(self);
  for (int index = 0; index < (int)self->ir.ops->len; index++) {
    const op *each = plan_op(self, index);
    /* Each item of a grid is a rectangle of the grid's memory, which is a picture by itself only
     * if the channels are interleaved. */
    placement_of(self, each)->interleaved =
        each->kind == OP_KERNEL ||
        (!each->data && (each->kind == OP_GATHER || each->storage == STORAGE_PART));
    for (int i = 0; i < each->num_inputs; i++) {
      const op *input = op_input(&self->ir, each, i);
      if (op_is_picture(input) && wants_interleaved(self, each, i))
        placement_of(self, op_writer(self, input))->interleaved = true;
    }
  }
}

static int floats_a_pixel(const plan *self, const op *stored) {
  return placement_of(self, stored)->interleaved ? 4 : channels_of(self, stored).count;
}

size_t picture_row_floats(const plan *self, const op *stored) {
  return (size_t)round_up(op_extent(stored, FIELD_NONE).width, 4) *
         (size_t)floats_a_pixel(self, stored);
}

/* The size is never 0, so that even an empty array has an address. */
static size_t op_bytes(const plan *self, const op *stored) {
  if (stored->data) return MAX(media_bytes(stored->data) + stored->spare_bytes, 1);
  const int rows = stored->step->type.interlaced ? 2 * op_extent(stored, FIELD_TOP).height
                                                 : op_extent(stored, FIELD_NONE).height;
  return picture_row_floats(self, stored) * (size_t)rows * sizeof(float);
}

static bool has_scratch(const op *stored) {
  return stored->storage == STORAGE_SCRATCH && (stored->data || stored->kind != OP_FOREIGN);
}

static void grow(plan *self, int buffer, size_t bytes) {
  size_t *size = &buffer_at(self->scratch, buffer)->bytes;
  *size = MAX(*size, bytes);
}

void plan_size_scratch(plan *self) {
  for (int k = 0; k < (int)self->dispatches->len; k++) {
    const dispatch *which = plan_dispatch(self, k);
    const op *stored = dispatch_root(self, which);
    if (has_scratch(stored)) grow(self, placement_of(self, stored)->buffer, op_bytes(self, stored));
    for (const member *each = member_at(which, 0); each <= root_member(which); each++) {
      if (!each->has_tables) continue;
      /* Each field gets as much room as a whole frame would need. */
      const size_t fields = stored->step->type.interlaced ? 2 : 1;
      const filter_sizes sizes = size_filter(self, which, each, FIELD_NONE);
      grow(self, each->filter.tables, fields * (sizes.table_bytes[0] + sizes.table_bytes[1]));
      grow(self, each->filter.between_buffer, fields * sizes.between_bytes);
    }
  }
}

static int add_buffer(GArray *buffers, const op *owner, size_t bytes) {
  return (int)g_array_append_vals(buffers, &(planned_buffer){bytes, owner->step}, 1)->len - 1;
}

/* A dispatch that makes each pixel from that pixel alone can write over a picture that it reads. */
static bool can_overwrite(const plan *self, const dispatch *user, const dispatch *writer) {
  const op *made = dispatch_root(self, user), *read = dispatch_root(self, writer);
  for (const member *each = member_at(user, 0); each <= root_member(user); each++)
    if (each->computed && op_reads_apart(plan_op(self, each->op))) return false;
  return !made->data && made->kind != OP_KERNEL && !read->data &&
         placement_of(self, made)->interleaved == placement_of(self, read)->interleaved &&
         floats_a_pixel(self, made) == floats_a_pixel(self, read);
}

static bool is_free_for(const plan *self, const dispatch_sets *readers,
                        const dispatch_sets *ancestors, int writer, int user) {
  const op *made = dispatch_root(self, plan_dispatch(self, user)),
           *held = dispatch_root(self, plan_dispatch(self, writer));
  /* The parts of a gathered batch are written before its own dispatch. */
  if (made->kind == OP_GATHER || !batching_equal(made->step->batch, held->step->batch))
    return false;
  bool in_place = can_overwrite(self, plan_dispatch(self, user), plan_dispatch(self, writer));
  for (size_t i = 0; i < readers->words; i++) {
    uint64_t itself = in_place && (size_t)user / 64 == i ? UINT64_C(1) << user % 64 : 0;
    if (row(readers, writer)[i] & ~(row(ancestors, user)[i] | itself)) return false;
  }
  return true;
}

static void share_scratch(plan *self) {
  const int count = (int)self->dispatches->len;
  g_auto(dispatch_sets) ancestors = sets_new((guint)count), readers = sets_new((guint)count);
  for (int k = 0; k < count; k++) {
    const GArray *needs = plan_dispatch(self, k)->needs;
    for (guint i = 0; i < needs->len; i++) {
      int needed = int_at(needs, i);
      add(&readers, needed, k);
      add(&ancestors, k, needed);
      for (size_t w = 0; w < ancestors.words; w++)
        row(&ancestors, k)[w] |= row(&ancestors, needed)[w];
    }
  }
  g_autoptr(GArray) last_writers = g_array_new(FALSE, FALSE, sizeof(int));
  for (int k = 0; k < count; k++) {
    const op *stored = dispatch_root(self, plan_dispatch(self, k));
    if (!has_scratch(stored)) continue;
    guint buffer = 0;
    while (buffer < last_writers->len &&
           !is_free_for(self, &readers, &ancestors, int_at(last_writers, buffer), k))
      buffer++;
    if (buffer == last_writers->len) add_buffer(self->scratch, stored, 0);
    g_array_set_size(last_writers, self->scratch->len);
    g_array_index(last_writers, int, buffer) = k;
    placement_of(self, stored)->buffer = (int)buffer;
  }
}

static void find_delays(const plan *self) {
  for (int i = 0; i < (int)self->ir.ops->len; i++) {
    const op *reader = plan_op(self, i);
    if (reader->kind != OP_PREVIOUS) continue;
    planned_buffer *ring =
        buffer_at(self->rings, placement_of(self, op_writer(self, reader))->buffer);
    /* The first item of a history is its oldest. */
    ring->delay = MAX(ring->delay, reader->is_history ? step_delay(reader->step, 0) : 1);
  }
}

void plan_assign_buffers(plan *self) {
  self->scratch = g_array_new(FALSE, FALSE, sizeof(planned_buffer));
  self->rings = g_array_new(FALSE, FALSE, sizeof(planned_buffer));
  self->states = g_array_new(FALSE, FALSE, sizeof(planned_buffer));
  share_scratch(self);
  for (int k = 0; k < (int)self->dispatches->len; k++) {
    const dispatch *which = plan_dispatch(self, k);
    const op *stored = dispatch_root(self, which);
    if (stored->storage == STORAGE_RING || stored->storage == STORAGE_STATE)
      placement_of(self, stored)->buffer =
          add_buffer(stored->storage == STORAGE_RING ? self->rings : self->states, stored,
                     op_bytes(self, stored));
    /* Tables last from frame to frame, so nothing else may use their buffers. */
    for (member *each = member_at(which, 0); each <= root_member(which); each++) {
      if (!each->has_tables) continue;
      each->filter.tables = add_buffer(self->scratch, stored, 0);
      each->filter.between_buffer = add_buffer(self->scratch, stored, 0);
    }
  }
  find_delays(self);
  plan_size_scratch(self);
}

int plan_count_arenas(const plan *self) {
  int items = 0;
  for (int i = 0; self->ir.ops && i < (int)self->ir.ops->len; i++)
    items = MAX(items, plan_op(self, i)->step->batch.count);
  return 1 + items;
}
