/* Collects what reaches a sink, for the tests of elements with several pads. */
#pragma once

#include "element/support.h"

/* A source called `in` of so many interlaced frames, or of endless ones for -1. */
#define INTERLACED_BALL(frames)                                  \
  "videotestsrc name=in num-buffers=" #frames                    \
  " pattern=ball ! video/x-raw,format=GRAY8,width=32,height=32," \
  "framerate=25/1,interlace-mode=interleaved"

/* An array of GstSample that grows as the named sink gets buffers, and is emptied by a flush. Read it once
 * the stream has ended. It lasts until the end of the test. */
GPtrArray *collect(GstElement *pipeline, const char *sink);

GstBuffer *buffer_at(const GPtrArray *samples, guint index);
int byte_at(GstBuffer *buffer, gsize offset);
void assert_sample_caps(const GPtrArray *samples, guint index, const char *subset_of);

/* Runs a description that ends in a lone tfcap, or in the caps after it, and gives its samples. */
GPtrArray *run_alone(tfcap_device *device, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Checks that the bytes of `actual` from `offset` on are those of `expected`, each within 1. */
void assert_bytes_near(GstBuffer *actual, gsize offset, GstBuffer *expected);
/* Checks that the two streams have equal times and sizes, and bytes within 1. */
void assert_same_stream(const GPtrArray *actual, const GPtrArray *expected);

/* A structure of the list `items` or `inputs` in the buffer's TfcapMeta. */
const GstStructure *entry_of(GstBuffer *buffer, const char *list, guint index);
void assert_entry(const GstStructure *entry, const char *source, bool valid, bool fresh,
                  GstClockTime pts);

/* Waits until the atomic `counter` is at least `count`. */
void await_count(const int *counter, int count);
/* For watch_pad: counts buffers in an atomic int. */
GstPadProbeReturn count_buffers(GstPad *pad, GstPadProbeInfo *info, void *counter);
