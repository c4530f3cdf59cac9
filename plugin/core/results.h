/* A frame's results, as TfcapMeta and as a bus message. */
#pragma once

#include "format.h"

#define TFCAP_META "TfcapMeta"

void results_register_meta(void);

/* What a frame has put into its output. */
typedef struct {
  const tfcap_results *results;
  const tfcap_media *made;
  const void *device_pointer; /* Or NULL. */
  /* The picture that it was made from. NULL if the input was an array, or went out itself. */
  const GstVideoInfo *source;
} Outcome;

/* A TfcapMeta that the writable `buffer` has from upstream keeps its reports, unless they have the
 * same labels, and its matrices unless there is a `source`. */
void results_attach(GstBuffer *buffer, const Outcome *outcome);

GstMessage *results_message(GstObject *source, GstBuffer *out, GstClockTime stream_time,
                            GstClockTime running_time, const tfcap_results *results);
