/* What one tfcap_frame brings and asks for, listed by endpoint. */
#pragma once

#include "runtime/cadence.h"

typedef struct {
  const port *port; /* NULL if this frame has nothing there. */
  tfcap_frame frame;
  int kind;        /* Of an item of `in`, or NONE if that is missing. */
  cadence cadence; /* Of an input, for this launch. That of DEFAULT_INPUT is the launch's own. */
  /* As the last launch that had it left them. */
  cadence last;
  int last_kind;
} endpoint;

typedef struct {
  const ir *ir;
  endpoint *at;
  int count; /* Those of pictures and arrays that frames bring in planes. */
  int items_in, items_out, num_items_out;
} endpoints;

/* As for a first frame without any items. */
void endpoints_init(endpoints *self, const ir *program);
void endpoints_clear(endpoints *self);

/* Checks a frame and those of its other ports, and takes them as those of the next launch. */
tfcap_status endpoints_read(endpoints *self, const tfcap_frame *frame);
/* After that launch has been made. */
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
