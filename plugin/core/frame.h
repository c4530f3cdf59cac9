/* One buffer's way through a setup: its launch, and what its output gets afterwards. */
#pragma once

#include "fields.h"
#include "output_port.h"

typedef struct {
  /* Whoever launches it fills these in. */
  const Setup *setup;
  GstBuffer *in;
  FieldLaunch field;
  int number;
  bool starts_afresh; /* It does not follow the frame before. */
  bool follows_drop;  /* Its output has to say so. */
  bool posts_reports;
  bool is_profiled;

  GstBuffer *out; /* NULL as long as the input itself is to go out. */
  Mapping in_map, out_map;
  tfcap_media made;     /* What goes out. */
  void *device_pointer; /* Of that, if it is on the device. */
  double to_input[9];   /* Takes a place in the output to the input, or else only scales it. */
  GstMessage *message;  /* To be posted before the output is pushed, or NULL. */
  bool lost_regions;    /* The input had regions, which cannot follow the picture. */
} Frame;

/* Gets the output, and submits the frame if the setup has a filter. Only GST_FLOW_ERROR comes with an
 * error. */
GstFlowReturn frame_launch(Frame *self, InputPort *input, OutputPort *output, Error *error);

/* Waits for the frame, by polling until the monotonic time `spin_until`. Then it completes `out`,
 * or drops it if it is not to be pushed, gives the input back, and fills in the last three fields. */
bool frame_receive(Frame *self, GstElement *element, gint64 spin_until, Error *error);

void frame_clear(Frame *self);
