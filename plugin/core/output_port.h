/* A source pad's side of the engine: it sends caps and other sticky events, agrees on a pool with
 * downstream, and pushes. It needs nothing of a base class, so it serves any source pad. */
#pragma once

#include "port_config.h"

typedef struct OutputPort OutputPort;

/* For a pad whose base class has to send its caps and buffers itself, with the events before them. */
typedef struct {
  void (*send_caps)(GstPad *pad, GstCaps *caps);
  GstFlowReturn (*push)(GstPad *pad, GstBuffer *buffer);
} PadDriver;

/* What the pad gives. */
typedef struct {
  const char *name; /* Of an `output`, interned. NULL for the main output and its items. */
  bool is_item;
  guint item;
} OutputRole;

/* `driver` may be NULL. */
OutputPort *output_port_new(GstPad *pad, OutputRole role, const PadDriver *driver);
OutputPort *output_port_ref(OutputPort *self);
void output_port_unref(OutputPort *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputPort, output_port_unref)
/* Lets go of the port's pool, and forgets what the port has pushed. */
void output_port_reset(OutputPort *self);

/* Any thread may call these. */

GstPad *output_port_pad(const OutputPort *self);
OutputRole output_port_role(const OutputPort *self);
/* Whether the port is that of the pad `src`. */
bool output_port_is_main(const OutputPort *self);
/* Returns false unless a frame that was on the device has been pushed since the last flush. */
bool output_port_answer_position(OutputPort *self, GstQuery *query);
/* Takes a navigation event, and returns it with its coordinates mapped to the input. */
GstEvent *output_port_map_navigation(OutputPort *self, GstEvent *event);
/* Downstream's answer to the latest buffer. */
GstFlowReturn output_port_flow(OutputPort *self);

/* These are for the streaming thread. */

/* Whether the pad has been linked or unlinked, or asked to reconfigure, since
 * output_port_refresh. */
bool output_port_has_changed(const OutputPort *self);
/* Takes note of such a change. After a change, or with `anyway`, the port is stale until it is
 * configured. */
void output_port_refresh(OutputPort *self, bool anyway);
bool output_port_is_stale(const OutputPort *self);

/* Sends the caps, and makes a pool. No frame may be in flight. */
bool output_port_configure(OutputPort *self, const PortConfig *config, Error *error);
/* Gets a buffer for a frame of `bytes`. Only GST_FLOW_ERROR comes with an error. */
GstFlowReturn output_port_acquire(OutputPort *self, const PortConfig *config, gsize bytes,
                                  GstBuffer **out, Error *error);
/* Whether downstream can read this buffer of the input as it is laid out. */
bool output_port_can_pass(OutputPort *self, const PortConfig *config, GstBuffer *buffer);
void output_port_flush(OutputPort *self);

/* These send the events of a stream, which `sticky` has as in sticky.h. No frame may be in flight. */

/* Sends the stream-start event with an id of the pad's own, unless it has gone out already. Call
 * this before sending the caps. */
void output_port_start_stream(OutputPort *self, const GPtrArray *sticky);
/* Whether output_port_catch_up has anything to send. It may be asked with frames in flight. */
bool output_port_lags(const OutputPort *self, const GPtrArray *sticky, bool is_upright);
/* Sends the sticky events that have not gone out yet. With `is_upright`, the tags are changed to
 * say that the pictures are upright. */
void output_port_catch_up(OutputPort *self, GPtrArray *sticky, bool is_upright);
bool output_port_has_ended(const OutputPort *self);
/* Sends this EOS event, unless the stream has ended already. */
void output_port_end_stream(OutputPort *self, const GPtrArray *sticky, GstEvent *eos);

/* Takes the buffer. `to_input` is as `to_source` in tfcap_results, but not NULL. */
GstFlowReturn output_port_push(OutputPort *self, GstBuffer *buffer, const double to_input[9],
                               bool was_on_device);
