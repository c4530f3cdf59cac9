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
  bool fuses;            /* If false, each stage gets a kernel of its own. */
  bool tunes;            /* If false, the kernels are the plain ones that tests compare with. */
  size_t shared_bytes;   /* The shared memory of one multiprocessor. */
  size_t argument_bytes; /* The most that a kernel can take. */
} plan_options;

/* The decisions about an op that hold in all dispatches. */
typedef struct {
  int dispatch;     /* The dispatch that stores the op, or NONE. */
  int last_user;    /* For a state, the last dispatch that uses it. */
  int buffer;       /* Its index among the buffers of its kind of storage. */
  bool opaque;      /* Its alpha is 1, and is not stored. */
  bool interleaved; /* It is stored as four floats a pixel, and not as a plane for each channel. */
  int halo;         /* For a sampler that reads a window, the halo's width; else NONE. */
} placement;

/* The pixels that a block needs beyond its own. */
typedef struct {
  int left, top, right, bottom;
} margins;

/* A part of a block's shared memory. */
typedef struct {
  int offset, floats; /* A buffer that does not exist has 0 floats. */
  int last_phase;     /* The member whose phase is the last to read it. */
} shared_buffer;

/* How a filter with tables of weights runs. */
typedef struct {
  footprint span; /* Its reach and ratio, with the current parameter values. */
  /* Where the result of the vertical pass is kept. If both are set, live values choose for each
   * frame. */
  bool in_shared, in_memory;
  /* The widest reach that shared memory has room for, in pixels of the result. */
  int most_reach;
  margins margins; /* The margins of `result`. */
  shared_buffer result, between;
  int columns;                /* How many columns of the vertical pass `between` holds. */
  int tables, between_buffer; /* Indices of scratch buffers. */
} filter_plan;

/* One op in one dispatch. Members refer to each other by their index in the dispatch. */
typedef struct {
  int op;
  int inputs[MAX_EDGES]; /* The members that it reads, if it is computed. */
  bool computed;         /* If false, it is read from memory. */
  bool anchored;         /* It is needed in the block's area, widened by `margins`. */
  bool anywhere;         /* It is needed at places that only a stage's code knows. */
  bool is_source;        /* A sampler or a filter reads it directly at such places. */
  margins margins;
  /* The gate that hides it, or NONE. A block skips this member if that gate is shut in all of the
   * block. */
  int gate;

  storage storage;    /* STORAGE_TILE, or STORAGE_INLINE for one that has no phase of its own. */
  int strip_rows;     /* The height of a thread's strip in its phase, or 0 for patches. */
  shared_buffer tile; /* Its result. */
  shared_buffer near_boxes; /* The regions that are near the block. */
  shared_buffer lines;      /* A direct filter's taps, for each row and column of the block. */
  shared_buffer crop;       /* The working memory of kernel/crop.cuh. */
  int direct_taps;          /* For a direct filter, the most taps along one axis; else 0. */
  bool has_tables; /* It is a filter with tables of weights. Only a tuned dispatch has those. */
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
/* The kernels of `detections` use the same three entries. */
#define ENTRY_FIND ENTRY_WEIGH
#define ENTRY_SORT ENTRY_DOWN

typedef struct {
  char *text, *name;
} kernel_source;

/* The work that stores one op. For an upload, a report or a `capture` it is not a CUDA kernel. */
typedef struct {
  GArray *members; /* Each comes after its inputs, so the op that it stores is the last. */
  GArray *needs;   /* The indices (int) of the dispatches that have to run before it. */
  bool tuned;
  extent block; /* The pixels of the stored op that one block makes. */
  int shared_floats;
  int threads;         /* In each block. */
  int resident_blocks; /* How many blocks a multiprocessor should hold, or 0 for any number. */
  GArray *arguments;
  size_t argument_bytes;
  /* How many items the kernels' table holds, or 0 without a table. */
  int items_a_launch;
  /* An entry is all zeros if that kernel is absent or not generated. */
  kernel_source kernels[NUM_ENTRIES];
} dispatch;

typedef struct {
  size_t bytes;      /* For a ring, this is the size of one entry. */
  const step *owner; /* If this step is a batch, each item has its own buffer. */
  int delay;         /* For a ring, the most frames that a reader looks back. */
} planned_buffer;

typedef struct {
  ir ir;
  plan_options options;
  placement *placements; /* By op. */
  GArray *dispatches;
  GArray *scratch, *rings, *states; /* Arrays of planned_buffer. */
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

/* The size of one item in a kernel's table. */
static inline size_t item_bytes(const dispatch *self) {
  return self->argument_bytes + sizeof(BlocksLayout);
}

static inline int entry_threads(const dispatch *self, entry which) {
  return which == ENTRY_DOWN ? TFCAP_MOST_THREADS : self->threads;
}

/* Whether the op is the gate or the blend of a frame's overlays (kernel/overlays.cu). */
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

/* A run of consecutive channels of a colour. */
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

/* The compiler's options for a kernel, for aligned frames or for any. With -default-device, a
 * stage's helper functions need no __device__. */
#define KERNEL_OPTIONS(aligned) \
  ((const char *[]){"-default-device", (aligned) ? "-DTFCAP_ALIGNED=1" : "-DTFCAP_ALIGNED=0", NULL})
