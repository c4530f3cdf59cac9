/* The sticky events of a stream, other than its caps and its end, as an array of GstEvent in the
 * order in which they have to go out. An array never changes, so a new address means that the
 * events have changed. */
#pragma once

#include <gst/gst.h>

GPtrArray *sticky_new(void);

/* Takes ownership of `self`, and returns the array as it is after the event. */
GPtrArray *sticky_with(GPtrArray *self, GstEvent *event);
