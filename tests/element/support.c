#include "element/support.h"

void element_test_init(int *argc, char ***argv) {
  g_test_init(argc, argv, NULL);
  gst_init(NULL, NULL);
  /* By its path, because GStreamer's scanner cannot load a plugin that was built with a sanitizer. */
  const char *plugin = g_getenv("TFCAP_PLUGIN");
  g_autoptr(GError) error = NULL;
  g_autoptr(GstPlugin) loaded = plugin ? gst_plugin_load_file(plugin, &error) : NULL;
  g_assert_no_error(error);
}

static char *with_backend(tfcap_device *device, const char *description) {
  GString *text = g_string_new(description);
  for (int mixes = 0; device && mixes < 2; mixes++) {
    const char *name = mixes ? "tfcapmix " : "tfcap ";
    g_autofree char *with =
        g_strconcat(name, on_gpu(device) ? "backend=cuda " : "backend=cpu ", NULL);
    g_string_replace(text, name, with, 0);
  }
  return g_string_free(text, FALSE);
}

GstHarness *harness_new(tfcap_device *device, const char *description, const char *input_caps) {
  g_autofree char *spaced = g_strconcat(description, " ", NULL),
                  *text = with_backend(device, spaced);
  GstHarness *harness = gst_harness_new_parse(text);
  gst_harness_set_src_caps_str(harness, input_caps);
  return harness;
}

GstElement *pipeline_new(tfcap_device *device, const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *description = g_strdup_vprintf(format, args),
                  *text = with_backend(device, description);
  va_end(args);
  g_autoptr(GError) error = NULL;
  GstElement *pipeline = gst_parse_launch(text, &error);
  g_assert_no_error(error);
  return gst_object_ref_sink(pipeline);
}

void pipeline_free(Pipeline *pipeline) {
  g_assert_cmpint(gst_element_set_state(pipeline, GST_STATE_NULL), ==, GST_STATE_CHANGE_SUCCESS);
  gst_object_unref(pipeline);
}

GstElement *child(GstElement *bin, const char *name) {
  g_autoptr(GstElement) found = gst_bin_get_by_name(GST_BIN(bin), name);
  g_assert_nonnull(found);
  return found;
}

GstElement *tfcap_in(GstElement *bin) {
  for (GList *link = GST_BIN_CHILDREN(bin); link; link = link->next)
    if (g_str_equal(G_OBJECT_TYPE_NAME(link->data), "GstTfcap")) return link->data;
  g_assert_not_reached();
}

char *text_of(GstMessage *message) {
  g_autoptr(GError) error = NULL;
  gst_structure_get(gst_message_get_structure(message), "gerror", G_TYPE_ERROR, &error, NULL);
  return g_strdup(error->message);
}

static GstMessage *next_message(GstElement *pipeline, GstMessageType types) {
  GstMessage *message = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), PATIENCE, types);
  g_assert_nonnull(message);
  return message;
}

void run_to_end(GstElement *pipeline) {
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) end = next_message(pipeline, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) g_error("%s", text_of(end));
}

void assert_one_error(GstElement *pipeline, const char *pattern) {
  g_object_set(pipeline, "auto-flush-bus", FALSE, NULL);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) error = next_message(pipeline, GST_MESSAGE_ERROR);
  g_autofree char *text = text_of(error);
  assert_matches(text, pattern);
  /* Time for upstream to answer with an error of its own, if it is going to. */
  g_usleep(20000);
  g_assert_cmpint(gst_element_set_state(pipeline, GST_STATE_NULL), ==, GST_STATE_CHANGE_SUCCESS);
  g_autoptr(GstMessage) second = gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ERROR);
  if (second) g_error("a second error: %s", text_of(second));
  gst_bus_set_flushing(GST_ELEMENT_BUS(pipeline), TRUE);
}

