/* Memory that is not the element's own, and how long the element's own lasts. */
#include "element/support.h"
#include "support/heap.h"

#define NV12 \
  "video/x-raw,format=NV12,width=22,height=10,framerate=30/1,colorimetry=bt709,chroma-site=mpeg2"
#define TO_RGB "tfcap ! video/x-raw,format=RGB ! identity"

static GstBufferPool *pool_of(guint buffers) {
  GstBufferPool *pool = gst_buffer_pool_new();
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, NULL, GREY_BYTES, buffers, buffers);
  g_assert_true(gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE));
  return pool;
}

/* Each pool is freed, so the next gets its addresses; the first has fewer buffers than are in flight. */
static void a_foreign_pool_is_registered(tfcap_device *device) {
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap frames-in-flight=8 graph=invert", GREY);
  guint64 staged = 0, pinned = 0;
  for (int round = 0; round < 30; round++) {
    guint buffers = 1 + round % 3;
    GstBufferPool *pool = pool_of(buffers);
    for (int i = 0; i < 20; i++) {
      GstBuffer *in = NULL;
      g_assert_cmpint(gst_buffer_pool_acquire_buffer(pool, &in, NULL), ==, GST_FLOW_OK);
      gst_buffer_memset(in, 0, (guint8)(round + i), GREY_BYTES);
      g_assert_cmpint(gst_harness_push(harness, in), ==, GST_FLOW_OK);
    }
    for (int i = 0; i < 20; i++) {
      g_autoptr(GstBuffer) out = gst_harness_pull(harness);
      g_assert_cmpint(first_byte(out), ==, 255 - round - i);
    }
    staged += buffers;
    g_assert_cmpuint(stat_of(tfcap_in(harness->element), "staged-copies"), <=, staged);
    pinned = device_counters(device).pinned_bytes;
    gst_buffer_pool_set_active(pool, FALSE);
    gst_object_unref(pool);
    g_assert_cmpuint(device_counters(device).pinned_bytes, <=, pinned - GREY_BYTES);
  }
}

static void one_address_is_never_stale(tfcap_device *device) {
  static guint8 storage[GREY_BYTES];
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap frames-in-flight=1 graph=invert", GREY);
  for (int i = 0; i < 300; i++) {
    g_autoptr(GstMemory) memory =
        gst_memory_new_wrapped(0, storage, sizeof storage, 0, sizeof storage, NULL, NULL);
    for (int again = 0; again <= i % 3; again++) {
      GstBuffer *in = gst_buffer_new();
      gst_buffer_append_memory(in, gst_memory_ref(memory));
      memset(storage, i + 7 * again, sizeof storage);
      g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
      g_assert_cmpint(first_byte(out), ==, 255 - (i + 7 * again) % 256);
    }
  }
}

static void any_layout_is_read(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, TO_RGB, NV12);
  for (int padding = 0; padding < 40; padding++) {
    const frame *source = frame_new(media_of("NV12", 22, 10), padding, (guint)padding);
    gsize chroma = (gsize)((guint8 *)source->planes[1].data - source->data);
    const gsize cuts[][2] = {{0}, {chroma}, {33}, {33, chroma}, {chroma + 1}};
    static const guint num_cuts[] = {0, 1, 1, 2, 1};
    assert_converts(harness, buffer_of(source, cuts[padding % 5], num_cuts[padding % 5]),
                    frame_decode(source));
  }
}

static void crop_meta_picks_the_picture(tfcap_device *device) {
  static const char *const formats[] = {"NV12", "I420", "YUY2", "RGBA"};
  for (size_t f = 0; f < G_N_ELEMENTS(formats); f++) {
    g_autofree char *caps = g_strdup_printf(NV12 ",format=%s", formats[f]);
    g_autoptr(GstHarness) harness = harness_new(device, TO_RGB, caps);
    const frame *whole = frame_new(media_of(formats[f], 40, 20), 3, 1);
    frame part = *whole;
    part.media.width = 22, part.media.height = 10;
    for (guint c = 0; c < part.layout->n_planes; c++)
      part.planes[c].data =
          (guint8 *)part.planes[c].data + (4 >> part.layout->h_sub[c]) * part.planes[c].stride +
          (size_t)(6 >> part.layout->w_sub[c]) * (size_t)part.layout->pixel_stride[c];
    GstBuffer *in = buffer_of(whole, NULL, 0);
    add_crop(in, 6, 4, 22, 10);
    assert_converts(harness, in, frame_decode(&part));
  }
}

