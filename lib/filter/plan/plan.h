/* How a program runs on one kind of input and output:
 *
 *   nodes -measure-> steps -lower-> ops -fuse-> kernels -generate-> source and argument layouts
 */
#pragma once

#include "filter/media.h"
#include "filter/text/program.h"

enum { NONE = -1 };

/* A node, with what the input decides. */
typedef struct {
  const node *node;
  value *values; /* A copy, so that it holds still while a frame is set up. */
  double *lets;
  int width, height;
  int mosaic; /* The input's Bayer pattern, as long as no stage has moved it. */
  int result; /* Its own index; for a skipped stage, that of the step whose picture it passes on. */
} step;

/* On the planes as they are, each stage runs once for luma and once for chroma. */
typedef enum { CHANNELS_RGBA, CHANNELS_LUMA, CHANNELS_CHROMA } channels;

typedef enum {
  OP_UNPACK,   /* Reads the input frame. */
  OP_STAGE,    /* One pass of a stage. */
  OP_COPY,     /* Its input, so that the input frame can be stored as a picture. */
  OP_PREVIOUS, /* What its input was in the frame before. */
} op_kind;

typedef struct {
  op_kind kind;
  const step *step; /* Gives its size, and for OP_STAGE its stage. */
  int pass;
  channels channels;
  int num_inputs, inputs[MAX_INPUTS];
  bool stored; /* A kernel writes it to memory. Otherwise it is inlined where it is used. */
  bool kept;   /* It is stored in a ring, for OP_PREVIOUS. */
  int kernel;  /* That stores it. */
  int buffer;  /* Among the scratch buffers, or if it is kept among the rings. */
} op;

/* One member of a kernel's arguments. */
typedef struct {
  enum { PIECE_INPUT, PIECE_OUTPUT, PIECE_ARRAY, PIECE_PICTURE, PIECE_FRAME, PIECE_PARAMS } kind;
  int op;
  size_t offset, bytes;
} piece;

typedef struct {
  int roots[2];  /* The op that it computes; for an output on the planes, luma and chroma. */
  bool is_last;  /* It writes the output frame. */
  bool is_whole; /* It is a stage file's own __global__ function. */
  GArray *ops;   /* Of int: those that it computes or reads, each after its inputs. */
  GArray *needs; /* Of int: the kernels that store what it reads. */
  GArray *pieces;
  size_t args_bytes;
  char *source, *name;
} kernel;

typedef struct {
  tfcap_program *program;
  media input, output;
  GArray *steps, *ops, *kernels;
  bool on_planes;
  int outputs[2]; /* Ops, as a kernel's roots. */
  GArray *scratch_bytes, *ring_bytes;
} plan;

static inline step *plan_step(const plan *self, int i) {
  return &g_array_index(self->steps, step, (guint)i);
}
static inline op *plan_op(const plan *self, int i) {
  return &g_array_index(self->ops, op, (guint)i);
}
static inline kernel *plan_kernel(const plan *self, int i) {
  return &g_array_index(self->kernels, kernel, (guint)i);
}
static inline int int_at(const GArray *ints, guint i) { return g_array_index(ints, int, i); }

static inline const stage *op_stage(const op *self) {
  return self->kind == OP_STAGE ? self->step->node->stage : NULL;
}

static inline bool op_is(const op *self, stage_kind kind) {
  return self->kind == OP_STAGE && op_stage(self)->kind == kind;
}

/* Whether the kernel computes the op, rather than reading it. */
static inline bool kernel_computes(int index, const op *which) {
  return (which->kind == OP_STAGE || which->kind == OP_COPY) &&
         (!which->stored || which->kernel == index);
}

/* As kernels are compiled: a stage's helpers need no __device__. */
#define KERNEL_OPTIONS ((const char *[]){"-default-device", NULL})

/* Takes the program's values as they are now, and works out the steps and the output. */
tfcap_status plan_measure(plan *self, tfcap_program *program, const tfcap_media *input,
                          const tfcap_media *wanted);
/* Does the rest, in the order of the four calls below. */
void plan_complete(plan *self, bool fuse);
void plan_lower(plan *self);
void plan_fuse(plan *self, bool fuse);
void plan_assign_memory(plan *self);
void plan_generate(plan *self, int index);

void plan_clear(plan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(plan, plan_clear)

/* Copies the program's live values into the steps. */
void plan_refresh(plan *self);

/* The size of an op's picture, or of one field of it. */
FrameLayout plan_extent(const plan *self, const op *which, field part);

/* Whether the output's chroma samples lie where the input's do. */
bool plan_same_chroma_grid(const plan *self);

/* Appends the declaration of the op's Params to `text`, unless that is NULL, and writes its values
 * to `memory`, unless that is NULL. `tables` gives the device's copy of each GBytes. Returns the
 * size of the struct. */
size_t plan_params(const plan *self, const op *which, GString *text, char *memory,
                   GHashTable *tables);

/* What one launch works on. */
typedef struct {
  const tfcap_frame *frame;
  const tfcap_plane *in, *out; /* In device memory. */
  void *const *scratch, *const *rings_now, *const *rings_before;
  GHashTable *tables;
} bindings;

/* Writes the kernel's arguments for one field, and gives its launch size. */
void plan_arguments(const plan *self, const kernel *which, const bindings *memory, field part,
                    char *args, tfcap_launch *launch);

char *plan_dot(const plan *self);
