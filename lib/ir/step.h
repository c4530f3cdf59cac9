/* A step is a node of the program for one kind of input, with all that this input decides. */
#pragma once

#include "lang/foreign.h"
#include "lang/program.h"
#include "media/box_layout.h"
#include "media/type.h"

enum { NONE = -1, SEVERAL_INPUTS = -2 };

/* The items that a step works on. A batch that comes from `in` has a step for each kind of item. */
enum { EVERY_ITEM = -1, MISSING_ITEMS = -2 };
typedef struct {
  int count; /* The number of items, or 0 if the step is not a batch. */
  int kind;  /* The kind of item that the step works on, or EVERY_ITEM or MISSING_ITEMS. */
} batching;

/* The items of a batch become one picture or array through steps of their own. */
typedef enum {
  ROLE_STAGE,   /* The step does what its stage says. */
  ROLE_ADAPTER, /* It converts its input to the light of step `partner`, from another source. */
  ROLE_PART,    /* It puts the items of its input into their places in step `partner`. */
  ROLE_BLANK,   /* It fills the places in step `partner` that have no item. */
  ROLE_WHOLE,   /* The gathered picture or array. Its parts are the steps from `partner` on. */
} step_role;

typedef struct {
  const node *node; /* Its `inputs` and `fed_back` are indices of steps. */
  value *values;    /* A copy of the node's values, which holds still while a frame is set up. */
  double *lets;
  /* The step's own index. If it is skipped, that of the step whose picture it passes on. */
  int result;
  value_type type;
  bool linear;       /* With these values, its function only takes a weighted mean. */
  bool is_heavy;     /* With these values, its code needs more registers than most. */
  bool weighs_alpha; /* Its input may have alpha, and its means weigh colours by alpha. */
  /* For foreign code, the media in which it gets each input, or zeros for a plain array. */
  media *taken;
  media *prepared;         /* The array that each prelude of its stage makes. */
  signature *tensors;      /* Set for a model, and for a `capture` that lists its outputs. */
  struct placing *placing; /* Set for a stage that takes boxes. */
  ChosenLayout chosen;     /* The classes that a stage which takes or makes boxes has chosen. */
  bool loops_alpha;        /* The result that it reads from the frame before may be transparent. */

  int written, variant; /* The program's node, and which of its steps this is: see ir/expand.h. */
  tfcap_media *wanted;  /* The media that its stage file sees as `wanted`. */
  step_role role;
  int partner; /* The index of another step, whose meaning depends on `role`. */
  int source;  /* The input step that it is made from, or NONE, or SEVERAL_INPUTS. */
  int port;    /* For an input, the index of its port. */

  batching batch;
  int item;                   /* If the stage makes a batch, the item that `lets` are for. */
  double *item_lets;          /* The `lets` of all items, one after another. */
  pixel_origin *item_origins; /* Each item's origin, or NULL if all have that of `type`. */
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
