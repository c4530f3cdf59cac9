/* How the ops of a program become kernels:
 *
 *   place      which ops go to memory, so that each of those ends a dispatch
 *   schedule   within a dispatch, which ops go to tiles, and how large those are
 *   storage    the memory of each stored op
 *   emit       each dispatch's source, and the layout of its arguments */
#pragma once

#include "codegen/kernel/layout.h"
#include "ir/footprint.h"

/* What the compiler is told of the device and of the caller's wishes. */
typedef struct {
  bool fuses;            /* Otherwise each stage gets a kernel of its own. */
  bool tunes;            /* Otherwise each pixel is computed by itself, as a check on the rest. */
  size_t shared_bytes;   /* Of one multiprocessor. */
  size_t argument_bytes; /* The most that a kernel can take. */
} plan_options;

/* What is decided of an op for the whole plan. */
typedef struct {
  int dispatch;     /* That stores it, or NONE. */
  int last_user;    /* Of a state: the last dispatch that has it. */
  int buffer;       /* Among the buffers of its kind of storage. */
  bool opaque;      /* Its alpha is 1, and is not stored. */
  bool interleaved; /* It is stored as four floats a pixel, and not as a plane for each channel. */
  int halo;         /* Of a sampler whose first input is read from a tile, or NONE. */
} placement;

/* The pixels that a block needs beyond its own. */
typedef struct {
  int left, top, right, bottom;
} margins;

/* A part of a block's shared memory. */
typedef struct {
  int offset, floats; /* No floats: it does not exist. */
  int last_phase;     /* The member whose phase is the last to read it. */
} shared_buffer;

/* How a filter with tables of weights runs. */
typedef struct {
  footprint span;            /* With the values as they are now. */
  bool in_shared, in_memory; /* Where the result of its first step can lie. Live values decide. */
  int most_reach;            /* For shared memory, in pixels of the result. */
  margins margins;           /* Of `result`. */
  shared_buffer result, between;
  int columns;                /* That `between` has room for. */
  int tables, between_buffer; /* Scratch buffers. */
} filter_plan;

/* One op in one dispatch. Members go by their index in it. */
typedef struct {
  int op;
  int inputs[MAX_EDGES]; /* Members, if it is computed. */
  bool computed;         /* Otherwise it is read from memory. */
  bool anchored;         /* It is needed in the block's area, widened by `margins`. */
  bool anywhere;         /* It is needed at places that only a stage's code knows. */
  bool is_source;        /* A sampler or a filter reads it in that way. */
  margins margins;
  int gate; /* A member such that a block needs this one only if that is open somewhere; or NONE. */

  storage storage; /* STORAGE_TILE, or STORAGE_INLINE for one that has no phase of its own. */
  int strip_rows;  /* In its phase, the rows of a thread's strip; 0 for patches. */
  shared_buffer tile, near_boxes, lines, crop;
  int direct_taps; /* Of a filter whose pixels each read their own taps: the most a side. Or 0. */
  bool has_tables; /* Of any other filter, unless the dispatch is not tuned. */
  filter_plan filter;
} member;

/* One member of a kernel's arguments. */
typedef struct {
  enum argument_kind {
    ARGUMENT_SURFACE,
    ARGUMENT_ARRAY,
    ARGUMENT_ARRAY_INPUT,
    ARGUMENT_PICTURE,
    ARGUMENT_FRAME,
    ARGUMENT_FULL_FRAME,
    ARGUMENT_PARAMS,
    ARGUMENT_AFRESH,
    ARGUMENT_MATRIX,
    ARGUMENT_FILTER,
    ARGUMENT_PLANES,
    ARGUMENT_FACTOR_FRAME,
    ARGUMENT_FACTOR_PARAMS,
    ARGUMENT_FOREIGN,
  } kind;
  int member, factor;
  size_t offset, bytes;
} kernel_argument;

/* A generated dispatch has up to three kernels, which run in this order with the same arguments. */
typedef enum { ENTRY_WEIGH, ENTRY_DOWN, ENTRY_MAIN, NUM_ENTRIES } entry;
/* Those of `detections` take the same places. */
#define ENTRY_FIND ENTRY_WEIGH
#define ENTRY_SORT ENTRY_DOWN

typedef struct {
  char *text, *name;
} kernel_source;

