/* The sticky events of a stream, other than its caps and its end, as an array of GstEvent in the order
 * in which they have to go out. An array never changes, so its address tells whether the stream has. */
#pragma once

#include <gst/gst.h>

GPtrArray *sticky_new(void);

/* Takes `self`, and gives the array that holds after the event. */
GPtrArray *sticky_with(GPtrArray *self, GstEvent *event);
