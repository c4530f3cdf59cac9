/* The stages as an element's children, for LABEL::PARAM. Any thread may call these. */
#pragma once

#include "error.h"

typedef struct Children Children;

Children *children_new(GstElement *element);
void children_free(Children *self);

/* For GstChildProxy. */
guint children_count(Children *self);
GObject *children_ref_by_index(Children *self, guint index);
/* gst-launch ignores a label that it does not find, so such a one gets a warning. Before the start,
 * the graph may yet be set, and the warning waits. */
GObject *children_ref_by_label(Children *self, const char *label);
void children_set_started(Children *self, bool started);

/* Gives each stage of `program` a child, and keeps those whose label and stage are the same. One thread
 * at a time may call it, and again from the signals that it emits. */
void children_update(Children *self, tfcap_program *program);

/* Gives the controlled parameters their values at this time; with `all`, also those that have not
 * changed since the last time. */
void children_sync(Children *self, GstClockTime stream_time, bool all);
