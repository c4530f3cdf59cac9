/* Nothing is lost, repeated or reordered, whatever the application does. */
#include "element/support.h"

#define NUMBERED                                    \
  "videotestsrc name=in%d pattern=black %s ! " GREY \
  " ! tfcap name=t%d graph=invert|blur ! fakesink name=out%d "

static void watch_branch(GstElement *pipeline, int index, int *next) {
  g_autofree char *in = g_strdup_printf("in%d", index), *out = g_strdup_printf("out%d", index);
  watch_pad(pipeline, in, "src", stamp_number, NULL);
  watch_pad(pipeline, out, "sink", check_inverted, next);
}

static void seek(GstElement *pipeline, int from, int to) {
  g_assert_true(gst_element_seek(pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                 GST_SEEK_TYPE_SET, from * GST_MSECOND, GST_SEEK_TYPE_SET,
                                 to < 0 ? -1 : to * GST_MSECOND));
}

static void seeks_pauses_and_state_changes(tfcap_device *device) {
  static const GstState states[] = {GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED,
                                    GST_STATE_PLAYING, GST_STATE_PLAYING};
  int next = 0;
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(Pipeline) pipeline = pipeline_new(device, NUMBERED, 0, "", 0, 0);
  watch_branch(pipeline, 0, &next);
  for (int i = 0; i < rounds(device, 200, 1000); i++) {
    GstState state = states[g_rand_int(random) % G_N_ELEMENTS(states)];
    int from = g_rand_int_range(random, 0, 100000), length = g_rand_int_range(random, 1, 30);
    gst_element_set_state(pipeline, state);
    if (state < GST_STATE_PAUSED)
      g_object_set(child(pipeline, "t0"), "frames-in-flight", length % 17, NULL);
    if (state < GST_STATE_PAUSED || i % 7 == 0) continue;
    settle(pipeline);
    g_usleep(g_rand_int(random) % 500);
    seek(pipeline, from, -1);
    if (i % 3) continue;
    /* A short stretch, of which every frame has to come. */
    settle(pipeline);
    seek(pipeline, from, from + length);
    run_to_end(pipeline);
    g_assert_cmpint(g_atomic_int_get(&next), >=, from + length);
    seek(pipeline, 0, -1);
  }
}

/* Frames of one size are still in flight when the next caps come. */
static void changes_of_size_and_format(tfcap_device *device) {
  static const int sizes[][2] = {{1848, 1173}, {1266, 1068}, {722, 40}, {1922, 31}, {1, 1}};
  static const char *const formats[] = {"RGBA", "GRAY8", "BGR", "RGBP"};
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap graph=invert ! video/x-raw,format=GRAY8 ! identity", GREY);
  for (int change = 0; change < rounds(device, 20, 200); change++) {
    const int *size = sizes[change % 5], *before = sizes[(change + 4) % 5];
    g_autofree char *text =
        g_strdup_printf("video/x-raw,format=%s,width=%d,height=%d,framerate=1000/1",
                        formats[change % 4], size[0], size[1]);
    g_autoptr(GstCaps) caps = gst_caps_from_string(text);
    GstVideoInfo info;
    g_assert_true(gst_video_info_from_caps(&info, caps) &&
                  gst_harness_push_event(harness, gst_event_new_caps(caps)));
    g_assert_cmpuint(gst_harness_buffers_in_queue(harness), ==, change ? 3 : 0);
    for (int number = 3 * change - 3; change > 0 && number < 3 * change; number++) {
      g_autoptr(GstBuffer) out = gst_harness_pull(harness);
      GstMapInfo map;
      g_assert_true(gst_buffer_map(out, &map, GST_MAP_READ));
      g_assert_cmpuint(map.size, ==, (gsize)GST_ROUND_UP_4(before[0]) * before[1]);
      for (gsize i = 0; i < map.size; i++)
        if ((int)(i % GST_ROUND_UP_4(before[0])) < before[0] && map.data[i] != 255 - number % 256)
          g_error("frame %d, byte %zu", number, i);
      gst_buffer_unmap(out, &map);
    }
    for (int i = 0; i < 3; i++)
      g_assert_cmpint(gst_harness_push(harness, numbered_buffer(info.size, 3 * change + i)), ==,
                      GST_FLOW_OK);
  }
}

