/* Launches a frame, and finishes it when the device is done. */
#pragma once

#include "frame.h"

/* Gets the outputs' buffers, and submits the frame if the setup has a filter. Only GST_FLOW_ERROR
 * comes with an error. */
GstFlowReturn frame_launch(Frame *self, Error *error);

/* Waits for the frame, by polling until the monotonic time `spin_until`. Then it completes each
 * output's buffer, or drops it if it is not to be pushed, and fills in `message` and
 * `lost_regions`. */
bool frame_receive(Frame *self, GstElement *element, gint64 spin_until, Error *error);
