/* A frame's results, as TfcapMeta and as a bus message. */
#pragma once

#include "fields.h"

#define TFCAP_META "TfcapMeta"

void results_register_meta(void);

/* What a frame has put into its output. */
typedef struct {
  const tfcap_array *const *reports;
  const double *to_source; /* Or NULL. */
  const tfcap_media *made;
  const void *device_pointer; /* Or NULL. */
  /* The picture that it was made from. NULL if the input was an array, or went out itself. */
  const GstVideoInfo *source;
} Outcome;

/* A TfcapMeta that the writable `buffer` has from upstream keeps its reports, unless they have the
 * same labels, and its matrices unless there is a `source`. */
void results_attach(GstBuffer *buffer, const Outcome *outcome);

/* What an input has brought to a frame. */
typedef struct {
  const char *source; /* The name of its pad. It is never freed. */
  bool is_valid, is_fresh;
  GstClockTime pts;
  const double *to_source; /* Or NULL. */
  GstBuffer *metas;        /* A buffer that has only its metas, or NULL. */
  bool has_id;
  guint id; /* Of the object that it is a crop of. */
} Contribution;

/* Adds a list with a structure for each to the buffer's TfcapMeta. */
void results_attach_list(GstBuffer *buffer, const char *field, const Contribution *list,
                         size_t count);

/* Says in the buffer's TfcapMeta where the tensor with this id came from. `to_source` may be NULL. */
void results_attach_tensor(GstBuffer *buffer, const char *id, const double *to_source,
                           const Contribution *items, size_t count);

GstMessage *results_message(GstObject *source, const FieldLaunch *frame,
                            const tfcap_array *const *reports);
