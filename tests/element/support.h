/* Harnesses and pipelines around the element. */
#pragma once

#include "filter/frame.h"

#include <gst/app/app.h>
#include <gst/check/gstharness.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstHarness, gst_harness_teardown)

/* How long a test waits. It is generous, because its only purpose is to make a hang fail. */
#define PATIENCE (120 * GST_SECOND)

void element_test_init(int *argc, char ***argv);

/* Each `tfcap` and `tfcapmix` in the description gets the device's backend. */
GstHarness *harness_new(tfcap_device *device, const char *description, const char *input_caps);
GstElement *pipeline_new(tfcap_device *device, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* With g_autoptr, a Pipeline is set to the NULL state, which must succeed, and is then unreffed. */
typedef GstElement Pipeline;
void pipeline_free(Pipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pipeline, pipeline_free)

/* These two give borrowed references, which the caller does not unref. */
GstElement *child(GstElement *bin, const char *name);
GstElement *tfcap_in(GstElement *bin);

void run_to_end(GstElement *pipeline);
/* Plays until the first error, stops, and checks that there was just that one. */
void assert_one_error(GstElement *pipeline, const char *pattern);
void assert_warning(GstElement *pipeline, const char *pattern);
/* Checks that there has been no warning and no error. */
void assert_no_complaint(GstElement *pipeline);
/* Gives the text of a warning or an error. */
char *text_of(GstMessage *message);
/* Gives the harness's element a bus, so that the calls above can take it in place of a pipeline. */
void give_bus(GstHarness *harness);
/* Waits for the end of a state change, which must succeed. */
void settle(GstElement *pipeline);
guint64 stat_of(GstElement *tfcap, const char *name);

/* A GRAY8 or RGBA frame whose bytes are all `number` modulo 256, stamped with it in milliseconds. */
GstBuffer *numbered_buffer(gsize bytes, int number);
int first_byte(GstBuffer *buffer);

/* A copy of the buffer's pixels, with the colorimetry of its caps. It lasts until the end of the test. */
frame frame_of(GstBuffer *buffer, const GstCaps *caps);
GstBuffer *random_buffer(const GstCaps *caps, guint seed);
/* The frame's planes, with a video meta, in a buffer of memories that end at `cuts`. */
GstBuffer *buffer_of(const frame *source, const gsize *cuts, guint num_cuts);
void add_crop(GstBuffer *buffer, int x, int y, int width, int height);

/* Pushes a frame through `harness`, and checks the result's pixels against `expected`. */
void assert_converts(GstHarness *harness, GstBuffer *in, const image *expected);

/* Calls `probe` for the buffers and events on the named element's pad. */
void watch_pad(GstElement *bin, const char *element, const char *pad, GstPadProbeCallback probe,
               void *data);

/* Fills each buffer with its timestamp in milliseconds, modulo 256. */
GstPadProbeReturn stamp_number(GstPad *pad, GstPadProbeInfo *info, void *unused);

/* Checks that buffers come one a millisecond from each segment's start, as the inverse of that stamp.
 * `next` is an atomic int: the number that is due. */
GstPadProbeReturn check_inverted(GstPad *pad, GstPadProbeInfo *info, void *next);

tfcap_device_counters device_counters(tfcap_device *device);

#define GREY "video/x-raw,format=GRAY8,width=8,height=8,framerate=1000/1"
enum { GREY_BYTES = 64 };

/* The fields of the buffer's TfcapMeta. */
const GstStructure *meta_of(GstBuffer *buffer);
double number_in(const GstStructure *fields, const char *name, guint index);

void assert_output_caps(GstHarness *harness, const char *subset_of);
