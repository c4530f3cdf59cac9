/* A stream's orientation tag, for a program that applies it. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>
#include <tfcap/filter.h>

/* Returns false if the tag event has no orientation. */
bool orientation_of_tags(GstEvent *event, tfcap_orientation *out);

/* Returns the tag event with its orientation, if any, set to upright. Takes ownership of
 * `event`. */
GstEvent *orientation_clear(GstEvent *event);

/* Sends the sticky events that follow the caps on `sink` out of `source`, or only its tags. With `cleared`,
 * they say that the pictures are upright. */
void orientation_send_events(GstPad *sink, GstPad *source, bool cleared, bool only_tags);
