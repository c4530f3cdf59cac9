/* Moves all inputs to one time. */
#pragma once

#include "roster.h"

/* Whether each input can seek, or is a still picture and so need not. */
bool seek_is_possible(const Roster *roster);

/* Takes the event. `forward` is the base class's function, which sends it upstream of each sink pad and
 * then waits for all of those to be flushed. */
bool seek_send(const Roster *roster, GstEvent *seek,
               gboolean (*forward)(GstAggregator *, GstEvent *));
