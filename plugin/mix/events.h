/* The events that tfcapmix sends downstream. An item's pad has those of its camera, and the other pads have
 * those of the mixer's own stream. All of this is for the aggregator's thread. */
#pragma once

#include "roster.h"

typedef struct {
  Engine *engine;
  GPtrArray *sticky; /* Of the mixer's own stream, as in sticky.h. */
  guint32 seqnum;    /* The seqnum of the inputs' latest segment. */
} Events;

void events_start(Events *self);
void events_stop(Events *self);
void events_set_segment(Events *self, const GstSegment *segment);

/* Sends what has to come before the output's caps. No frame may be in flight. */
void events_start_stream(Events *self, const GPtrArray *feeds, const SetupOutput *output);
/* Sends the sticky events that have to come before this tick's frame. */
GstFlowReturn events_catch_up(Events *self, const GPtrArray *feeds, const Tick *tick);
/* Sends an event that is not sticky behind the frames so far, from the outputs that its stream is a part of. */
void events_forward(Events *self, const Feed *from, GstEvent *event);

/* Sends EOS from the pad of each item whose stream is over. True if all streams are. The pad then
 * stays ended until a seek, because much of what may follow it cannot start again. */
bool events_end_finished_items(Events *self, const GPtrArray *feeds);
/* Sends EOS from all pads but `src`, which the base class ends. */
void events_end_request_pads(Events *self);
