/* Gives each stored op its memory. A scratch buffer is used again only by a kernel that all of its
 * readers come before through the graph's own edges, so that it is safe under every optimizer. */
#include "plan/plan.h"

#include <string.h>

typedef struct {
  size_t words;
  uint64_t *bits; /* A row for each kernel. */
} kernel_sets;

static kernel_sets sets_new(guint count) {
  size_t words = count / 64 + 1;
  return (kernel_sets){words, g_new0(uint64_t, words * count)};
}

static void sets_clear(kernel_sets *self) { g_free(self->bits); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kernel_sets, sets_clear)

static uint64_t *row(const kernel_sets *self, int of) {
  return self->bits + (size_t)of * self->words;
}

static void add(const kernel_sets *self, int to, int member) {
  row(self, to)[member / 64] |= UINT64_C(1) << member % 64;
}

static size_t picture_bytes(const plan *self, const op *stored) {
  FrameLayout frame = plan_extent(self, stored, FIELD_NONE);
  int rows =
      self->input.info.interlaced ? 2 * plan_extent(self, stored, FIELD_TOP).height : frame.height;
  return (size_t)frame.width * (size_t)rows * stored->floats * sizeof(float);
}

static bool is_scratch(const op *stored) {
  if (stored->kind == OP_FOREIGN) return stored->data != NULL;
  return !stored->kept && !stored->is_output &&
         (op_is_generated(stored) || stored->kind == OP_MOVE);
}

/* Never 0, so that even an empty array has an address. */
static size_t op_bytes(const plan *self, const op *stored) {
  return stored->data ? MAX(media_bytes(stored->data), 1) : picture_bytes(self, stored);
}

void plan_size_scratch(plan *self) {
  for (int k = 0; k < (int)self->kernels->len; k++) {
    const op *stored = kernel_root(self, plan_kernel(self, k));
    if (!is_scratch(stored)) continue;
    size_t *size = &g_array_index(self->scratch_bytes, size_t, (guint)stored->buffer);
    *size = MAX(*size, op_bytes(self, stored));
  }
}

static int append_size(GArray *sizes, size_t bytes) {
  return (int)g_array_append_val(sizes, bytes)->len - 1;
}

/* A kernel that makes each pixel from that pixel alone can write over a picture that it reads. */
static bool can_overwrite(const plan *self, const kernel *user, const kernel *writer) {
  const op *made = kernel_root(self, user);
  return !made->data && !op_is(made, STAGE_KERNEL) && !user->samplers &&
         !kernel_root(self, writer)->data && kernel_root(self, writer)->floats == made->floats;
}

static bool is_free_for(const plan *self, const kernel_sets *readers, const kernel_sets *ancestors,
                        int writer, int user) {
  bool in_place = can_overwrite(self, plan_kernel(self, user), plan_kernel(self, writer));
  for (size_t i = 0; i < readers->words; i++) {
    uint64_t itself = in_place && (size_t)user / 64 == i ? UINT64_C(1) << user % 64 : 0;
    if (row(readers, writer)[i] & ~(row(ancestors, user)[i] | itself)) return false;
  }
  return true;
}

void plan_assign_memory(plan *self) {
  g_auto(kernel_sets) ancestors = sets_new(self->kernels->len),
                      readers = sets_new(self->kernels->len);
  for (int k = 0; k < (int)self->kernels->len; k++) {
    const GArray *needs = plan_kernel(self, k)->needs;
    for (guint i = 0; i < needs->len; i++) {
      int needed = int_at(needs, i);
      add(&readers, needed, k);
      add(&ancestors, k, needed);
      for (size_t w = 0; w < ancestors.words; w++)
        row(&ancestors, k)[w] |= row(&ancestors, needed)[w];
    }
  }

  g_autoptr(GArray) last_writers = g_array_new(FALSE, FALSE, sizeof(int));
  self->scratch_bytes = g_array_new(FALSE, TRUE, sizeof(size_t));
  self->ring_bytes = g_array_new(FALSE, FALSE, sizeof(size_t));
  self->state_bytes = g_array_new(FALSE, FALSE, sizeof(size_t));
  for (int k = 0; k < (int)self->kernels->len; k++) {
    op *stored = plan_op(self, plan_kernel(self, k)->root);
    if (stored->kept) stored->buffer = append_size(self->ring_bytes, op_bytes(self, stored));
    if (stored->kind == OP_STATE)
      stored->buffer = append_size(self->state_bytes, op_bytes(self, stored));
    if (stored->kind == OP_UPLOAD) stored->buffer = self->num_uploads++;
    if (!is_scratch(stored)) continue;
    guint buffer = 0;
    while (buffer < last_writers->len &&
           !is_free_for(self, &readers, &ancestors, int_at(last_writers, buffer), k))
      buffer++;
    g_array_set_size(last_writers, MAX(last_writers->len, buffer + 1));
    g_array_index(last_writers, int, buffer) = k;
    stored->buffer = (int)buffer;
  }
  g_array_set_size(self->scratch_bytes, last_writers->len);
  plan_size_scratch(self);
}
