/* Harnesses and pipelines around the element. */
#pragma once

#include "filter/frame.h"

#include <gst/app/app.h>
#include <gst/check/gstharness.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstHarness, gst_harness_teardown)

/* Only there so that a hang fails. */
#define PATIENCE (120 * GST_SECOND)

void element_test_init(int *argc, char ***argv);

/* Each `tfcap` in the description gets the device's backend. */
GstHarness *harness_new(tfcap_device *device, const char *description, const char *input_caps);
GstElement *pipeline_new(tfcap_device *device, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets it to NULL, which must succeed, and unrefs it. */
typedef GstElement Pipeline;
void pipeline_free(Pipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pipeline, pipeline_free)

/* Neither is counted. */
GstElement *child(GstElement *bin, const char *name);
GstElement *tfcap_in(GstElement *bin);

void run_to_end(GstElement *pipeline);
/* Plays until the first error, stops, and checks that there was just that one. */
void assert_one_error(GstElement *pipeline, const char *pattern);
void assert_warning(GstElement *pipeline, const char *pattern);
guint64 stat_of(GstElement *tfcap, const char *name);

/* A GRAY8 or RGBA frame whose bytes are all `number` modulo 256, stamped with it in milliseconds. */
GstBuffer *numbered_buffer(gsize bytes, int number);
int first_byte(GstBuffer *buffer);

/* A copy of the buffer's pixels, with the colorimetry of its caps. It lasts until the end of the test. */
frame frame_of(GstBuffer *buffer, const GstCaps *caps);
GstBuffer *random_buffer(const GstCaps *caps, guint seed);

void assert_output_caps(GstHarness *harness, const char *subset_of);
