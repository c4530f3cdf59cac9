/* An element's source pads: `src`, and those that are requested. Any thread may call these, unless it
 * says otherwise. */
#pragma once

#include "output_port.h"

enum { MOST_OUTPUT_PADS = TFCAP_MAX_OUTPUTS + TFCAP_MAX_INPUTS };

typedef struct Outputs Outputs;

/* Takes ownership of the port. */
Outputs *outputs_new(OutputPort *main);
void outputs_free(Outputs *self);
OutputPort *outputs_main(const Outputs *self);

/* Makes a pad of this template for the role, and adds it to the element. NULL if there are too many, or if
 * the role has a pad. */
GstPad *outputs_request(Outputs *self, GstPadTemplate *template, OutputRole role,
                        GstPadEventFunction event, GstPadQueryFunction query, Error *error);
/* Removes a request pad, without waiting for a frame that is being pushed from it. */
void outputs_release(Outputs *self, GstPad *pad);

/* Returns an array of OutputPort, which starts with the main port and never changes. */
GPtrArray *outputs_ref_all(Outputs *self);
/* Returns the linked ports that the program has, in the order in which they choose their caps: the
 * main one, its items, and the named ones as the text has them. */
GPtrArray *outputs_ref_linked(Outputs *self, const tfcap_program *program);
/* These two return a reference, or NULL. */
OutputPort *outputs_find_pad(Outputs *self, const GstPad *pad);
OutputPort *outputs_find_item(Outputs *self, guint item);
/* These say whether a pad has ever been requested, and whether a request pad is linked now. */
bool outputs_have_requests(Outputs *self);
bool outputs_have_linked_request(Outputs *self);

/* Fails for a pad that has the name of no `output` in the program. */
bool outputs_check_names(Outputs *self, const tfcap_program *program, Error *error);

/* What to tell upstream after a pad has answered `refusal`. An error counts from any pad, and anything
 * else only when no pad takes buffers any more. */
GstFlowReturn outputs_combine_flows(Outputs *self, GstFlowReturn refusal);

/* Pushes an event that is not sticky from each request pad. A serialized one needs caps before it. */
void outputs_forward(Outputs *self, GstEvent *event);
/* Takes the event, and pushes it from `src`, and from the other pads if it is EOS or not sticky. */
void outputs_push_event(Outputs *self, GstEvent *event);
/* Wakes a thread that is blocked in a request pad, so that the element can stop. */
void outputs_deactivate(Outputs *self);

/* These are for the streaming thread. Each does for all ports what the output_port function of that
 * name does for one. */

/* A pad that has been requested or released is a change too. */
bool outputs_have_changed(Outputs *self);
void outputs_refresh(Outputs *self, bool anyway);
void outputs_flush(Outputs *self);
void outputs_reset(Outputs *self);