/* Each plane's offset is that of its top row, which lies last. */
static void negative_strides_are_read(tfcap_device *device) {
  static const char *const descriptions[] = {TO_RGB, "tfcap"};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(descriptions); i++) {
    g_autoptr(GstHarness) harness = harness_new(device, descriptions[i / 2], NV12);
    const frame *upright = frame_new(media_of("NV12", 22, 10), i % 2 ? 5 : 0, 1);
    GstBuffer *in = buffer_of(upright, NULL, 0);
    GstVideoMeta *meta = gst_buffer_get_video_meta(in);
    for (int plane = 0; plane < 2; plane++) {
      const gsize rows = plane ? 5 : 10, stride = upright->planes[plane].stride;
      meta->offset[plane] += (rows - 1) * stride;
      meta->stride[plane] *= -1;
      for (gsize y = 0; y < rows; y++)
        gst_buffer_fill(in, meta->offset[plane] - y * stride,
                        (char *)upright->planes[plane].data + y * stride, stride);
    }
    if (i < 2) {
      assert_converts(harness, in, frame_decode(upright));
      continue;
    }
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
    g_autoptr(GstCaps) caps = gst_caps_from_string(NV12);
    const frame passed = frame_of(out, caps);
    for (int c = 0; c < 3; c++) assert_component(&passed, c, frame_component(upright, c), 0);
  }
}

/* CUDA refuses a copy that begins in registered memory and runs on past its end. */
static void registration_can_be_turned_off(tfcap_device *device) {
  enum { SLICE = 64 * 64, SLICES = 4 };
  static guint8 whole[SLICES * SLICE];
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap register-memory=false graph=invert", GREY ",width=64,height=64");
  g_autoptr(GPtrArray) slices = g_ptr_array_new_with_free_func((GDestroyNotify)gst_buffer_unref);
  for (size_t i = 0; i < SLICES; i++) {
    memset(whole + i * SLICE, (int)i, SLICE);
    g_ptr_array_add(slices,
                    gst_buffer_new_wrapped_full(0, whole + i * SLICE, SLICE, 0, SLICE, NULL, NULL));
    for (int again = 0; again < 3; again++) {
      g_autoptr(GstBuffer) out =
          gst_harness_push_and_pull(harness, gst_buffer_ref(slices->pdata[i]));
      g_assert_cmpint(first_byte(out), ==, 255 - (int)i);
    }
  }
  g_assert_cmpuint(stat_of(tfcap_in(harness->element), "staged-copies"), ==, (guint64)3 * SLICES);
  assert_ok(tfcap_register(device, whole, sizeof whole));
  tfcap_unregister(device, whole);
  copy_now(device, test_alloc(device, TFCAP_MEMORY_DEVICE, sizeof whole), whole, sizeof whole);
}

static void both_branches_of_a_tee_read_it(tfcap_device *device) {
  int next[2] = {0};
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "videotestsrc name=in num-buffers=500 ! " GREY
              " ! identity drop-allocation=true ! tee name=t "
              "t. ! queue max-size-buffers=2 ! tfcap graph=invert ! fakesink name=a t. ! queue "
              "max-size-buffers=2 ! tfcap graph=invert|flip ! fakesink name=b");
  watch_pad(pipeline, "in", "src", stamp_number, NULL);
  watch_pad(pipeline, "a", "sink", check_inverted, &next[0]);
  watch_pad(pipeline, "b", "sink", check_inverted, &next[1]);
  run_to_end(pipeline);
  g_assert_true(g_atomic_int_get(&next[0]) == 500 && g_atomic_int_get(&next[1]) == 500);
  g_assert_cmpuint(stat_of(tfcap_in(pipeline), "staged-copies"), <, 50);
}

