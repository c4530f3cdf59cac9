/* The stages as an element's children, for LABEL::PARAM. Any thread may call these. */
#pragma once

#include "error.h"

typedef struct Children Children;

Children *children_new(GstElement *element);
void children_free(Children *self);

/* For GstChildProxy. */
guint children_count(Children *self);
GObject *children_ref_by_index(Children *self, guint index);
/* gst-launch silently ignores a label that it does not find, so an unknown label gets a warning.
 * Before the start the graph may still change, so the warning waits until then. */
GObject *children_ref_by_label(Children *self, const char *label);
void children_set_started(Children *self, bool started);

/* Gives each stage of `program` a child, and keeps those whose label and stage are the same. Only
 * one thread at a time may call this, but a handler of its signals may call it again. */
void children_update(Children *self, tfcap_program *program);

/* Gives the controlled parameters their values at this time. With `all`, it also writes the values
 * that have not changed since the last call. */
void children_sync(Children *self, GstClockTime stream_time, bool all);
