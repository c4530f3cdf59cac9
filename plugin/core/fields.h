/* The launches that a buffer of interlaced video takes, and the times of their outputs. */
#pragma once

#include "input_port.h"

typedef struct {
  unsigned flags; /* Of tfcap_frame_flags. */
  GstClockTime pts, duration;
  Times times;
  bool is_repeat; /* An earlier launch has used the same buffer. */
  bool is_silent; /* No output is pushed for it. */
  /* The times of its whole frame, for an output that gets only the first field. */
  GstClockTime frame_pts, frame_duration;
} FieldLaunch;

/* Fills in the buffer's launches and returns their number: 1 or 2, or 0 after an error.
 * `frames_out` is how many frames the program makes of each interlaced frame, as in Route. */
guint fields_plan(const Format *format, unsigned frames_out, GstBuffer *buffer, Times times,
                  FieldLaunch out[2], Error *error);

/* Whether an output with this `frames_out` gets a buffer from the launch. */
bool fields_are_pushed(const FieldLaunch *self, unsigned frames_out);

/* Corrects the flags and times that a deinterlaced output has got from its input. */
void fields_stamp(const FieldLaunch *self, const Format *in, unsigned frames_out, GstBuffer *out);
