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
  /* The picture that the output was made from. NULL if the input was an array, or went out
   * itself. */
  const GstVideoInfo *source;
} Outcome;

/* Writes the outcome to the TfcapMeta of the writable `buffer`. A TfcapMeta from upstream keeps its
 * reports, except where a new one has the same label. It keeps its matrices unless the outcome has
 * a `source`. */
void results_attach(GstBuffer *buffer, const Outcome *outcome);

/* What an input has brought to a frame. */
typedef struct {
  const char *source; /* The name of the input's pad. The string is never freed. */
  bool is_valid, is_fresh;
  GstClockTime pts;
  const double *to_source; /* Or NULL. */
  GstBuffer *metas;        /* A buffer that has only its metas, or NULL. */
  bool has_id;
  guint id; /* The id of the object that the item was cropped from. */
} Contribution;

/* Adds a list with a structure for each contribution to the buffer's TfcapMeta. */
void results_attach_list(GstBuffer *buffer, const char *field, const Contribution *list,
                         size_t count);

/* Says in the buffer's TfcapMeta where the tensor with this id came from. `to_source` may be NULL. */
void results_attach_tensor(GstBuffer *buffer, const char *id, const double *to_source,
                           const Contribution *items, size_t count);

GstMessage *results_message(GstObject *source, const FieldLaunch *frame,
                            const tfcap_array *const *reports);
