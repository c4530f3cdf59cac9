/* Where a buffer shows the pictures of a frame's inputs, and so where their boxes lie on it. */
#pragma once

#include "frame.h"

/* The place of one input's picture. */
typedef struct {
  const SetupInput *input;
  double to_source[9];
  double bounds[4]; /* The x, y, width and height of the part of the buffer that shows it. */
  /* In a grid of crops, the item of this cell, which stands for its own object only. Otherwise NULL. */
  const tfcap_results *crop;
  bool is_cell; /* The view is a cell of a grid. */
} View;

/* Takes a box of x, y, width and height from the source to the buffer, and cuts it to the view. False if none
 * of it shows. */
bool view_place(const View *self, double box[4]);

/* Whether the output is an array that shows no picture, so that its boxes stay in the input's pixels. */
bool views_are_unmoved(const tfcap_media *made, const tfcap_results *results);

/* These give a GArray of View. */

/* The views of a buffer whose places are in the input's own pixels. */
GArray *views_of_input(const SetupInput *input);
/* The array is empty if no matrix tells where the output shows its inputs' pixels. */
GArray *views_of_output(const Frame *frame, const SetupOutput *output, const FrameOutput *own,
                        const tfcap_results *results);

/* The view of the input's whole picture, or NULL. */
const View *views_find(const GArray *views, const SetupInput *input);

/* Gives the x, y, width and height on the buffer of a box of this input, in whole pixels and cut to the
 * view. False if none of it shows. `found_by` is as in tfcap_attachment. */
bool views_place(const GArray *views, const SetupInput *input, const tfcap_box *box,
                 const char *found_by, int out[4]);