static void a_held_buffer_outlives_its_pipeline(tfcap_device *device) {
  Pipeline *pipeline = pipeline_new(device, "videotestsrc name=in num-buffers=1 ! " GREY
                                            " ! tfcap graph=invert ! appsink name=out");
  watch_pad(pipeline, "in", "src", stamp_number, NULL);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  GstSample *sample = gst_app_sink_try_pull_sample(GST_APP_SINK(child(pipeline, "out")), PATIENCE);
  pipeline_free(pipeline);
  g_assert_cmpint(first_byte(gst_sample_get_buffer(sample)), ==, 255);
  g_assert_cmpuint(device_counters(device).pinned_bytes, >, 0);
  gst_sample_unref(sample);
  g_assert_cmpuint(device_counters(device).pinned_bytes, ==, 0);
}

typedef struct {
  tfcap_device *device;
  int seen, warm_at;
  size_t heap;
  tfcap_device_counters counters;
} watermark;

static void take_mark(watermark *self) {
  self->heap = heap_in_use();
  self->counters = device_counters(self->device);
}

static GstPadProbeReturn mark_when_warm(GstPad *pad G_GNUC_UNUSED,
                                        GstPadProbeInfo *info G_GNUC_UNUSED, void *data) {
  watermark *self = data;
  if (++self->seen == self->warm_at) take_mark(self);
  return GST_PAD_PROBE_OK;
}

static void assert_flat(const watermark *warm) {
  watermark now = *warm;
  take_mark(&now);
  g_test_message("heap from %zu to %zu bytes", warm->heap, now.heap);
  g_assert_cmpuint(now.heap, <, warm->heap + (256 << 10));
  g_assert_cmpuint(now.counters.pinned_bytes, ==, warm->counters.pinned_bytes);
  g_assert_cmpuint(now.counters.device_bytes, ==, warm->counters.device_bytes);
}

static void is_flat_over_frames(tfcap_device *device) {
  watermark warm = {device, .warm_at = 5000};
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   "videotestsrc num-buffers=%d pattern=black ! " GREY
                   " ! tfcap graph=\"pixel{ c.r = frame; }\" ! fakesink name=out",
                   rounds(device, 30000, 1000000));
  watch_pad(pipeline, "out", "sink", mark_when_warm, &warm);
  run_to_end(pipeline);
  assert_flat(&warm);
}

static void is_flat_over_restarts(tfcap_device *device) {
  watermark warm = {device};
  g_autoptr(Pipeline) pipeline = pipeline_new(device, "videotestsrc num-buffers=10 ! " GREY
                                                      " ! tfcap graph=diff(previous) ! fakesink");
  for (int i = -10; i < rounds(device, 50, 200); i++) {
    if (i == 0) take_mark(&warm);
    run_to_end(pipeline);
    gst_element_set_state(pipeline, i % 2 ? GST_STATE_NULL : GST_STATE_READY);
  }
  assert_flat(&warm);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("a-foreign-pool-is-registered", a_foreign_pool_is_registered);
  add_test("one-address-is-never-stale", one_address_is_never_stale);
  add_test("any-layout-is-read", any_layout_is_read);
  add_test("crop-meta-picks-the-picture", crop_meta_picks_the_picture);
  add_test("negative-strides-are-read", negative_strides_are_read);
  add_test("registration-can-be-turned-off", registration_can_be_turned_off);
  add_test("both-branches-of-a-tee-read-it", both_branches_of_a_tee_read_it);
  add_test("a-held-buffer-outlives-its-pipeline", a_held_buffer_outlives_its_pipeline);
  add_test("is-flat-over-frames", is_flat_over_frames);
  add_test("is-flat-over-restarts", is_flat_over_restarts);
  return g_test_run();
}
