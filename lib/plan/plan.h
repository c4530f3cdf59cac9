/* How a program runs on one kind of input and output:
 *
 *   nodes -measure-> steps -lower-> ops -fuse, tune-> kernels -generate-> source and argument layouts
 */
#pragma once

#include "lang/foreign.h"
#include "lang/program.h"
#include "media/media.h"

enum { NONE = -1 };

/* A node, with what the input decides. */
typedef struct {
  const node *node;
  value *values; /* A copy, so that it holds still while a frame is set up. */
  double *lets;
  int width, height; /* Of its result as a picture; 0 for an array that is none. */
  int mosaic;        /* The input's Bayer pattern, as long as no stage has moved it. */
  int result; /* Its own index; for a skipped stage, that of the step whose picture it passes on. */

  media data;    /* Of a result that is an array, or a picture in a pixel format. Else zeros. */
  unsigned open; /* A bit for each dimension of `data` that follows the frame's size. */
  media *taken;  /* Of foreign code, by input: how it gets a picture. Zeros for an array. */

  bool placed;                  /* It is known where the input's pixels have gone: */
  double motion[9];             /* by this matrix. */
  bool shows_input, is_collage; /* It is made from the input; and shows that in other places too. */
} step;

static inline bool step_is_array(const step *self) { return self->data.info.rank > 0; }

/* On the planes as they are, each stage runs once for luma and once for chroma. */
typedef enum { CHANNELS_RGBA, CHANNELS_LUMA, CHANNELS_CHROMA } channels;

typedef enum {
  /* These give colours, unless the stage gives an array. */
  OP_UNPACK,   /* Reads a picture in a pixel format. */
  OP_VIEW,     /* Reads an array as a picture. */
  OP_STAGE,    /* One pass of a stage. */
  OP_COPY,     /* Its input, so that what is only read can be stored as a picture. */
  OP_PREVIOUS, /* What its input was in the frame before. */
  /* These give data: an array, or a picture in a pixel format. */
  OP_INPUT,   /* The input frame. */
  OP_TABLE,   /* A file's array. */
  OP_UPLOAD,  /* An array that comes with the frame: a stage's regions, or `extra`. */
  OP_STATE,   /* Its kernel clears it, on the frames that start afresh. */
  OP_PACK,    /* From colours; on the planes, from luma and chroma. */
  OP_MOVE,    /* Its input, laid out anew. */
  OP_FOREIGN, /* A `kernel` or `capture`. */
  OP_REPORT,  /* Gives nothing: it downloads its input. */
} op_kind;

typedef struct {
  op_kind kind;
  const step *step; /* Gives its size, and its stage. */
  int pass;
  channels channels;
  int num_inputs, inputs[MAX_INPUTS + 1]; /* A stage's regions come after its pictures. */
  const media *data;                      /* NULL for colours. */
  bool stored;    /* It has a kernel of its own. Otherwise it is inlined where it is used. */
  bool kept;      /* It is stored in a ring, for OP_PREVIOUS. */
  bool is_output; /* It is stored in the output frame. */
  /* It uses the memory of the input frame, or if it is foreign of the output frame, whenever that
   * is laid out as the foreign code expects; with `any_pitch`, rows may be padded. */
  bool may_borrow, any_pitch;
  bool tiled;      /* Of a separable stage: its kernel's blocks compute it in tiles, or in pairs. */
  unsigned floats; /* For each pixel, where it is in memory as colours. */
  int kernel;      /* That stores it. */
  int last_user;   /* Of a state: the last kernel that has it. */
  int buffer;      /* Among the rings, states or uploads if it is one, else the scratch buffers. */
} op;

/* One member of a kernel's arguments. */
typedef struct {
  enum {
    PIECE_SURFACE,
    PIECE_ARRAY,
    PIECE_PICTURE,
    PIECE_FRAME,
    PIECE_PARAMS,
    PIECE_ARGUMENT
  } kind;
  int op;
  size_t offset, bytes;
} piece;

/* The work that stores one op. For an upload, a report or a `capture` it is not a CUDA kernel. */
typedef struct {
  int root;      /* The op that it stores. */
  GArray *ops;   /* Of int: those that it computes or reads, each after its inputs. */
  GArray *needs; /* Of int: the kernels that come before it. */
  /* Of a fused one: the pixels that a thread makes, in each of so many rounds. */
  unsigned cell[2], rounds;
  bool upsamples;       /* It interpolates the chroma that it reads. */
  int stages, samplers; /* The latter read other places than their own. */
  enum { WAY_PLAIN, WAY_FORKED, WAY_PATCHES, WAY_TILES, WAY_PAIRS } way;
  GArray *pieces;
  size_t args_bytes;
  char *source, *name; /* NULL unless it is generated. */
} kernel;

typedef struct {
  tfcap_program *program;
  media input, output; /* The output's size is that for the frame that is being set up. */
  bool reports_only;
  GArray *steps, *ops, *kernels;
  size_t input_bytes; /* That the steps are measured for, if the input leaves that to each frame. */
  GArray *scratch_bytes, *ring_bytes, *state_bytes;
  int num_uploads;
  row_range rows_read; /* Of the input. */
} plan;

/* The op of the input frame. */
enum { INPUT_OP = 0 };
/* `input_bytes` while there is no frame. */
#define UNSIZED SIZE_MAX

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

static inline const op *kernel_root(const plan *self, const kernel *which) {
  return plan_op(self, which->root);
}
static inline const step *step_input(const plan *self, const step *user, int index) {
  return plan_step(self, plan_step(self, user->node->inputs[index])->result);
}
static inline const step *plan_result(const plan *self) {
  return plan_step(self, plan_step(self, self->program->output)->result);
}

