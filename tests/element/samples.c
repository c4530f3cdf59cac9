#include "element/samples.h"

static GstPadProbeReturn keep_sample(GstPad *pad, GstPadProbeInfo *info, void *samples) {
  const GstSegment *segment = NULL;
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER)) {
    if (GST_EVENT_TYPE(info->data) == GST_EVENT_FLUSH_STOP) g_ptr_array_set_size(samples, 0);
    return GST_PAD_PROBE_OK;
  }
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  g_autoptr(GstEvent) start = gst_pad_get_sticky_event(pad, GST_EVENT_STREAM_START, 0),
                      event = gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0);
  g_assert_true(start && caps && event);
  gst_event_parse_segment(event, &segment);
  g_ptr_array_add(samples, gst_sample_new(info->data, caps, segment, NULL));
  return GST_PAD_PROBE_OK;
}

static void unref_sample(void *sample) { gst_sample_unref(sample); }
static void unref_array(void *array) { g_ptr_array_unref(array); }

GPtrArray *collect(GstElement *pipeline, const char *sink) {
  GPtrArray *samples = g_ptr_array_new_with_free_func(unref_sample);
  g_autoptr(GstPad) pad = gst_element_get_static_pad(child(pipeline, sink), "sink");
  gst_pad_add_probe(pad,
                    GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM |
                        GST_PAD_PROBE_TYPE_EVENT_FLUSH,
                    keep_sample, samples, NULL);
  g_test_queue_destroy(unref_array, samples);
  return samples;
}

GstBuffer *buffer_at(const GPtrArray *samples, guint index) {
  g_assert_cmpuint(index, <, samples->len);
  return gst_sample_get_buffer(samples->pdata[index]);
}

int byte_at(GstBuffer *buffer, gsize offset) {
  guint8 byte = 0;
  g_assert_cmpuint(gst_buffer_extract(buffer, offset, &byte, 1), ==, 1);
  return byte;
}

void assert_sample_caps(const GPtrArray *samples, guint index, const char *subset_of) {
  g_assert_cmpuint(index, <, samples->len);
  g_autoptr(GstCaps) wanted = gst_caps_from_string(subset_of);
  const GstCaps *actual = gst_sample_get_caps(samples->pdata[index]);
  if (!gst_caps_is_subset(actual, wanted))
    g_error("%s is not %s", gst_caps_to_string(actual), subset_of);
}

GPtrArray *run_alone(tfcap_device *device, const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *description = g_strdup_vprintf(format, args);
  va_end(args);
  g_autoptr(Pipeline) pipeline = pipeline_new(device, "%s ! fakesink name=out", description);
  GPtrArray *samples = collect(pipeline, "out");
  run_to_end(pipeline);
  g_assert_cmpuint(samples->len, >, 0);
  return samples;
}

void assert_bytes_near(GstBuffer *actual, gsize offset, GstBuffer *expected) {
  GstMapInfo got, wanted;
  g_assert_true(gst_buffer_map(actual, &got, GST_MAP_READ));
  g_assert_true(gst_buffer_map(expected, &wanted, GST_MAP_READ));
  g_assert_cmpuint(offset + wanted.size, <=, got.size);
  for (gsize i = 0; i < wanted.size; i++)
    if (ABS(got.data[offset + i] - wanted.data[i]) > 1)
      g_error("byte %zu is %d, not %d", offset + i, got.data[offset + i], wanted.data[i]);
  gst_buffer_unmap(expected, &wanted);
  gst_buffer_unmap(actual, &got);
}

void assert_same_stream(const GPtrArray *actual, const GPtrArray *expected) {
  g_assert_cmpuint(actual->len, ==, expected->len);
  for (guint i = 0; i < actual->len; i++) {
    GstBuffer *got = buffer_at(actual, i), *wanted = buffer_at(expected, i);
    g_assert_cmpuint(got->pts, ==, wanted->pts);
    g_assert_cmpuint(got->duration, ==, wanted->duration);
    g_assert_cmpuint(gst_buffer_get_size(got), ==, gst_buffer_get_size(wanted));
    assert_bytes_near(got, 0, wanted);
  }
}

const GstStructure *entry_of(GstBuffer *buffer, const char *list, guint index) {
  const GValue *entries = gst_structure_get_value(meta_of(buffer), list);
  g_assert_nonnull(entries);
  g_assert_cmpuint(index, <, gst_value_array_get_size(entries));
  return gst_value_get_structure(gst_value_array_get_value(entries, index));
}

void assert_entry(const GstStructure *entry, const char *source, bool valid, bool fresh,
                  GstClockTime pts) {
  gboolean is_valid = FALSE, is_fresh = FALSE;
  guint64 own_pts = 0;
  g_assert_true(gst_structure_get(entry, "valid", G_TYPE_BOOLEAN, &is_valid, "fresh",
                                  G_TYPE_BOOLEAN, &is_fresh, "pts", G_TYPE_UINT64, &own_pts, NULL));
  g_assert_cmpstr(gst_structure_get_string(entry, "source"), ==, source);
  g_assert_cmpint(is_valid, ==, valid);
  g_assert_cmpint(is_fresh, ==, fresh);
  g_assert_cmpuint(own_pts, ==, valid ? pts : GST_CLOCK_TIME_NONE);
}

void await_count(const int *counter, int count) {
  const gint64 end = g_get_monotonic_time() + (gint64)(PATIENCE / GST_USECOND);
  while (g_atomic_int_get(counter) < count) {
    g_assert_cmpint(g_get_monotonic_time(), <, end);
    g_usleep(200);
  }
}

GstPadProbeReturn count_buffers(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *counter) {
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) g_atomic_int_inc((int *)counter);
  return GST_PAD_PROBE_OK;
}
