/* What a program does with one kind of input, in two forms:
 *
 *   nodes -infer-> steps, each with a type -lower-> ops
 *
 * Caps negotiation needs only the steps. */
#pragma once

#include "ir/op.h"

/* Anything that enters or leaves with a frame. */
typedef struct {
  tfcap_port_kind kind;
  const step *step; /* That it feeds or comes from. */
  media output;     /* Of an output: for the frame that is being set up. */
  bool unused;      /* Frames do not bring this output. */
  row_range rows;   /* Of an input: those that can make a difference. */
} port;

/* The ports that `in` and `out` of a tfcap_frame stand for. */
enum { DEFAULT_INPUT, DEFAULT_OUTPUT };

/* `input_bytes` while there is no frame. */
#define UNSIZED SIZE_MAX

typedef struct {
  tfcap_program *program;
  GArray *steps, *ops; /* Each comes after its inputs, except those that are fed back. */
  GPtrArray *ports;
  GPtrArray *own_nodes; /* Of the steps that the program's text does not name. */
  /* Draws into the input, so all other steps see its result in place of that. NULL for none. */
  const step *overlays;
  tfcap_media wanted; /* What stage files know as `wanted`. */
  size_t input_bytes; /* That the types are inferred for, if the input leaves that to each frame. */
} ir;

static inline step *ir_step(const ir *self, int i) {
  return &g_array_index(self->steps, step, (guint)i);
}
static inline op *ir_op(const ir *self, int i) { return &g_array_index(self->ops, op, (guint)i); }
static inline port *ir_port(const ir *self, int i) { return self->ports->pdata[i]; }

/* The step that gives a step's input, past any that are skipped. */
static inline const step *step_input(const ir *self, const step *user, int index) {
  return ir_step(self, ir_step(self, user->node->inputs[index])->result);
}
static inline const value_type *input_type(const ir *self, const step *user, int index) {
  return &step_input(self, user, index)->type;
}
/* The step whose result a step reads from the frame before, or NULL. */
static inline const step *step_feedback(const ir *self, const step *user) {
  const int source = node_feedback(user->node);
  return source ? ir_step(self, ir_step(self, source)->result) : NULL;
}
static inline op *op_input(const ir *self, const op *user, int index) {
  return ir_op(self, user->inputs[index].op);
}

static inline const media *port_media(const port *self) {
  return self->kind == TFCAP_PORT_OUTPUT ? &self->output : &self->step->type.data;
}

/* Starts it with the program's values as they are now. */
void ir_init(ir *self, tfcap_program *program);
void ir_clear(ir *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ir, ir_clear)

/* Adds a step of a built-in stage with its default values, whose input is `source`. There is room
 * for MAX_ADDED_STEPS, so that pointers to steps stay valid. */
enum { MAX_ADDED_STEPS = 4 };
step *ir_add_step(ir *self, stage *def, const step *source);

/* Gives its index. */
int ir_add_port(ir *self, tfcap_port_kind kind, const step *owner);

/* Copies the program's live values into the steps. True if that may have moved a pixel or changed
 * how far one reads. */
bool ir_take_live_values(ir *self);

/* Tells the program that a filter has started with these steps: what its expressions of sizes came to,
 * and that its values count as moved if they change from now on. */
void ir_record_start(const ir *self);

/* Fails for a step that is an array which cannot be seen as a picture. */
tfcap_status step_check_picture(const step *self);

/* Puts the place and the step's label before the last error, unless `status` is TFCAP_OK. */
tfcap_status step_blame(const step *failed, position at, tfcap_status status);
