/* An op is one unit of work: a pass of a stage on some channels, or a conversion between data and
 * colours. An op that gives colours is a function from a place to a colour. */
#pragma once

#include "ir/step.h"
#include "media/color.h"

enum { MAX_FACTORS = 6, MAX_EDGES = MAX_INPUTS + 2 };

typedef enum {
  OP_INPUT,    /* The frame of an input port. */
  OP_TABLE,    /* A file's array. */
  OP_UPLOAD,   /* An array that comes with the frame: a stage's regions, or `extra`. */
  OP_STATE,    /* A `state` array. The op clears it on frames that start afresh. */
  OP_UNPACK,   /* Reads a picture in a pixel format. */
  OP_VIEW,     /* Reads an array as a picture. */
  OP_PREVIOUS, /* Reads what its input was in the frame before. */
  OP_RECALL,   /* Gives its fed-back second input, or its first on a frame that starts afresh. */
  OP_COPY,     /* Passes on an input that only reads memory, so that it can be stored. */
  OP_MERGE,    /* R'G'B' from luma, chroma and perhaps alpha, all of one size. */
  OP_PIXEL,    /* A stage's function of colours. */
  OP_SAMPLE,   /* One pass of a sample stage. */
  OP_FILTER,   /* Applies the taps of separable stages. */
  OP_GATE,     /* 1 where a stage with a gate changes its first input, else 0. */
  OP_EITHER,   /* 1 where either of two gates is 1. */
  OP_KERNEL,   /* A stage that is a whole kernel. */
  OP_STORE,
  OP_REDUCE,
  OP_TABULATE,    /* An array whose elements a prelude gives one by one. */
  OP_PACK,        /* Packs colours into a pixel format. */
  OP_PACK_PLANES, /* Packs luma, chroma on the picture's own grid and perhaps alpha. */
  OP_PACK_KEPT,   /* Packs colours, but copies the source's samples where a gate is 0. */
  OP_GATHER,      /* The memory that a batch's items are put into. The op clears missing items. */
  OP_MOVE,        /* Copies its input's data into another layout. */
  OP_FOREIGN,
  OP_SLICE,  /* A later output of foreign code, which lies in that code's memory. */
  OP_DECODE, /* `detections`, `top` or `argmax`. */
  OP_PLACE,  /* Maps boxes into its step's picture, for a stage that takes them. */
  OP_REPORT, /* Downloads its input, and has no result. */
  NUM_OP_KINDS
} op_kind;

/* What all ops of one kind have in common. */
typedef struct {
  const char *name;  /* The name in a dump. NULL means the label of the op's step. */
  bool is_given;     /* The op's data is there without any work. */
  bool is_reader;    /* It only reads memory, so each user can do that for itself. */
  bool runs_stage;   /* It calls code of its step's stage. */
  bool is_gate;      /* Its one channel says yes or no. */
  bool is_generated; /* If it is stored, a kernel that the library generates writes it. */
  bool has_code;     /* It does more than copy or clear, so statistics count it as a kernel. */
  enum { ALPHA_UNKNOWN, ALPHA_OF_FORMAT, ALPHA_OF_INPUTS, ALPHA_OF_STAGE } alpha;
} op_class;

typedef enum { CHANNELS_RGBA, CHANNELS_LUMA, CHANNELS_CHROMA, CHANNELS_ALPHA } channels;

/* Where a result is kept. */
typedef enum {
  STORAGE_INLINE,  /* Nowhere: it is computed where it is used. */
  STORAGE_TILE,    /* In a block's shared memory. Each kernel decides that for itself. */
  STORAGE_SCRATCH, /* In memory that belongs to one frame in flight. */
  STORAGE_RING,    /* In memory that the next frame can read too. */
  STORAGE_STATE,   /* In one buffer for all frames. */
  STORAGE_TABLE,   /* In memory that never changes. */
  STORAGE_PORT,    /* In memory that enters or leaves with the frame. */
  STORAGE_PART,    /* In its item's place in the memory of an OP_GATHER. */
  STORAGE_SLICE,   /* In its input's memory. */
} storage;