static inline const stage *op_stage(const op *self) {
  return self->kind == OP_STAGE ? self->step->node->stage : NULL;
}

static inline bool op_is(const op *self, stage_kind kind) {
  return self->kind == OP_STAGE && op_stage(self)->kind == kind;
}

/* NULL unless the op unpacks. */
static inline const pixel_format *format_read(const plan *self, const op *reader) {
  return reader->kind == OP_UNPACK ? plan_op(self, reader->inputs[0])->data->format : NULL;
}

/* NULL unless the op packs. */
static inline const pixel_format *format_packed(const op *self) {
  return self->kind == OP_PACK ? self->data->format : NULL;
}

/* The op whose memory this one is read from. */
static inline op *op_writer(const plan *self, const op *read) {
  return read->kind == OP_PREVIOUS ? plan_op(self, read->inputs[0]) : (op *)read;
}

/* With few stages, it can afford copies of them. */
static inline bool kernel_is_light(const kernel *self) { return self->stages <= 4; }

/* Whether the kernel computes the op, rather than reading it. */
static inline bool kernel_computes(int index, const op *which) {
  return which->stored ? which->kernel == index : which->kind <= OP_COPY;
}

/* Whether a kernel with this root is generated, and runs once for each field. */
static inline bool op_is_generated(const op *self) {
  return self->kind <= OP_COPY || self->kind == OP_PACK;
}

/* Whether users count it as a kernel: it does more than copy or clear. */
static inline bool op_has_code(const op *self) {
  return op_is_generated(self) || self->kind == OP_FOREIGN;
}

/* As kernels are compiled: a stage's helpers need no __device__. */
#define KERNEL_OPTIONS ((const char *[]){"-default-device", NULL})

/* Takes the program's values as they are now, and works out the steps and the output. */
tfcap_status plan_measure(plan *self, tfcap_program *program, const tfcap_media *input,
                          const tfcap_media *wanted);
/* For one step, whose inputs are measured. */
tfcap_status plan_measure_stage(const plan *self, step *measured, const tfcap_media *wanted);
tfcap_status plan_measure_foreign(const plan *self, step *measured);
/* Completes `data`, and finds the picture that an array can be seen as. */
tfcap_status step_set_data(step *self, const tfcap_media *data);
/* Fails for an array that cannot be. */
tfcap_status step_check_picture(const step *self);
/* Gives what a picture's media leaves open the input's colorimetry and fields. */
void plan_follow_input(const plan *self, tfcap_media *picture);
/* Evaluates an expression of the step's stage file. */
tfcap_status plan_evaluate(const plan *self, const step *of, const term *expression, double *out);
/* Works out each step's `motion` from its values. */
void plan_place(plan *self);
/* Refuses regions that would not lie on what they mark. */
tfcap_status plan_check_regions(const plan *self, const step *each);
/* How the step itself moves its first input. False if no matrix tells. */
bool plan_own_motion(const plan *self, const step *moving, double out[9]);
/* Works out `rows_read` from the steps' values. */
void plan_find_rows(plan *self);
bool matrix_invert(const double matrix[9], double out[9]);

/* Does the rest, in the order of the calls below. */
void plan_complete(plan *self, bool fuse, bool tune);
void plan_lower(plan *self);
void plan_fuse(plan *self, bool fuse);
void plan_tune(plan *self, int index, bool tune);
void plan_count_floats(plan *self);
void plan_assign_memory(plan *self);
void plan_generate(plan *self, int index);

void plan_clear(plan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(plan, plan_clear)

/* Measures the arrays again, for a frame whose input has so many bytes. */
tfcap_status plan_resize(plan *self, size_t input_bytes);
/* Brings `scratch_bytes` up to date. */
void plan_size_scratch(plan *self);

/* Copies the program's live values into the steps. */
void plan_refresh(plan *self);

/* The size of an op's picture, or of one field of it. */
FrameLayout plan_extent(const plan *self, const op *which, field part);

/* Whether the output's chroma samples lie where the input's do. */
bool plan_same_chroma_grid(const plan *self);

/* Where an upload is on the device, and how much of it. */
typedef struct {
  void *data;
  size_t bytes;
} uploaded;

/* What one launch works on. */
typedef struct {
  const tfcap_frame *frame;
  const tfcap_plane *in, *out; /* In device memory. */
  void *const *scratch, *const *rings_now, *const *rings_before, *const *states;
  uploaded *uploads;  /* Each is filled in before the kernels that read it. */
  GHashTable *tables; /* The device's copy of each GBytes. */
  bool afresh;        /* No frame came before this one. */
} bindings;

/* Where the data of an op is. */
void plan_locate(const op *which, const bindings *memory, tfcap_plane *out);

/* Appends the declaration of the op's Params to `text`, unless that is NULL, and writes its values
 * to `args`, unless that is NULL. Returns the size of the struct. */
size_t plan_params(const plan *self, const op *which, GString *text, char *args,
                   const bindings *memory);

/* These write a kernel's arguments and give its launch size: for one field of a generated kernel,
 * for foreign code, and for move.cuh. That copies an OP_MOVE, clears an OP_STATE, and readies the
 * output of foreign code or of a reduction. */
void plan_arguments(const plan *self, const kernel *which, const bindings *memory, field part,
                    char *args, tfcap_launch *launch);
tfcap_status plan_foreign_arguments(const plan *self, const kernel *which, const bindings *memory,
                                    char *args, tfcap_launch *launch);
void plan_move_arguments(const plan *self, const op *which, const bindings *memory,
                         MoveLayout *args, tfcap_launch *launch);

char *plan_dot(const plan *self);