void assert_warning(GstElement *pipeline, const char *pattern) {
  g_autoptr(GstMessage) message = next_message(pipeline, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR);
  g_autofree char *text = text_of(message);
  assert_matches(text, pattern);
  g_assert_cmpint(GST_MESSAGE_TYPE(message), ==, GST_MESSAGE_WARNING);
}

guint64 stat_of(GstElement *tfcap, const char *name) {
  g_autoptr(GstStructure) stats = NULL;
  g_auto(GValue) number = G_VALUE_INIT;
  g_object_get(tfcap, "stats", &stats, NULL);
  g_assert_true(g_value_transform(gst_structure_get_value(stats, name),
                                  g_value_init(&number, G_TYPE_UINT64)));
  return g_value_get_uint64(&number);
}

GstBuffer *numbered_buffer(gsize bytes, int number) {
  GstBuffer *buffer = gst_buffer_new_allocate(NULL, bytes, NULL);
  gst_buffer_memset(buffer, 0, (guint8)number, bytes);
  GST_BUFFER_PTS(buffer) = (GstClockTime)number * GST_MSECOND;
  GST_BUFFER_DURATION(buffer) = GST_MSECOND;
  return buffer;
}

int first_byte(GstBuffer *buffer) {
  guint8 byte = 0;
  g_assert_nonnull(buffer);
  g_assert_cmpuint(gst_buffer_extract(buffer, 0, &byte, 1), ==, 1);
  return byte;
}

frame frame_of(GstBuffer *buffer, const GstCaps *caps) {
  GstVideoInfo info;
  void *data = NULL;
  gsize bytes = 0;
  g_assert_true(gst_video_info_from_caps(&info, caps));
  gst_buffer_extract_dup(buffer, 0, info.size, &data, &bytes);
  g_test_queue_free(data);
  g_assert_cmpuint(bytes, ==, info.size);
  tfcap_media media = media_of(GST_VIDEO_INFO_NAME(&info), info.width, info.height);
  if (info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT601) media.matrix = TFCAP_MATRIX_BT601;
  if (info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT2020) media.matrix = TFCAP_MATRIX_BT2020;
  if (info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255) media.range = TFCAP_RANGE_FULL;
  if (info.chroma_site == GST_VIDEO_CHROMA_SITE_JPEG) media.siting = TFCAP_SITING_CENTER;
  if (info.chroma_site == GST_VIDEO_CHROMA_SITE_COSITED) media.siting = TFCAP_SITING_TOP_LEFT;
  media.interlaced = GST_VIDEO_INFO_IS_INTERLACED(&info);
  return frame_wrap(media, &info, data);
}

GstBuffer *random_buffer(const GstCaps *caps, guint seed) {
  GstVideoInfo info;
  g_assert_true(gst_video_info_from_caps(&info, caps));
  const frame *noise =
      frame_new((tfcap_media){sizeof(tfcap_media), "uint8", .rank = 1, {info.size}}, 0, seed);
  return gst_buffer_new_memdup(noise->data, noise->bytes);
}

const GstStructure *meta_of(GstBuffer *buffer) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "TfcapMeta");
  g_assert_nonnull(meta);
  return gst_custom_meta_get_structure(meta);
}

double number_in(const GstStructure *fields, const char *name, guint index) {
  g_auto(GValue) number = G_VALUE_INIT;
  g_assert_true(
      g_value_transform(gst_value_array_get_value(gst_structure_get_value(fields, name), index),
                        g_value_init(&number, G_TYPE_DOUBLE)));
  return g_value_get_double(&number);
}

void assert_output_caps(GstHarness *harness, const char *subset_of) {
  g_autoptr(GstCaps) actual = gst_pad_get_current_caps(harness->sinkpad),
                     wanted = gst_caps_from_string(subset_of);
  if (!actual || !gst_caps_is_subset(actual, wanted))
    g_error("%s is not %s", gst_caps_to_string(actual), subset_of);
}

void assert_converts(GstHarness *harness, GstBuffer *in, const image *expected) {
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
  g_assert_nonnull(out);
  frame result = frame_of(out, caps);
  assert_picture(&result, expected, 0.55);
}

