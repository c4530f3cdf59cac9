/* The field `tensors` of video caps, in which GStreamer 1.28 tells decoders what tensors the
 * buffers bring. Each attached array is a group of its own. The arrays' shapes can depend on the
 * size of any output, so caps are chosen without the field, and get it last. */
#pragma once

#include "setup.h"

/* Gives the field to the outputs of a setup that has all its ports. Fails if downstream then refuses one. */
bool tensor_groups_announce(Setup *setup, Error *error);

/* Whether the output is a camera's own, and gets only that camera's row of the array with this label. */
bool tensor_groups_takes_row(const Setup *setup, const SetupOutput *output, const char *label);

/* Whether the array is for yolov8tensordec, which expects the usual layout to be labelled
 * column-major. */
bool tensor_is_yolo(const char *id, const char *type, int rank, const size_t *shape);
