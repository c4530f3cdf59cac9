/* What tfcapmix does on the aggregator's thread: it chooses each frame's pictures, negotiates, and launches. */
#pragma once

#include "roster.h"

typedef struct Mixer Mixer;

Mixer *mixer_new(GstAggregator *element);
void mixer_free(Mixer *self);
Roster *mixer_roster(Mixer *self);

/* Posts an error message if it fails. */
bool mixer_start(Mixer *self);
void mixer_stop(Mixer *self);

/* The rest is for the aggregator's thread. */

/* These implement GstAggregator's methods `aggregate` and `get_next_time`. */
GstFlowReturn mixer_aggregate(Mixer *self, bool is_timeout);
GstClockTime mixer_next_time(Mixer *self);

/* Takes note of a serialized event other than a flush. Returns true if the base class needs the
 * event too. */
bool mixer_follow_event(Mixer *self, Feed *feed, GstEvent *event);