void watch_pad(GstElement *bin, const char *element, const char *name, GstPadProbeCallback probe,
               void *data) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(child(bin, element), name);
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, probe, data, NULL);
}

static int number_of(GstBuffer *buffer) { return (int)(GST_BUFFER_PTS(buffer) / GST_MSECOND); }

GstPadProbeReturn stamp_number(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                               void *unused G_GNUC_UNUSED) {
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    GstBuffer *buffer = info->data = gst_buffer_make_writable(info->data);
    gst_buffer_memset(buffer, 0, (guint8)number_of(buffer), gst_buffer_get_size(buffer));
  }
  return GST_PAD_PROBE_OK;
}

GstPadProbeReturn check_inverted(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *next) {
  const GstSegment *segment = NULL;
  GstMapInfo map;
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    int number = number_of(info->data), due = g_atomic_int_add((int *)next, 1);
    g_assert_cmpint(number, ==, due);
    g_assert_true(gst_buffer_map(info->data, &map, GST_MAP_READ));
    g_assert_cmpint(map.data[0], ==, 255 - number % 256);
    g_assert_true(memcmp(map.data, map.data + 1, map.size - 1) == 0);
    gst_buffer_unmap(info->data, &map);
  } else if (GST_EVENT_TYPE(info->data) == GST_EVENT_SEGMENT) {
    gst_event_parse_segment(info->data, &segment);
    g_atomic_int_set((int *)next, (int)(segment->start / GST_MSECOND));
  }
  return GST_PAD_PROBE_OK;
}

tfcap_device_counters device_counters(tfcap_device *device) {
  tfcap_device_counters counters = {sizeof counters};
  assert_ok(tfcap_device_get_counters(device, &counters));
  return counters;
}

GstBuffer *buffer_of(const frame *source, const gsize *cuts, guint num_cuts) {
  GstBuffer *buffer = gst_buffer_new();
  for (guint i = 0; i <= num_cuts; i++) {
    gsize start = i ? cuts[i - 1] : 0, end = i < num_cuts ? cuts[i] : source->bytes;
    buffer = gst_buffer_append(buffer, gst_buffer_new_memdup(source->data + start, end - start));
  }
  gsize offsets[GST_VIDEO_MAX_PLANES] = {0};
  int strides[GST_VIDEO_MAX_PLANES] = {0};
  for (guint i = 0; i < source->layout->n_planes; i++) {
    offsets[i] = (gsize)((guint8 *)source->planes[i].data - source->data);
    strides[i] = (int)source->planes[i].stride;
  }
  gst_buffer_add_video_meta_full(buffer, 0, source->layout->format, (guint)source->media.width,
                                 (guint)source->media.height, source->layout->n_planes, offsets,
                                 strides);
  return buffer;
}

void add_crop(GstBuffer *buffer, int x, int y, int width, int height) {
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
  crop->x = (guint)x, crop->y = (guint)y, crop->width = (guint)width, crop->height = (guint)height;
}

/* A message holds the element that posted it, so a bus that keeps one is never freed. */
static void flush_bus(void *data) {
  g_autoptr(GstBus) bus = data;
  gst_bus_set_flushing(bus, TRUE);
}

void give_bus(GstHarness *harness) {
  GstBus *bus = gst_bus_new();
  gst_element_set_bus(harness->element, bus);
  g_test_queue_destroy(flush_bus, bus);
}

void assert_no_complaint(GstElement *pipeline) {
  g_autoptr(GstMessage) message =
      gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_WARNING | GST_MESSAGE_ERROR);
  if (message) g_error("%s", text_of(message));
}

void settle(GstElement *pipeline) {
  if (gst_element_get_state(pipeline, NULL, NULL, PATIENCE) == GST_STATE_CHANGE_SUCCESS) return;
  assert_no_complaint(pipeline);
  g_error("the pipeline does not reach its state");
}
