/* What each input has brought to a frame: the fields `items`, `inputs` and `tensors` of TfcapMeta. */
#pragma once

#include "analytics.h"

typedef struct Contributions Contributions;

/* Borrows the frame and its results. */
Contributions *contributions_new(const Frame *frame, const tfcap_results *all);
void contributions_free(Contributions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contributions, contributions_free)

/* Adds the fields to an output's buffer. `results` are that output's, and `objects` is what
 * analytics_attach has returned for the buffer, if the output has items or attachments. */
void contributions_attach(Contributions *self, GstBuffer *buffer, const SetupOutput *output,
                          const tfcap_results *results, const Analytics *objects);
