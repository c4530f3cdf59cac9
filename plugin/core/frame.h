/* One launch of a setup's filter, with the buffers that go in and come out. */
#pragma once

#include "fields.h"
#include "setup.h"

typedef struct {
  /* Whoever launches the frame fills these in. Without a buffer, an item is missing. */
  GstBuffer *buffer;
  InputPort *port; /* Only for the launch. NULL for a blank picture. */
  FieldLaunch field;
  int number;
  bool is_fresh;      /* No frame before has had this picture. */
  bool starts_afresh; /* It does not follow the input's picture before. */

  bool is_valid; /* It is a picture of the stream. */
  Mapping map;
  GArray *regions; /* Of Region, if the graph reads them. */
} FrameInput;

typedef struct {
  bool is_written;   /* The filter writes it, or the input itself goes out. */
  GstBuffer *buffer; /* NULL as long as the input itself is to go out. */
  Mapping map;
  tfcap_media made;     /* What goes out. */
  void *device_pointer; /* Of that, if it is on the device. */
  double to_input[9];   /* Takes a place in the output to the input, or else only scales it. */
} FrameOutput;

typedef struct {
  const Setup *setup;
  FrameInput *inputs; /* One for each of the setup's, like the next. */
  FrameOutput *outputs;
  guint input_room, output_room;

  /* Whoever launches it fills these in. */
  FieldLaunch timing;
  int number;
  bool starts_afresh; /* It does not follow the frame before. */
  bool follows_drop;  /* Its outputs have to say so. */
  bool posts_reports;
  bool is_profiled;

  GstMessage *message; /* To be posted before the outputs are pushed, or NULL. */
  bool lost_regions;   /* An input had regions, which cannot follow the picture. */
} Frame;

/* Makes it an empty frame of this setup. It starts as zeros, and keeps its arrays from one use to the next. */
void frame_begin(Frame *self, const Setup *setup);

/* Gets the outputs' buffers, and submits the frame if the setup has a filter. Only GST_FLOW_ERROR comes
 * with an error. */
GstFlowReturn frame_launch(Frame *self, Error *error);

/* Waits for the frame, by polling until the monotonic time `spin_until`. Then it completes each output's
 * buffer, or drops it if it is not to be pushed, and fills in the last two fields. */
bool frame_receive(Frame *self, GstElement *element, gint64 spin_until, Error *error);

void frame_clear(Frame *self);
void frame_free_storage(Frame *self);

/* The frame's side of one of its setup's inputs. */
static inline FrameInput *frame_input(const Frame *self, const SetupInput *input) {
  return &self->inputs[input - self->setup->inputs];
}