/* How an op reads one of its inputs. */
typedef struct {
  int op;
  enum edge_kind {
    EDGE_OWN,      /* The colour at its own place. */
    EDGE_GATE,     /* A gate's value at its own place. */
    EDGE_SAMPLED,  /* Colours at any places that its stage asks for. */
    EDGE_TAPS,     /* The colours under its taps. */
    EDGE_MEMORY,   /* The input's memory as it is. */
    EDGE_ARRAY,    /* The elements of an array that its stage's function gets. */
    EDGE_FEEDBACK, /* The memory of an op that may come later, as the frame before left it. */
    EDGE_REGIONS,  /* The boxes for its stage's parameter. */
  } kind;
} edge;

/* One set of taps. A filter applies the product of its factors, which are listed earliest first. */
typedef struct {
  const step *step;     /* Gives the result's size, and the taps unless the factor regrids. */
  chroma_grid from, to; /* If these differ, the factor regrids chroma from one to the other. */
} factor;

typedef struct {
  op_kind kind;
  const step *step; /* Gives the op's size and its stage. */
  int num_inputs;
  edge inputs[MAX_EDGES];
  const media *data; /* NULL if the op gives colours, or has no result. */
  storage storage;
  int port;      /* With STORAGE_PORT, or with `borrows`. */
  int whole;     /* With STORAGE_PART: the OP_GATHER, which comes later. */
  size_t offset; /* With STORAGE_SLICE. */
  /* Extra bytes behind `data`, for further outputs or as room to work in. */
  size_t spare_bytes;
  const step *taker; /* For an OP_PLACE and its download, the step that takes the boxes. */
  bool is_history; /* For an OP_PREVIOUS: its step says by how many frames each item is delayed. */

  /* Whether the op uses its port's memory in frames whose layout suits the foreign code. */
  enum { BORROWS_NEVER, BORROWS_TIGHT, BORROWS_ANY_PITCH } borrows;

  channels channels;
  chroma_grid grid;          /* Where its samples lie. */
  tfcap_color_matrix matrix; /* The matrix that its luma and chroma are coded with. */
  int pass;
  /* If set, the op calls this prelude's function and not the stage's. */
  const stage_prelude *prelude;
  int num_factors;
  factor factors[MAX_FACTORS];
} op;

const op_class *class_of(const op *self);

/* NULL unless the op calls a stage's code. */
static inline const stage *op_stage(const op *self) {
  return class_of(self)->runs_stage ? step_stage(self->step) : NULL;
}

/* The name of the function that an op with a stage calls. */
static inline const char *op_function(const op *self) {
  return self->prelude ? self->prelude->name : op_stage(self)->info.name;
}

/* Whether the op runs on each field separately. */
static inline bool op_has_fields(const op *self) {
  return self->step->type.interlaced && self->kind != OP_TABULATE;
}

static inline bool factor_regrids(const factor *self) {
  return !chroma_grid_equal(self->from, self->to);
}

/* Stage files may assume chroma subsampling of at most 2, so no stage runs on that of 4:1:1. */
static inline bool stages_run_on(chroma_grid grid) { return grid.sub[0] <= 2; }

combiner filter_combiner(const op *filter);
/* Whether the op's taps, or the bilinear reads of its first input, weigh colours by their alpha. */
bool op_weighs_alpha(const op *self);

/* The index of the op's first edge of this kind, or NONE. */
int op_find_edge(const op *self, enum edge_kind kind);

typedef struct {
  int width, height;
} extent;

/* The size of a step's picture on a grid, or of one field of it. */
extent extent_of(const step *picture, chroma_grid grid, field part);
static inline extent op_extent(const op *self, field part) {
  return extent_of(self->step, self->grid, part);
}
