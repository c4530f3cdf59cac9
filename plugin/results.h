/* A frame's results, as TfcapMeta and as a bus message. */
#pragma once

#include "flight.h"

#define TFCAP_META "TfcapMeta"

void results_register_meta(void);

/* Keeps the reports of a TfcapMeta that the writable `buffer` has, unless they have the same
 * labels, and its matrix unless this is a `new_picture`. `device_pointer` may be NULL. */
void results_attach(GstBuffer *buffer, const tfcap_results *results, const tfcap_media *made,
                    const void *device_pointer, bool new_picture);

GstMessage *results_message(GstObject *source, const Frame *frame, const tfcap_results *results);