/* The work that stores one op. For an upload, a report or a `capture` it is not a CUDA kernel. */
typedef struct {
  GArray *members; /* Each comes after its inputs, so the op that it stores is the last. */
  GArray *needs;   /* Of int: the dispatches that come before it. */
  bool tuned;
  extent block; /* The pixels of the stored op that one block makes. */
  int shared_floats;
  int threads,
      resident_blocks; /* Of a block; and how many of those a multiprocessor should hold, or 0. */
  GArray *arguments;
  size_t argument_bytes;
  int items_a_launch;                 /* Of generated kernels that take a table of items; else 0. */
  kernel_source kernels[NUM_ENTRIES]; /* Zeros for one that it lacks, or that is not generated. */
} dispatch;

typedef struct {
  size_t bytes;      /* Of a ring, those of one entry. */
  const step *owner; /* If that is a batch, each of its items has such a buffer. */
  int delay;         /* Of a ring: how many frames its readers look back at most. */
} planned_buffer;

typedef struct {
  ir ir;
  plan_options options;
  placement *placements; /* By op. */
  GArray *dispatches;
  GArray *scratch, *rings, *states; /* Of planned_buffer. */
} plan;

/* The GPUs with much shared memory are also those whose device memory is several times as fast. */
static inline bool has_fast_memory(const plan *self) {
  return self->options.shared_bytes > 128 << 10;
}

static inline op *plan_op(const plan *self, int i) { return ir_op(&self->ir, i); }
static inline placement *placement_of(const plan *self, const op *placed) {
  return &self->placements[placed - plan_op(self, 0)];
}
static inline dispatch *plan_dispatch(const plan *self, int i) {
  return &g_array_index(self->dispatches, dispatch, (guint)i);
}
static inline planned_buffer *buffer_at(const GArray *buffers, int i) {
  return &g_array_index(buffers, planned_buffer, (guint)i);
}
static inline int int_at(const GArray *ints, guint i) { return g_array_index(ints, int, i); }

static inline int count_members(const dispatch *self) { return (int)self->members->len; }
static inline member *member_at(const dispatch *self, int i) {
  return &g_array_index(self->members, member, (guint)i);
}
static inline member *root_member(const dispatch *self) {
  return member_at(self, count_members(self) - 1);
}
static inline op *dispatch_root(const plan *self, const dispatch *which) {
  return plan_op(self, root_member(which)->op);
}

/* Of one item in a kernel's table. */
static inline size_t item_bytes(const dispatch *self) {
  return self->argument_bytes + sizeof(BlocksLayout);
}

static inline int entry_threads(const dispatch *self, entry which) {
  return which == ENTRY_DOWN ? TFCAP_MOST_THREADS : self->threads;
}

/* Whether the op is the gate or the blend of a frame's overlays, which kernel/overlays.cu makes a patch at a time. */
static inline bool draws_overlays(const plan *self, const op *which) {
  return which->step == self->ir.overlays && class_of(which)->runs_stage;
}

/* The op whose memory this one is read from. */
static inline const op *op_writer(const plan *self, const op *read) {
  return read->kind == OP_PREVIOUS || read->kind == OP_SLICE ? op_input(&self->ir, read, 0) : read;
}

/* Whether it is a picture of floats in device memory. */
static inline bool op_is_picture(const op *self) {
  return !self->data && (self->storage == STORAGE_SCRATCH || self->storage == STORAGE_RING ||
                         self->storage == STORAGE_PART || self->kind == OP_PREVIOUS);
}

/* The channels of a colour that an op has: so many, from the first on. */
typedef struct {
  int first, count;
} channel_range;

static inline channel_range channels_of(const plan *self, const op *which) {
  if (class_of(which)->is_gate || which->channels == CHANNELS_LUMA) return (channel_range){0, 1};
  if (which->channels == CHANNELS_CHROMA) return (channel_range){1, 2};
  if (which->channels == CHANNELS_ALPHA) return (channel_range){3, 1};
  return (channel_range){0, placement_of(self, which)->opaque ? 3 : 4};
}

static inline int round_up(int number, int unit) { return (number + unit - 1) / unit * unit; }

/* As kernels are compiled, for aligned frames or for any. A stage's helpers need no __device__. */
#define KERNEL_OPTIONS(aligned) \
  ((const char *[]){"-default-device", (aligned) ? "-DTFCAP_ALIGNED=1" : "-DTFCAP_ALIGNED=0", NULL})
