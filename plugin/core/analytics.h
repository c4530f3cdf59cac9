/* A frame's attached boxes, as detected objects and classes in a buffer's analytics meta. */
#pragma once

#include "views.h"

/* Remembers which analytics object each box has become. */
typedef struct Analytics Analytics;

/* Adds to a writable buffer the attached boxes in `results` that the views show. `carried` is the
 * input whose metas the buffer already has, or NULL. */
Analytics *analytics_attach(GstBuffer *buffer, const Frame *frame, const tfcap_results *results,
                            const GArray *views, const SetupInput *carried);
void analytics_free(Analytics *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analytics, analytics_free)

/* The id in the buffer's analytics meta of the object that a crop shows, or -1 if it is not there. */
int analytics_find_id(const Analytics *self, const tfcap_results *crop);

/* Fails for a program that attaches boxes, if this build cannot. */
bool analytics_check_program(const tfcap_program *program, Error *error);
