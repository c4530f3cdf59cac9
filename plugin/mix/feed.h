/* A sink pad of tfcapmix, which chooses the picture that each frame gets from it. */
#pragma once

#include "core/frame.h"
#include "ticks.h"

#include <gst/base/gstaggregator.h>

G_DECLARE_FINAL_TYPE(GstTfcapMixPad, gst_tfcap_mix_pad, GST, TFCAP_MIX_PAD, GstAggregatorPad)
typedef GstTfcapMixPad Feed;

/* Makes the pad for the `input` with this interned name, or for this item if `name` is NULL. Each
 * buffer goes to `chain`, which hands it on to feed_queue. */
Feed *feed_new(GstPadTemplate *template, const char *name, guint item, GstPadChainFunction chain);
/* Unless the mixer is live, buffers are queued in bundles. */
GstFlowReturn feed_queue(Feed *self, GstObject *parent, GstBuffer *buffer, bool is_live);
/* Call this before a serialized event or query is queued, so that no later buffer overtakes it. */
void feed_end_bundle(Feed *self);

/* Any thread may call these five. */

/* Returns the still picture of a stream that has ended after one buffer without a duration.
 * Otherwise it returns NULL. */
GstBuffer *feed_ref_still(Feed *self);
/* Queues that still picture again after a flush, and takes ownership of it. */
void feed_queue_again(Feed *self, GstBuffer *still);
/* Returns the feed's name, item and pad name, without caps or an orientation. */
Source feed_identity(const Feed *self);
InputPort *feed_port(const Feed *self);
/* Returns the feed's source with a reference to the latest caps, which may be NULL. */
Source feed_ref_latest_source(const Feed *self);

/* The rest is for the streaming thread, or for when that is stopped. */

void feed_follow_event(Feed *self, GstEvent *event);
/* Forgets the feed's picture, and with `stream_too` also its caps and events. */
void feed_reset(Feed *self, bool stream_too);

/* Consumes the pictures that end before the tick. Returns true if that has emptied the queue, so
 * that the mixer has to wait for more. */
bool feed_skip_old(Feed *self, const Tick *tick);
/* Takes the next picture if that is due, and lets go of a last one that has ended. */
void feed_take_due(Feed *self, const Tick *tick);
bool feed_has_picture(const Feed *self);
/* Whether a picture was dropped before any frame had shown it. It returns true only once for each
 * stream. */
bool feed_report_loss(Feed *self);
/* Whether the stream has ended, and no frame has to be made for it any more. */
bool feed_is_over(Feed *self);
/* The running time of the feed's next buffer. It is 0 if that is not known, and GST_CLOCK_TIME_NONE
 * after the end. */
GstClockTime feed_next_start(Feed *self);

/* These two describe the feed's picture, or what comes next if it has none. The caps may be
 * NULL. */
Source feed_source(const Feed *self);
GPtrArray *feed_sticky(const Feed *self);

/* Gives a reference to the feed's picture, for the frame of this tick. `frames_out` is as in
 * Route. */
FrameInput feed_show(Feed *self, const Format *format, unsigned frames_out, const Tick *tick);
/* Replaces the feed's picture by a copy, so that upstream gets its buffer back. */
void feed_copy_picture(Feed *self);
