/* A sink pad's side of the engine: its caps, its segment, and the memory that it offers upstream. */
#pragma once

#include "caps_transform.h"
#include "mapping.h"
#include "port_config.h"

typedef struct InputPort InputPort;

InputPort *input_port_new(GstPad *pad);
void input_port_free(InputPort *self);
void input_port_reset(InputPort *self);

/* Any thread may call these five. */

/* The latest caps that upstream has sent, or NULL. */
GstCaps *input_port_ref_caps(InputPort *self);
/* Returns false, and gives an upright orientation, as long as an orientation tag may still come. */
bool input_port_orientation(InputPort *self, tfcap_orientation *out);
/* The peers of all `count` source pads have a say, each with its own rules. */
void input_port_answer_caps(InputPort *self, const CapsRules *rules, GstPad *const *sources,
                            guint count, GstQuery *query);
/* `program` is NULL for a graph that is bad. */
void input_port_answer_accept(const tfcap_program *program, GstQuery *query);
/* Answers an allocation query with memory for the caps that it names, whatever those of `config` are. */
bool input_port_offer_memory(InputPort *self, const PortConfig *config, tfcap_program *program,
                             GstQuery *query);

/* The rest is for the streaming thread. */

/* Takes note that a buffer has come, so that a stream without an orientation tag is upright. */
void input_port_settle_orientation(InputPort *self);
/* Takes note of caps, segments and tags. */
void input_port_follow_event(InputPort *self, GstEvent *event);
/* The stream's sticky events so far, as sticky_with gives them. */
GPtrArray *input_port_sticky(const InputPort *self);
const GstSegment *input_port_segment(const InputPort *self);
/* Asks upstream to choose its memory again, if what the port would offer has changed. */
void input_port_configure(InputPort *self, const PortConfig *config);
/* `source` is the pad whose peer gets the buffers that pass through. */
bool input_port_propose_allocation(InputPort *self, const PortConfig *config,
                                   tfcap_program *program, GstPad *source, GstQuery *query);

typedef struct {
  GstClockTime stream_time, running_time;
  double rate;           /* Of the segment. */
  GstClockTimeDiff step; /* From the timestamp before. It is nonsense after a jump. */
} Times;
/* Call this once for each buffer. */
Times input_port_times(InputPort *self, GstBuffer *buffer);

bool input_port_map(InputPort *self, const PortConfig *config, GstBuffer *buffer, Mapping *mapping,
                    tfcap_plane *planes, Error *error);

/* Whether the buffer is empty, and only marks time. */
static inline bool buffer_is_gap(GstBuffer *buffer) {
  return GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0;
}
