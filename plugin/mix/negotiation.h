/* When tfcapmix needs a new setup, and at which frame rate. */
#pragma once

#include "events.h"

typedef struct {
  Roster *roster;
  /* Only the aggregator's thread uses the rest. */
  Rate fastest; /* The fastest rate of any input so far. */
  Rate rate;    /* The rate in the output caps. */
  bool is_needed;
  bool loses_pictures; /* The warning that `src_%u` pads lose pictures has been posted. */
} Negotiation;

/* A GraphTrial, for any thread. */
bool negotiation_try_program(void *negotiation, tfcap_program *program, Error *error);

/* These are for the aggregator's thread. */

void negotiation_start(Negotiation *self);
/* Chooses the rate again, as after an input's new caps. */
void negotiation_choose_rate(Negotiation *self);
/* Takes note of a new graph and of changes to the outputs. `anyway` makes all of them choose new caps. */
void negotiation_follow_changes(Negotiation *self, bool anyway);
/* The rate at which frames are made. It is never 0, even if the rate in the caps is. */
Rate negotiation_frame_rate(const Negotiation *self);

/* Makes sure that the current setup suits the feeds' pictures. `is_needed` stays set if there is no output
 * to make. */
GstFlowReturn negotiation_update(Negotiation *self, const GPtrArray *feeds, Events *events);
