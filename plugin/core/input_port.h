/* A sink pad's side of the engine: its caps, its segment, and the memory that it offers upstream. */
#pragma once

#include "caps_transform.h"
#include "mapping.h"
#include "port_config.h"

typedef struct InputPort InputPort;

InputPort *input_port_new(GstPad *pad);
void input_port_free(InputPort *self);
void input_port_reset(InputPort *self);

/* Any thread may call these three. */

/* The latest that upstream has sent, or NULL. */
GstCaps *input_port_ref_caps(InputPort *self);
/* `source` is the pad whose peer has the say. */
void input_port_answer_caps(InputPort *self, const CapsRules *rules, GstPad *source,
                            GstQuery *query);
void input_port_answer_accept(const CapsRules *rules, GstQuery *query);

/* The rest is for the streaming thread. */

/* Takes note of caps and segments. */
void input_port_follow_event(InputPort *self, GstEvent *event);
/* Asks upstream to choose its memory again, if what the port would offer has changed. */
void input_port_configure(InputPort *self, const PortConfig *config);
/* `source` is the pad whose peer gets the buffers that pass through. */
bool input_port_propose_allocation(InputPort *self, const PortConfig *config,
                                   tfcap_program *program, GstPad *source, GstQuery *query);

typedef struct {
  GstClockTime stream_time, running_time;
} Times;
Times input_port_times(const InputPort *self, GstBuffer *buffer);

bool input_port_map(InputPort *self, const PortConfig *config, GstBuffer *buffer, Mapping *mapping,
                    tfcap_plane *planes, Error *error);
