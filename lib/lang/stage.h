/* A stage file: its directives and its code. docs/writing-a-stage.md describes the format. */
#pragma once

#include "lang/foreign_call.h"

#include <tfcap/filter.h>

typedef enum {
  STAGE_PIXEL,
  STAGE_SAMPLE,
  STAGE_SEPARABLE,
  STAGE_KERNEL,
  STAGE_STORE,
  STAGE_REDUCE,
  STAGE_REPORT,
  STAGE_FOREIGN,
  STAGE_LOAD,
  STAGE_STATE,
  STAGE_EXTRA,
  STAGE_INPUT,
  STAGE_ITEM,
  STAGE_GRID,
  STAGE_STACK,
  STAGE_OUTPUT, /* `m.NAME`: one of the outputs of foreign code. */
  STAGE_DETECTIONS,
  STAGE_TOP,
  STAGE_ARGMAX,
  STAGE_BOXES,
} stage_kind;

/* What all stages of one kind have in common. */
typedef struct {
  const char *name;
  stage_kind kind;
  bool has_code;    /* It works on pictures. Only built-in stages are of the other kinds. */
  bool is_source;   /* It has no input. */
  bool reads_apart; /* It reads other places than its own, so it has a size and sees fields. */
  bool has_reach;
  bool gives_array;
  bool gives_boxes;
  bool attaches;       /* A report that goes onto the output. */
  int optional_inputs; /* The last so many may be left out. */
  const foreign_class *foreign;
} stage_class;

/* How a separable stage combines its taps. */
typedef enum { COMBINE_MEAN, COMBINE_MIN, COMBINE_MAX } combiner;

/* What directives can read of an input besides its size, and can give their result. */
typedef enum {
  PROPERTY_TRANSFER,
  PROPERTY_PRIMARIES,
  PROPERTY_PEAK,
  PROPERTY_ASPECT,
  PROPERTY_ORIENTATION,
  NUM_PROPERTIES
} picture_property;

typedef struct {
  const char *name;
  bool is_int, is_constant;
  const term *value;
} stage_let;

typedef struct {
  const term *condition;
  const char *message;
} stage_rule;

/* The arrays that an input takes. */
typedef struct {
  const char *type; /* NULL if the input is a picture. */
  int rank;
  size_t shape[TFCAP_MAX_RANK]; /* 0 for a dimension of any length. */
} array_pattern;

/* An array that a built-in stage makes for itself before its own function runs. The function of
 * this name makes it, and the next such function, or else the stage's own, gets it as an input. */
typedef struct {
  const char *name;
  const term *array; /* The element type, followed by the dimensions. */
  /* The function adds to it for each pixel of the first input. Otherwise it gives one element. */
  bool is_totals;
} stage_prelude;

enum { MAX_PRELUDES = 2 };

/* The form in which a built-in stage's parameter of regions gets the boxes that are its last input. Each is
 * in the pixels of the stage's first input. */
typedef enum {
  PLACED_NOTHING,
  PLACED_REGIONS, /* A BoxLayout for each. */
  PLACED_CROPS,   /* A BoxRow for each item. */
  PLACED_MARKS,   /* Two of MarkLayout for each. Its function also gets the rendered text. */
} placed_form;

/* Counted with g_atomic_rc_box, and not changed once it is parsed. */
typedef struct {
  tfcap_stage info;
  const char *origin;
  bool builtin;
  bool code_is_ours; /* It is built in, and has no code from the graph text. */
  const stage_class *class;
  const char *inputs[MAX_INPUTS + 1];
  bool delayed[MAX_INPUTS]; /* The input is read from the frame before. */
  array_pattern arrays[MAX_INPUTS];
  int num_inputs, passes;
  int num_arrays; /* The last so many inputs are arrays. */
  int num_preludes;
  stage_prelude preludes[MAX_PRELUDES];
  GPtrArray *params;     /* Of tfcap_param. */
  GHashTable *constants; /* The parameters that are declared structural. */
  GHashTable *luts;      /* Those of type `lut`, which unlike a `cube` may have a shaper. */
  GArray *lets, *rules;
  const term *width, *height, *skip;
  const term *batch;                 /* How many items it makes of one picture, or NULL. */
  const term *gives[NUM_PROPERTIES]; /* NULL for one that follows from its first input's. */
  /* How far it reads in its first input, across and down, from where `transform` leads. Or NULL. */
  const term *reach[2];
  bool reach_is_live;
  const term *linear; /* Where it is not 0, the function only takes a weighted mean. Or NULL. */
  const term *weighs_alpha; /* Where it is not 0, colours count by their alpha in means. Or NULL. */
  const term *heavy; /* Where it is not 0, its code needs more registers than most. Or NULL. */
  combiner combine;
  bool center; /* The function of a separable stage also gets the input's own pixel. */
  int gate;    /* The input that says where it leaves its first one as it is, or -1. */
  placed_form takes_boxes;
  bool near;             /* Its code tells which regions matter to an area. */
  bool average;          /* Its totals are divided by the number of pixels. */
  const term *array;     /* The element type, followed by the dimensions. */
  bool moves;            /* What is at a place in its first input may be elsewhere in its result. */
  const term *transform; /* Where: a float[9] parameter's name, a list of 6 expressions, or NULL. */
  foreign *call;         /* Of one use of `kernel`, `capture` or `model`. */
  unsigned block[2];
  bool on_planes;   /* It treats all channels alike, so it can work on Y'CbCr planes. */
  bool opaque;      /* Opaque inputs give an opaque result. */
  bool makes_alpha; /* It is there to make pixels transparent. */
  bool reads_orientation;
  bool deinterlaces; /* Its function also gets its input's frame before, and sees both whole. */
  bool uses_clock;   /* Its code may read `frame` or `time`. */
  GString *about, *example;
  /* Each a line marker and an #include, taken out of `code`, which goes inside a namespace. */
  GPtrArray *includes;
  GString *code;
  syntax tree;
} stage;

static inline bool stage_is(const stage *self, stage_kind kind) {
  return self && self->class->kind == kind;
}

/* Its first so many inputs are not declared as arrays. */
static inline int stage_count_pictures(const stage *self) {
  return self->num_inputs - self->num_arrays;
}

static inline bool stage_attaches(const stage *self) { return self && self->class->attaches; }
static inline bool stage_crops(const stage *self) {
  return self && self->takes_boxes == PLACED_CROPS;
}

stage *stage_new(const char *origin);
/* Starts the stage for one use of a built-in stage that runs foreign code. */
stage *stage_for_call(const stage *builtin);
/* Fills in `info`, once the rest is complete. */
void stage_publish(stage *self);
stage *stage_ref(const stage *self);
void stage_unref(void *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stage, stage_unref)

/* The classes of stages, one by one. NULL past the last. */
const stage_class *stage_class_at(size_t index);

/* The index of the parameter or input, or -1. */
int stage_find_param(const stage *self, const char *name);
int stage_find_input(const stage *self, const char *name);
static inline const tfcap_param *stage_param(const stage *self, guint index) {
  return self->params->pdata[index];
}

/* The index of its one parameter of type regions, or -1. */
int stage_find_regions(const stage *self);
/* Whether that parameter chooses among the frame's regions, and not among boxes. */
bool stage_reads_regions(const stage *self);

bool stage_runs_model(const stage *self);
