/* One launch of a setup's filter, with the buffers that go in and come out. */
#pragma once

#include "fields.h"
#include "setup.h"

typedef struct {
  /* Whoever launches the frame fills these in. Without a buffer, an item is missing. */
  GstBuffer *buffer;
  InputPort *port; /* Valid only during the launch. NULL for a blank picture. */
  FieldLaunch field;
  int number;
  bool is_fresh;      /* No frame before has had this picture. */
  bool starts_afresh; /* The picture does not follow on from the input's last one. */

  bool is_valid; /* The picture is from the stream, and is not a blank. */
  Mapping map;
  GArray *regions; /* Of Region, if the graph reads them. */
} FrameInput;

typedef struct {
  bool is_written;   /* The frame has this output, from the filter or passed through. */
  GstBuffer *buffer; /* NULL as long as the input itself is to go out. */
  Mapping map;
  tfcap_media made;     /* Describes what goes out. */
  void *device_pointer; /* The address of the result, if it is on the device. */
  /* Maps a place in the output to the input. If no exact matrix is known, it only scales. */
  double to_input[9];
} FrameOutput;

typedef struct {
  const Setup *setup;
  FrameInput *inputs; /* This and `outputs` have one entry for each of the setup's. */
  FrameOutput *outputs;
  guint input_room, output_room;

  /* Whoever launches the frame fills these in. */
  FieldLaunch timing;
  int number;
  bool starts_afresh; /* The frame does not follow on from the one before. */
  bool follows_drop;  /* A frame was dropped, so the outputs get the DISCONT flag. */
  bool posts_reports;
  bool is_profiled;

  GstMessage *message; /* To be posted before the outputs are pushed, or NULL. */
  bool lost_regions;   /* An input had regions that could not follow the picture. */
} Frame;

/* Makes `self` an empty frame of this setup. A Frame starts as zeros, and keeps its arrays from one
 * use to the next. */
void frame_begin(Frame *self, const Setup *setup);

void frame_unmap(Frame *self);
void frame_clear(Frame *self);
void frame_free_storage(Frame *self);

/* The frame's side of one of its setup's inputs. */
static inline FrameInput *frame_input(const Frame *self, const SetupInput *input) {
  return &self->inputs[input - self->setup->inputs];
}
