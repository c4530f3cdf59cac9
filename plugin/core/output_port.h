/* A source pad's side of the engine: it sends caps, agrees on a pool with downstream, and pushes. It needs
 * nothing of a base class, so it serves any source pad. */
#pragma once

#include "port_config.h"

typedef struct OutputPort OutputPort;

OutputPort *output_port_new(GstPad *pad);
void output_port_free(OutputPort *self);
/* Lets go of its pool, and forgets what it has pushed. */
void output_port_reset(OutputPort *self);
GstPad *output_port_pad(const OutputPort *self);

/* Any thread may call these two. */

/* False unless a frame that was on the device has been pushed since the last flush. */
bool output_port_answer_position(OutputPort *self, GstQuery *query);
/* Takes a navigation event, and gives it with its place as it lies in the input. */
GstEvent *output_port_map_navigation(OutputPort *self, GstEvent *event);

/* These are for the streaming thread. */

/* Sends the caps, and makes a pool. No frame may be in flight. */
bool output_port_configure(OutputPort *self, const PortConfig *config, Error *error);
/* A buffer for a frame of `bytes`. Only GST_FLOW_ERROR comes with an error. */
GstFlowReturn output_port_acquire(OutputPort *self, const PortConfig *config, gsize bytes,
                                  GstBuffer **out, Error *error);
/* Whether downstream can read this buffer of the input as it is laid out. */
bool output_port_can_pass(OutputPort *self, const PortConfig *config, GstBuffer *buffer);
void output_port_flush(OutputPort *self);

/* Takes the buffer. `to_input` is as `to_source` in tfcap_results, but not NULL. */
GstFlowReturn output_port_push(OutputPort *self, GstBuffer *buffer, const double to_input[9],
                               bool was_on_device);