static void *ask_about_memory(void *data) {
  void **shared = data;
  g_autoptr(GstCaps) caps = gst_caps_from_string(GREY);
  while (!g_atomic_pointer_get(&shared[1])) {
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
    if (gst_pad_query(shared[0], query))
      g_assert_cmpuint(gst_query_get_n_allocation_pools(query), ==, 1);
    g_thread_yield();
  }
  return NULL;
}

/* Unlike buffers and events, queries still reach a pad that has been deactivated. */
static void queries_while_it_stops(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "videotestsrc ! " GREY " ! tfcap graph=invert ! fakesink");
  void *shared[] = {tfcap_in(pipeline)->sinkpads->data, NULL};
  GThread *other = g_thread_new(NULL, ask_about_memory, shared);
  for (int i = 0; i < 100; i++) {
    gst_element_set_state(pipeline, GST_STATE_PAUSED);
    settle(pipeline);
    gst_element_set_state(pipeline, GST_STATE_READY);
  }
  g_atomic_pointer_set(&shared[1], shared);
  g_thread_join(other);
  assert_no_complaint(pipeline);
}

/* tfcap_run with NULL launches on CUDA's default stream. */
static void *use_the_default_stream(void *data) {
  void **shared = data;
  int *cell = NULL;
  assert_ok(tfcap_alloc(shared[0], TFCAP_MEMORY_DEVICE, sizeof *cell, (void **)&cell));
  for (int value = 0, back = 0; !g_atomic_pointer_get(&shared[1]); value++, g_usleep(100)) {
    copy_now(shared[0], cell, &value, sizeof value);
    copy_now(shared[0], &back, cell, sizeof back);
    g_assert_cmpint(back, ==, value);
  }
  tfcap_free(shared[0], TFCAP_MEMORY_DEVICE, cell);
  return NULL;
}

static void run_64_streams(tfcap_device *device, int pipelines) {
  enum { STREAMS = 64 };
  int frames = rounds(device, 40, 300), each = STREAMS / pipelines, next[STREAMS] = {0};
  g_autofree char *limit = g_strdup_printf("num-buffers=%d", frames);
  g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)pipeline_free);
  tfcap_device_counters before = device_counters(device);
  for (int first = 0; first < STREAMS; first += each) {
    g_autoptr(GString) description = g_string_new(NULL);
    for (int i = first; i < first + each; i++)
      g_string_append_printf(description, NUMBERED, i, limit, i, i);
    g_ptr_array_add(all, pipeline_new(device, "%s", description->str));
    for (int i = first; i < first + each; i++) watch_branch(all->pdata[all->len - 1], i, &next[i]);
    gst_element_set_state(all->pdata[all->len - 1], GST_STATE_PAUSED);
  }
  for (guint i = 0; i < all->len; i++) settle(all->pdata[i]);
  /* Each kernel is loaded once, on this very device: three for the blur, and on a GPU one that copies. */
  tfcap_device_counters after = device_counters(device);
  g_assert_cmpuint(after.compiles + after.cache_hits - before.compiles - before.cache_hits, ==,
                   3 + on_gpu(device));
  g_assert_cmpuint(after.device_bytes, >=, (guint64)STREAMS * 2 * GREY_BYTES);

  void *shared[] = {device, NULL};
  GThread *other = g_thread_new(NULL, use_the_default_stream, shared);
  for (guint i = 0; i < all->len; i++) gst_element_set_state(all->pdata[i], GST_STATE_PLAYING);
  for (int i = 0; i < 10; i++)
    g_object_set(child(all->pdata[0], "t0"), "graph", i % 2 ? "invert|erode" : "invert|flip", NULL);
  for (guint i = 0; i < all->len; i++) run_to_end(all->pdata[i]);
  g_atomic_pointer_set(&shared[1], shared);
  g_thread_join(other);
  for (int i = 0; i < STREAMS; i++) g_assert_cmpint(g_atomic_int_get(&next[i]), ==, frames);
}

static void streams_in_one_pipeline(tfcap_device *device) { run_64_streams(device, 1); }
static void streams_in_many_pipelines(tfcap_device *device) { run_64_streams(device, 64); }

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("seeks-pauses-and-state-changes", seeks_pauses_and_state_changes);
  add_test("changes-of-size-and-format", changes_of_size_and_format);
  add_test("queries-while-it-stops", queries_while_it_stops);
  add_test("64-streams-in-one-pipeline", streams_in_one_pipeline);
  add_test("64-streams-in-many-pipelines", streams_in_many_pipelines);
  return g_test_run();
}
