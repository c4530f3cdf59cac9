/* A node of the program, with what the input decides. */
#pragma once

#include "lang/foreign.h"
#include "lang/program.h"
#include "media/box_layout.h"
#include "media/type.h"

enum { NONE = -1, SEVERAL_INPUTS = -2 };

/* The items that a step works on. A batch that comes from `in` has a step for each kind of item. */
enum { EVERY_ITEM = -1, MISSING_ITEMS = -2 };
typedef struct {
  int count; /* 0 if it is no batch. */
  int kind;  /* It works only on the items of this kind; or one of the two above. */
} batching;

/* The items of a batch become one picture or array through steps of their own. */
typedef enum {
  ROLE_STAGE,   /* It does what its stage says. */
  ROLE_ADAPTER, /* It gives its input the light of step `partner`, which is from another source. */
  ROLE_PART,    /* It puts the items of its input into their places in step `partner`. */
  ROLE_BLANK,   /* It fills the places there that have no item. */
  ROLE_WHOLE,   /* All of those places. Its parts are the steps from `partner` on, by kind. */
} step_role;

typedef struct {
  const node *node; /* Its `inputs` and `fed_back` are indices of steps. */
  value *values;    /* A copy, so that it holds still while a frame is set up. */
  double *lets;
  int result; /* Its own index; for a skipped stage, that of the step whose picture it passes on. */
  value_type type;
  bool linear;        /* With these values, its function only takes a weighted mean. */
  bool is_heavy;      /* With these values, its code needs more registers than most. */
  bool weighs_alpha;  /* Its input may have alpha, and its means go by that. */
  media *taken;       /* Of foreign code, by input: how it gets a picture. Zeros for an array. */
  media *prepared;    /* By prelude of its stage: the array that it makes. */
  signature *tensors; /* Of a model, or of a `capture` that lists its outputs. */
  struct placing *placing; /* Of a stage that takes boxes. */
  ChosenLayout chosen;     /* Likewise, and of one that makes them. */
  bool loops_alpha;        /* The result that it reads from the frame before may be transparent. */

  int written, variant; /* The program's node, and which of its steps this is: see ir/expand.h. */
  tfcap_media *wanted;  /* What its stage file knows as `wanted`. */
  step_role role;
  int partner;
  int source; /* The input step that it is made from, or NONE, or SEVERAL_INPUTS. */
  int port;   /* Of an input. */

  batching batch;
  int item;                   /* Of a stage that makes a batch: the one that `lets` are for. */
  double *item_lets;          /* Those of all of its items, one after another. */
  pixel_origin *item_origins; /* NULL if each item has that of `type`. */
} step;

/* NULL for an input. */
static inline const stage *step_stage(const step *self) { return self->node->stage; }

/* The first number of a parameter. */
static inline double step_number(const step *self, const char *param) {
  return *self->values[stage_find_param(step_stage(self), param)].numbers;
}

static inline bool step_is_batch(const step *self) { return self->batch.count > 0; }

static inline bool batching_equal(batching a, batching b) {
  return a.count == b.count && a.kind == b.kind;
}

static inline const pixel_origin *step_origin(const step *self, int item) {
  return self->item_origins ? &self->item_origins[item] : &self->type.origin;
}
