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
  bool has_code;    /* Its file holds its code. Users can write only such kinds. */
  bool is_source;   /* It has no input. */
  bool reads_apart; /* It reads other pixels than its own, so it may set a size and sees fields. */
  bool has_reach;
  bool gives_array;
  bool gives_boxes;
  bool attaches;       /* A report that goes onto the output. */
  int optional_inputs; /* How many of its last inputs may be left out. */
  const foreign_class *foreign;
} stage_class;

/* How a separable stage combines its taps. */
typedef enum { COMBINE_MEAN, COMBINE_MIN, COMBINE_MAX } combiner;

/* The properties of a picture, besides its size, that directives can read from an input and set on
 * the result. */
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

/* A prelude is an array that a built-in stage makes for itself before its own function runs. The
 * function called `name` makes it. The next prelude's function gets it as an input, or after the
 * last prelude the stage's own function does. */
typedef struct {
  const char *name;
  const term *array; /* The element type, followed by the dimensions. */
  /* If set, the function adds to the array for each pixel of the first input. Otherwise each call
   * gives one element. */
  bool is_totals;
} stage_prelude;

enum { MAX_PRELUDES = 2 };

/* How a built-in stage gets the boxes that are its last input. They arrive in its parameter of type
 * regions, measured in the pixels of its first input. */
typedef enum {
  PLACED_NOTHING,
  PLACED_REGIONS, /* A BoxLayout for each box. */
  PLACED_CROPS,   /* A BoxRow for each item. */
  PLACED_MARKS,   /* Two MarkLayouts for each box. The stage also gets the rendered text. */
} placed_form;

/* Counted with g_atomic_rc_box, and not changed once it is parsed. */
typedef struct {
  tfcap_stage info;
  const char *origin;
  bool builtin;
  bool code_is_ours; /* The stage is built in, and has no code from the graph text. */
  const stage_class *class;
  const char *inputs[MAX_INPUTS + 1];
  bool delayed[MAX_INPUTS]; /* The input is read from the frame before. */
  array_pattern arrays[MAX_INPUTS];
  int num_inputs, passes;
  int num_arrays; /* How many of the last inputs are arrays. */
  int num_preludes;
  stage_prelude preludes[MAX_PRELUDES];
  GPtrArray *params;     /* Of tfcap_param. */
  GHashTable *constants; /* The parameters that are declared structural. */
  GHashTable *luts;      /* The parameters of type `lut`, which unlike `cube` may have a shaper. */
  GArray *lets, *rules;
  const term *width, *height, *skip;
  const term *batch;                 /* How many items the stage makes of one picture, or NULL. */
  const term *gives[NUM_PROPERTIES]; /* NULL for a property that follows from the first input's. */
  /* How far the stage reads in its first input, across and down, around the place that `transform`
   * leads back to. NULL if the stage does not say. */
  const term *reach[2];
  bool reach_is_live;
  /* A condition under which the function only takes a weighted mean, or NULL. */
  const term *linear;
  const term *weighs_alpha; /* A condition under which means weigh colours by alpha, or NULL. */
  const term *heavy;        /* A condition under which the code needs many registers, or NULL. */
  combiner combine;
  bool center; /* The function of a separable stage also gets the input's own pixel. */
  int gate;    /* The input that says where the stage changes its first input, or -1. */
  placed_form takes_boxes;
  bool near;         /* Its code tells which regions matter to an area. */
  bool average;      /* Its totals are divided by the number of pixels. */
  const term *array; /* The element type, followed by the dimensions. */
  bool moves;        /* A pixel of the first input may end up elsewhere in the result. */
  /* How pixels move: a float[9] parameter's name, a list of 6 expressions, or NULL. */
  const term *transform;
  foreign *call; /* Set if the stage stands for one use of `kernel`, `capture` or `model`. */
  unsigned block[2];
  bool on_planes;   /* It treats all channels alike, so it can work on Y'CbCr planes. */
  bool opaque;      /* Opaque inputs give an opaque result. */
  bool makes_alpha; /* The stage may make opaque pixels transparent. */
  bool reads_orientation;
  bool deinterlaces; /* Its function also gets the previous frame, and sees both fields of each. */
  bool uses_clock;   /* Its code may read `frame` or `time`. */
  GString *about, *example;
  /* The stage's #includes, each after a line marker. They are kept apart from `code`, because that
   * goes inside a namespace. */
  GPtrArray *includes;
  GString *code;
  syntax tree;
} stage;

static inline bool stage_is(const stage *self, stage_kind kind) {
  return self && self->class->kind == kind;
}

/* How many inputs are not declared as arrays. Those come first. */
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

/* Lists the classes of stages. Returns NULL for an index past the last. */
const stage_class *stage_class_at(size_t index);

/* The index of the parameter or input, or -1. */
int stage_find_param(const stage *self, const char *name);
int stage_find_input(const stage *self, const char *name);
static inline const tfcap_param *stage_param(const stage *self, guint index) {
  return self->params->pdata[index];
}

/* The index of the stage's one parameter of type regions, or -1. */
int stage_find_regions(const stage *self);
/* Whether the stage has a parameter that chooses among the frame's regions, and not among boxes. */
bool stage_reads_regions(const stage *self);

bool stage_runs_model(const stage *self);
