/* Reads a tfcap_frame into a list of endpoints. An endpoint is one picture or array that enters or
 * leaves with the frame, such as one item of `in`. */
#pragma once

#include "runtime/cadence.h"

typedef struct {
  const port *port; /* NULL if this frame has nothing there. */
  tfcap_frame frame;
  int kind; /* For an item of `in`, its kind, or NONE if it is missing. */
  /* For an input, its cadence in this launch. DEFAULT_INPUT's is also that of the launch as a
   * whole. */
  cadence cadence;
  /* The cadence and the kind in the last launch that brought this endpoint. */
  cadence last;
  int last_kind;
} endpoint;

typedef struct {
  const ir *ir;
  endpoint *at;
  int count; /* The number of endpoints whose data comes or goes in a frame's planes. */
  int items_in, items_out, num_items_out;
} endpoints;

/* Sets the endpoints up as for a first frame without any items. */
void endpoints_init(endpoints *self, const ir *program);
void endpoints_clear(endpoints *self);

/* Checks a frame, with the frames of its items and named ports, and takes it for the next
 * launch. */
tfcap_status endpoints_read(endpoints *self, const tfcap_frame *frame);
/* Call this once that launch has been made, so that the next frame follows it. */
void endpoints_advance(endpoints *self);

static inline bool endpoint_is_output(const endpoints *self, int index) {
  return index == DEFAULT_OUTPUT || index >= self->items_out ||
         (index >= ir_named_output(self->ir, 0) && index < self->items_in);
}

static inline const tfcap_plane *endpoint_planes(const endpoint *self) {
  return self->port->kind == TFCAP_PORT_OUTPUT ? self->frame.out : self->frame.in;
}

/* Puts the endpoint's name before the last error, unless `status` is TFCAP_OK. */
tfcap_status endpoints_blame(const endpoints *self, int index, tfcap_status status);

/* Whether a step of a batch has work on this item. */
bool endpoints_have_item(const endpoints *self, const step *of, int item);

/* The endpoint of the input whose frames and fields a step follows, or else DEFAULT_INPUT. */
const endpoint *endpoints_source(const endpoints *self, const step *of, int item);
