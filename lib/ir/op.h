/* An op is one unit of work: a pass of a stage on some channels, or what turns data into colours
 * and back. One that gives colours is a function from a place to a colour. */
#pragma once

#include "ir/step.h"
#include "media/color.h"

enum { MAX_FACTORS = 6, MAX_EDGES = MAX_INPUTS + 2 };

typedef enum {
  OP_INPUT,    /* The frame of an input port. */
  OP_TABLE,    /* A file's array. */
  OP_UPLOAD,   /* An array that comes with the frame: a stage's regions, or `extra`. */
  OP_STATE,    /* Its work is to clear it, on the frames that start afresh. */
  OP_UNPACK,   /* Reads a picture in a pixel format. */
  OP_VIEW,     /* Reads an array as a picture. */
  OP_PREVIOUS, /* Reads what its input was in the frame before. */
  OP_RECALL, /* Its second input, which is fed back; or on a frame that starts afresh, its first. */
  OP_COPY,   /* Its input, so that what is only read can be stored as a picture. */
  OP_MERGE,  /* R'G'B' from luma, chroma and perhaps alpha, all of one size. */
  OP_PIXEL,  /* A stage's function of colours. */
  OP_SAMPLE, /* One pass of a sample stage. */
  OP_FILTER, /* The taps of separable stages, applied. */
  OP_GATE,   /* 1 where a stage with a gate changes its first input, else 0. */
  OP_EITHER, /* 1 where either of two gates is. */
  OP_KERNEL, /* A stage that is a whole kernel. */
  OP_STORE,
  OP_REDUCE,
  OP_TABULATE,    /* An array whose elements a prelude gives one by one. */
  OP_PACK,        /* A picture in a pixel format, from colours. */
  OP_PACK_PLANES, /* The same from luma, chroma on the picture's own grid and perhaps alpha. */
  OP_PACK_KEPT,   /* The same from colours, but from other data where a gate is 0. */
  OP_GATHER, /* The memory that the items of a batch are put into. Its work is to clear missing ones. */
  OP_MOVE, /* Its input, laid out anew. */
  OP_FOREIGN,
  OP_SLICE,  /* A later output of foreign code, which lies in that code's memory. */
  OP_DECODE, /* `detections`, `top` or `argmax`. */
  OP_PLACE,  /* Boxes in the pixels of its step's picture, for a stage that takes them. */
  OP_REPORT, /* Gives nothing: it downloads its input. */
  NUM_OP_KINDS
} op_kind;

/* What all ops of one kind have in common. */
typedef struct {
  const char *name;  /* In a dump; NULL for its stage's label. */
  bool is_given;     /* Its data is there without any work. */
  bool is_reader;    /* It only reads memory, so each user can do that for itself. */
  bool runs_stage;   /* It calls code of its step's stage. */
  bool is_gate;      /* Its one channel says yes or no. */
  bool is_generated; /* If it is stored, that is by a kernel that the library writes. */
  bool has_code;     /* Users count that work as a kernel: it does more than copy or clear. */
  enum { ALPHA_UNKNOWN, ALPHA_OF_FORMAT, ALPHA_OF_INPUTS, ALPHA_OF_STAGE } alpha;
} op_class;

typedef enum { CHANNELS_RGBA, CHANNELS_LUMA, CHANNELS_CHROMA, CHANNELS_ALPHA } channels;

/* Where a result is kept. */
typedef enum {
  STORAGE_INLINE,  /* Nowhere: it is computed where it is used. */
  STORAGE_TILE,    /* In a block's shared memory. Each kernel decides that for itself. */
  STORAGE_SCRATCH, /* In memory of its frame in flight. */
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
    EDGE_GATE,     /* The same, of a gate. */
    EDGE_SAMPLED,  /* Colours wherever its stage likes. */
    EDGE_TAPS,     /* The colours under its taps. */
    EDGE_MEMORY,   /* The input's memory as it is. */
    EDGE_ARRAY,    /* The elements of an array that its stage's function gets. */
    EDGE_FEEDBACK, /* The memory of an op that may come later, as the frame before left it. */
    EDGE_REGIONS,  /* The boxes for its stage's parameter. */
  } kind;
} edge;

/* One set of taps. A filter with several is the product of theirs, the earliest first. */
typedef struct {
  const step *step;     /* Gives the size of its result, and unless it regrids, its taps. */
  chroma_grid from, to; /* If they differ, it moves chroma from one to the other. */
} factor;

typedef struct {
  op_kind kind;
  const step *step; /* Gives its size, and its stage. */
  int num_inputs;
  edge inputs[MAX_EDGES];
  const media *data; /* NULL if it gives colours, or nothing. */
  storage storage;
  int port;      /* With STORAGE_PORT, or with `borrows`. */
  int whole;     /* With STORAGE_PART: the OP_GATHER, which comes later. */
  size_t offset; /* With STORAGE_SLICE. */
  size_t
      spare_bytes; /* Its memory has so many more behind `data`: later outputs, or room to work in. */
  const step *taker; /* Of an OP_PLACE and of its download: the stage that it is for. */
  bool is_history;   /* Of an OP_PREVIOUS: its step says by how many frames each item is delayed. */

  /* It uses the memory of its port whenever that is laid out as foreign code expects. */
  enum { BORROWS_NEVER, BORROWS_TIGHT, BORROWS_ANY_PITCH } borrows;

  channels channels;
  chroma_grid grid;          /* Of its samples. */
  tfcap_color_matrix matrix; /* That luma and chroma belong to. */
  int pass;
  const stage_prelude *prelude; /* Whose function it calls in place of the stage's own, or NULL. */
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

/* Whether its work is done for each field by itself. */
static inline bool op_has_fields(const op *self) {
  return self->step->type.interlaced && self->kind != OP_TABULATE;
}

static inline bool factor_regrids(const factor *self) {
  return !chroma_grid_equal(self->from, self->to);
}

/* Stage files are promised steps of 1 or 2, so no stage runs on the chroma of 4:1:1. */
static inline bool stages_run_on(chroma_grid grid) { return grid.sub[0] <= 2; }

combiner filter_combiner(const op *filter);
/* Whether its taps, or the bilinear reads of its first input, weigh colours by their alpha. */
bool op_weighs_alpha(const op *self);

/* The index of its first input that is read in this way, or NONE. */
int op_find_edge(const op *self, enum edge_kind kind);

typedef struct {
  int width, height;
} extent;

/* The size of a step's picture on a grid, or of one field of it. */
extent extent_of(const step *picture, chroma_grid grid, field part);
static inline extent op_extent(const op *self, field part) {
  return extent_of(self->step, self->grid, part);
}
