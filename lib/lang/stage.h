/* A stage file: its directives and its code. docs/writing-a-stage.md describes the format. */
#pragma once

#include "lang/syntax.h"

#include <tfcap/filter.h>

enum { MAX_INPUTS = 8, MAX_PASSES = 8, MAX_TEXT_MEBIBYTES = 1 };

typedef enum {
  STAGE_PIXEL,
  STAGE_SAMPLE,
  STAGE_KERNEL,
  STAGE_STORE,
  STAGE_REDUCE,
  /* Only built-in stages are of these kinds. Their files hold no code. */
  STAGE_REPORT,
  STAGE_FOREIGN,
  STAGE_CAPTURE,
  STAGE_LOAD, /* From here on they have no input. */
  STAGE_STATE,
  STAGE_EXTRA,
} stage_kind;

typedef struct foreign foreign;

typedef struct {
  const char *name;
  bool is_int;
  const term *value;
} stage_let;

typedef struct {
  const term *condition;
  const char *message;
} stage_rule;

/* Counted with g_atomic_rc_box, and not changed once it is parsed. */
typedef struct {
  tfcap_stage info;
  const char *origin;
  bool builtin;
  stage_kind kind;
  const char *inputs[MAX_INPUTS + 1];
  bool delayed[MAX_INPUTS]; /* The input is read from the frame before. */
  int num_inputs, passes;
  GPtrArray *params;     /* Of tfcap_param. */
  GHashTable *constants; /* The parameters that are declared structural. */
  GArray *lets, *rules;
  const term *width, *height, *skip;
  const term *reach; /* How far it reads in its first input, from where `motion` leads. Or NULL. */
  bool reach_is_live;
  bool separable;     /* A sample stage that gives weights, and is given its input under them. */
  const term *array;  /* The element type, followed by the dimensions. */
  bool moves;         /* What is at a place in its first input may be elsewhere in its result. */
  const term *motion; /* Where: a float[9] parameter's name, a list of 6 expressions, or NULL. */
  foreign *call;      /* Of one use of `kernel` or `capture`. */
  unsigned block[2];
  bool on_planes;  /* It treats all channels alike, so it can work on Y'CbCr planes. */
  bool opaque;     /* Opaque inputs give an opaque result. */
  bool uses_clock; /* Its code may read `frame` or `time`. */
  GString *about, *example;
  /* Each a line marker and an #include, taken out of `code`, which goes inside a namespace. */
  GPtrArray *includes;
  GString *code;
  syntax tree;
} stage;

stage *stage_new(const char *origin);
/* Fills in `info`, once the rest is complete. */
void stage_publish(stage *self);
tfcap_status stage_parse(const char *text, const char *origin, bool builtin, stage **out);
tfcap_status stage_load(const char *path, position named_at, stage **out);
stage *stage_ref(const stage *self);
void stage_unref(void *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stage, stage_unref)

/* The built-in stages, sorted by name. */
const GPtrArray *builtin_stages(void);
/* A copy of its own of one, by the name of its file. */
stage *load_builtin(const char *file);
/* The stage of a `pixel{ code }`. */
stage *stage_from_code(const token *code);

/* The index of the parameter or input, or -1. */
int stage_find_param(const stage *self, const char *name);
int stage_find_input(const stage *self, const char *name);
static inline const tfcap_param *stage_param(const stage *self, guint index) {
  return self->params->pdata[index];
}

/* Whether its value is numbers, which can be read and set. */
static inline bool param_is_numbers(const tfcap_param *param) {
  return param->type < TFCAP_TYPE_CUBE;
}
/* The index of its one parameter of type regions, or -1. */
int stage_find_regions(const stage *self);

/* Fills `code`, `includes` and `uses_clock` from a stage's whole text. */
void stage_take_code(stage *self, const char *text);

/* Parses the rest of a `//!param` line. */
tfcap_status stage_parse_param(stage *self, scanner *in);

/* What a name in a directive's expression stands for. */
typedef struct {
  enum {
    NAME_CONSTANT, /* `index` is its value. */
    NAME_PARAM,
    NAME_PARAM_COUNT,
    NAME_PARAM_COLUMNS,
    NAME_LET,
    NAME_WIDTH, /* Of input `index`. */
    NAME_HEIGHT,
    NAME_WANTED, /* The output's: 0 is the width, and 1 the height. */
    NAME_MOSAIC,
  } kind;
  int index;
} stage_name;
tfcap_status stage_resolve(const stage *self, const term *name, stage_name *out);
