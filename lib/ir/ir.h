/* What a program does with one kind of input, in two forms:
 *
 *   nodes -expand, infer-> steps, each with a type -lower-> ops
 *
 * Caps negotiation needs only the steps. */
#pragma once

#include "ir/op.h"
#include "ir/request.h"
#include "lang/batches.h"

/* Anything that enters or leaves with a frame. A batch that comes from `in` has a port for each
 * kind. */
typedef struct {
  tfcap_port_kind kind;
  const step *step; /* The step that the port feeds or comes from. */
  int endpoint;     /* The endpoint with its data. For a batch, that of the first item. */
  bool unused;      /* Frames have no data for this port. */
  row_range rows;   /* For an input, the rows that can affect a result. */

  /* Only an output has the following. */
  int output_index;    /* Its index among the program's outputs. */
  tfcap_media *wanted; /* Points into the request. */
  media output;        /* Its media in the frame that is being set up. */
  media cell;          /* The media of one item, if items are packed straight into a grid. */
} port;

/* An endpoint is one picture or array that a frame brings or gets. `in` and `out` of a tfcap_frame
 * are the first two endpoints, and also the first two ports. Then come the named inputs, the named
 * outputs, the items of `in`, the items of the main output, and last the small arrays that travel
 * with a frame. */
enum { DEFAULT_INPUT, DEFAULT_OUTPUT, FIRST_NAMED_INPUT };

/* The value of `input_bytes` while there is no frame. */
#define UNSIZED SIZE_MAX

typedef struct {
  tfcap_program *program;
  GArray *steps, *ops; /* Each comes after its inputs, except those that are fed back. */
  GPtrArray *ports;
  GPtrArray *own_nodes; /* Each step's copy of its node. */
  request request;
  int num_inputs;    /* How many of the first steps are inputs. */
  int num_endpoints; /* How many endpoints have been given out. */
  /* The step that draws overlays into the input, or NULL. All other steps read its result in place
   * of the input. */
  const step *overlays;
  /* If each frame decides the input's size, the size that the types are now inferred for. */
  size_t input_bytes;

  /* ir/expand.c fills in the following. */
  batch_source *batches; /* By node. */
  int *picks;            /* By node: the index that an `item` picks. */
  GHashTable *variants;  /* The index of the step for each variant of each node. */
  bool reads_items;      /* Some step or output uses all items of `in`, and not just picked ones. */
} ir;

static inline int ir_named_output(const ir *self, int index) {
  return FIRST_NAMED_INPUT + self->request.num_inputs + index;
}
static inline int ir_items_in(const ir *self) {
  return ir_named_output(self, self->request.num_outputs);
}

static inline step *ir_step(const ir *self, int i) {
  return &g_array_index(self->steps, step, (guint)i);
}
static inline op *ir_op(const ir *self, int i) { return &g_array_index(self->ops, op, (guint)i); }
static inline port *ir_port(const ir *self, int i) { return self->ports->pdata[i]; }

/* The step that gives a step's input. If that step is skipped, this is the one whose picture it
 * passes on. */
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

/* Whether frames have planes for the port. */
static inline bool port_has_planes(const port *self) {
  return (self->kind == TFCAP_PORT_INPUT || self->kind == TFCAP_PORT_OUTPUT) && !self->unused;
}

/* How many pictures or arrays a full frame has for the port, if all items are of the first kind. */
static inline size_t port_count(const port *self) {
  return self->step->batch.kind > 0 ? 0 : (size_t)MAX(self->step->batch.count, 1);
}

static inline const media *port_media(const port *self) {
  return self->kind == TFCAP_PORT_OUTPUT ? &self->output : &self->step->type.data;
}

/* Initializes `self` without any steps. */
void ir_init(ir *self, tfcap_program *program);
/* Initializes `self` with one step for each node, and with the values as they are now. This needs
 * no input, and infers no types. */
void ir_init_as_written(ir *self, tfcap_program *program);
void ir_clear(ir *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ir, ir_clear)

/* The next two calls invalidate pointers to steps, unless ir_reserve_steps has made room. */

/* Adds a step with a copy of the node, and of its values. The caller holds the program's lock. */
step *ir_copy_node(ir *self, const node *from);
/* Adds a step of a built-in stage with its default values, whose input is step `source`. */
step *ir_add_step(ir *self, stage *def, int source);
void ir_reserve_steps(ir *self, int more);

/* Adds a port. If `endpoint` is NONE, the port gets new endpoints. */
port *ir_add_port(ir *self, tfcap_port_kind kind, const step *owner, int endpoint);

/* Copies the program's live values into the steps. Returns true if that may have changed how a
 * stage moves pixels, or how far it reads. */
bool ir_take_live_values(ir *self);

/* Tells the program that a filter has started with these steps. The program gets the results of its
 * formulas, and from now on notes which values are changed. */
void ir_record_start(const ir *self);

/* Fails for a step that is an array which cannot be seen as a picture. */
tfcap_status step_check_picture(const step *self);
tfcap_status step_check_array(const step *self);

/* Puts the place and the step's label before the last error, unless `status` is TFCAP_OK. */
tfcap_status step_blame(const step *failed, position at, tfcap_status status);
