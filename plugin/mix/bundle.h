/* Several buffers in one place of an aggregator pad's queue.
 *
 * The base class queues only a buffer or two, so a source that runs ahead sleeps and is woken for every
 * frame. With many pads, that costs more than all other work on the host. So the queue gets an empty
 * buffer, the carrier, which stands for a bundle of the source's buffers. The source adds to the bundle
 * until that is full, and is woken once when the bundle is used up. The base class still does all waiting
 * and flushing, and a carrier that it drops takes its buffers with it. */
#pragma once

#include <gst/base/gstaggregator.h>
#include <stdbool.h>

enum { BUNDLE_BUFFERS = 4 }; /* The most in one bundle. */

typedef struct Bundle Bundle;

/* These three are for the source's thread. */

/* Takes the bundle's first buffer, and puts the carrier in its place. */
Bundle *bundle_new(GstBuffer **buffer);
/* Takes the buffer, unless the bundle is full, used up or dropped. */
bool bundle_add(Bundle *self, GstBuffer *buffer);
void bundle_unref(Bundle *self);

/* These two are like the pad's own calls, but give a bundle's buffers in place of its carrier. */
GstBuffer *bundle_peek_buffer(GstAggregatorPad *pad);
GstBuffer *bundle_pop_buffer(GstAggregatorPad *pad);
