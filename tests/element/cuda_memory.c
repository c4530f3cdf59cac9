/* memory:CUDAMemory on either pad. */
#include "element/support.h"

#include <gst/cuda/gstcuda.h>

#define IN_CUDA "video/x-raw(memory:CUDAMemory)"
#define UPLOAD "cudaupload ! " IN_CUDA " !"
#define DOWNLOAD " ! cudadownload ! video/x-raw"
#define RGBA ",format=RGBA,width=64,height=48,framerate=1000/1"
enum { FRAMES = 300 };

static void check_between(tfcap_device *device, const char *before, const char *after,
                          guint64 copies_a_frame) {
  int next = 0;
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   "videotestsrc name=in num-buffers=%d ! video/x-raw" RGBA
                   " ! %s tfcap graph=\"pixel{ c = 1 - c; }\" %s ! fakesink name=out",
                   FRAMES, before, after);
  watch_pad(pipeline, "in", "src", stamp_number, NULL);
  watch_pad(pipeline, "out", "sink", check_inverted, &next);
  run_to_end(pipeline);
  g_assert_cmpint(g_atomic_int_get(&next), ==, FRAMES);
  g_assert_cmpuint(stat_of(tfcap_in(pipeline), "host-copies"), ==, copies_a_frame * FRAMES);
  g_assert_cmpuint(stat_of(tfcap_in(pipeline), "rebuilds"), ==, 1);
}

static void passes_between_cuda_elements(tfcap_device *device) {
  check_between(device, UPLOAD, "! " IN_CUDA DOWNLOAD, 0);
  check_between(device, UPLOAD, "", 1);
  check_between(device, "", DOWNLOAD, 1);
}

static void feeds_another_elements_kernel(tfcap_device *device) {
  g_autoptr(GstElementFactory) converter = gst_element_factory_find("cudaconvertscale");
  if (converter)
    check_between(device, UPLOAD, "! cudaconvertscale ! " IN_CUDA ",format=BGRA" DOWNLOAD, 0);
  else
    g_test_skip("there is no cudaconvertscale, as in GStreamer 1.24 with CUDA 13");
}

static void every_format_goes_there_and_back(tfcap_device *device) {
  g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make("tfcap", NULL));
  g_autoptr(GstCaps) all = gst_pad_query_caps(element->sinkpads->data, NULL);
  const GValue *formats = gst_structure_get_value(gst_caps_get_structure(all, 2), "format");
  for (guint i = 0; i < gst_value_list_get_size(formats); i++) {
    const char *name = g_value_get_string(gst_value_list_get_value(formats, i));
    /* GStreamer allocates a row too few for NV21 of an odd height. */
    g_autofree char *text =
        g_strdup_printf("video/x-raw,format=%s,width=35,height=%d,framerate=1/1", name,
                        g_str_equal(name, "NV21") ? 22 : 21);
    g_autoptr(GstHarness) harness =
        harness_new(device, "tfcap ! " IN_CUDA " ! tfcap ! video/x-raw ! identity", text);
    g_autoptr(GstCaps) caps = gst_caps_from_string(text);
    g_autoptr(GstBuffer) in = random_buffer(caps, i),
                         out = gst_harness_push_and_pull(harness, gst_buffer_ref(in));
    g_assert_nonnull(out);
    frame before = frame_of(in, caps), after = frame_of(out, caps);
    for (int c = 0; c < (int)before.layout->n_components; c++)
      assert_component(&after, c, frame_component(&before, c), 0);
  }
}

static const GValue *formats_in_cuda(const GstCaps *caps) {
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    const GstStructure *fields = gst_caps_get_structure(caps, i);
    if (gst_structure_has_name(fields, "video/x-raw") &&
        gst_caps_features_contains(gst_caps_get_features(caps, i),
                                   GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY))
      return gst_structure_get_value(fields, "format");
  }
  g_error("the caps have no video in CUDA memory");
}

static void formats_are_those_of_cudaupload(tfcap_device *device G_GNUC_UNUSED) {
  g_autoptr(GstElement) ours = gst_object_ref_sink(gst_element_factory_make("tfcap", NULL)),
                        theirs = gst_object_ref_sink(gst_element_factory_make("cudaupload", NULL));
  g_autoptr(GstCaps) taken = gst_pad_query_caps(ours->sinkpads->data, NULL),
                     given = gst_pad_get_pad_template_caps(theirs->srcpads->data);
  g_assert_cmpint(gst_value_compare(formats_in_cuda(taken), formats_in_cuda(given)), ==,
                  GST_VALUE_EQUAL);
}

static void tensors_stay_on_the_device(tfcap_device *device) {
  const char *text = with_source(
      "tfcap graph=\"crop(0, 0, 7, 5) | tensor(nhwc, uint8)\" ! other/tensors(memory:CUDAMemory) "
      "! tfcap name=last graph=\"kernel(FILE, args=[inout, i32(count)], format=uint8)\" ! "
      "other/tensors(memory:CUDAMemory) ! identity",
      "__global__ void next(unsigned char *all, int n) { if (threadIdx.x < n) all[threadIdx.x]++; "
      "}");
  g_autoptr(GstHarness) harness = harness_new(device, text, GREY);
  for (int n = 0; n < 50; n++) {
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, numbered_buffer(GREY_BYTES, n)),
                         copy = gst_buffer_copy_deep(out);
    guint8 expected[7 * 5 * 3], got[sizeof expected];
    guint64 pointer = 0;
    GstMapInfo map;
    memset(expected, n + 1, sizeof expected);
    g_assert_true(gst_structure_get_uint64(meta_of(out), "device-pointer", &pointer));
    g_assert_true(gst_buffer_map(out, &map, GST_MAP_READ | GST_MAP_CUDA));
    g_assert_true((uintptr_t)map.data == pointer && map.size == sizeof expected);
    copy_now(device, got, map.data, sizeof got);
    gst_buffer_unmap(out, &map);
    g_assert_cmpmem(got, sizeof got, expected, sizeof expected);
    g_assert_cmpint(gst_buffer_memcmp(out, 0, expected, sizeof expected), ==, 0);
    g_assert_cmpint(gst_buffer_memcmp(copy, 0, expected, sizeof expected), ==, 0);
    g_assert_false(gst_structure_has_field(meta_of(copy), "device-pointer"));
  }
  g_assert_cmpuint(stat_of(child(harness->element, "last"), "host-copies"), ==, 0);
}

static void reports_leave_frames_on_the_device(tfcap_device *device) {
  int next = 0;
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   "videotestsrc name=in num-buffers=%d ! video/x-raw" RGBA " ! " UPLOAD
                   " tfcap name=scores graph=\"mean | report; in\" ! " IN_CUDA
                   " ! tfcap graph=\"pixel{ c = 1 - c; }\" ! fakesink name=out",
                   FRAMES);
  watch_pad(pipeline, "in", "src", stamp_number, NULL);
  watch_pad(pipeline, "out", "sink", check_inverted, &next);
  run_to_end(pipeline);
  g_assert_cmpint(g_atomic_int_get(&next), ==, FRAMES);
  g_assert_cmpuint(stat_of(child(pipeline, "scores"), "uploaded-bytes"), ==, 0);
  g_assert_cmpuint(stat_of(child(pipeline, "scores"), "downloaded-bytes"), ==,
                   (guint64)FRAMES * 4 * sizeof(double));
}

static void dawdle(void *unused G_GNUC_UNUSED) { g_usleep(3000); }

/* A producer with a context and perhaps a stream of its own, which fills each frame late. */
typedef struct {
  GstCudaContext *context;
  GstCudaStream *stream;
  tfcap_graph *graph;
} producer;

static producer producer_new(bool has_stream) {
  producer self = {gst_cuda_context_new(0)};
  g_autoptr(tfcap_device) device = NULL;
  self.stream = has_stream ? gst_cuda_stream_new(self.context) : NULL;
  assert_ok(tfcap_device_wrap(gst_cuda_context_get_handle(self.context), gst_object_unref,
                              self.context, &device));
  self.graph = tfcap_graph_new(device);
  tfcap_task *wait = tfcap_add(self.graph, NULL);
  assert_ok(tfcap_host(wait, dawdle, NULL));
  assert_ok(tfcap_precede(wait, tfcap_add(self.graph, NULL)));
  return self;
}

static GstBuffer *produce(const producer *self, int number) {
  GstVideoInfo info;
  GstMapInfo map;
  GstBuffer *buffer = gst_buffer_new();
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_RGBA, 64, 48);
  gst_buffer_append_memory(buffer,
                           gst_cuda_allocator_alloc(NULL, self->context, self->stream, &info));
  g_assert_true(gst_buffer_map(buffer, &map, GST_MAP_WRITE | GST_MAP_CUDA));
  assert_ok(tfcap_memset(tfcap_get_task(self->graph, 1), map.data, number, map.size));
  assert_ok(tfcap_run(self->graph, gst_cuda_stream_get_handle(self->stream)));
  gst_buffer_unmap(buffer, &map);
  return buffer;
}

static void waits_for_slow_producers_in_other_contexts(tfcap_device *device) {
  GstHarness *harness = harness_new(device, "tfcap graph=invert", IN_CUDA RGBA);
  producer producers[] = {producer_new(true), producer_new(true)};
  for (int number = 0; number < 40; number++) {
    g_autoptr(GstBuffer) out =
        gst_harness_push_and_pull(harness, produce(&producers[number / 10 % 2], number));
    g_assert_cmpint(first_byte(out), ==, 255 - number);
  }
  g_assert_cmpuint(stat_of(tfcap_in(harness->element), "rebuilds"), ==, 5);
  g_assert_cmpuint(stat_of(tfcap_in(harness->element), "host-copies"), ==, 40);
  gst_harness_teardown(harness);
  for (int i = 0; i < 2; i++)
    gst_cuda_stream_unref(producers[i].stream), tfcap_graph_free(producers[i].graph);
}

static void memory_without_a_stream_means_the_default_one(tfcap_device *device) {
  GstHarness *harness = harness_new(device, "tfcap graph=invert", IN_CUDA RGBA);
  producer late = producer_new(false);
  for (int number = 1; number < 20; number++) {
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, produce(&late, number));
    g_assert_cmpint(first_byte(out), ==, 255 - number);
  }
  gst_harness_teardown(harness);
  tfcap_graph_free(late.graph);
}

static void assert_file_holds(const char *path, gsize bytes, guint8 value) {
  g_autofree char *written = NULL;
  gsize size = 0;
  g_assert_true(g_file_get_contents(path, &written, &size, NULL));
  g_assert_cmpuint(size, ==, bytes);
  for (gsize i = 0; i < size; i++) g_assert_cmpint((guint8)written[i], ==, value);
}

static void arrays_of_any_size_reach_a_file(tfcap_device *device) {
  const char *path = test_file("out.bin", "");
  g_autoptr(Pipeline) fixed = pipeline_new(
      device,
      "videotestsrc num-buffers=9 pattern=white ! video/x-raw" RGBA
      " ! tfcap graph=\"scale(299, 299) | "
      "tensor(nhwc, uint8)\" ! other/tensors(memory:CUDAMemory) ! filesink location=\"%s\"",
      path);
  run_to_end(fixed);
  gst_element_set_state(fixed, GST_STATE_NULL);
  assert_file_holds(path, (gsize)9 * 268203, 255);

  const char *graph =
      with_source("kernel(FILE, args=[inout, i32(count)], format=uint8)",
                  "__global__ void next(unsigned char *all, int n) {\n"
                  "  int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) all[i]++; }");
  g_autoptr(Pipeline) varying = pipeline_new(
      device,
      "appsrc name=in caps=application/x-mine ! tfcap graph=\"%s\" "
      "output-caps=\"application/x-mine(memory:CUDAMemory)\" ! filesink location=\"%s\"",
      graph, path);
  gsize total = 0;
  for (gsize n = 0, bytes = 0; n < 40; n++, total += bytes)
    gst_app_src_push_buffer(GST_APP_SRC(child(varying, "in")),
                            numbered_buffer(bytes = 1 + n * 2731 % 9000, 6));
  gst_app_src_end_of_stream(GST_APP_SRC(child(varying, "in")));
  run_to_end(varying);
  gst_element_set_state(varying, GST_STATE_NULL);
  assert_file_holds(path, total, 7);
}

/* CUDA memory has the odd number of chroma rows of a progressive frame. */
static void interlaced_frames_of_any_height_run(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"format=NV12,width=720,height=486", UPLOAD " tfcap graph=\"invert | invert\" ! " IN_CUDA},
      {"format=I420,width=720,height=486", UPLOAD " tfcap graph=\"invert | invert\" ! " IN_CUDA},
      {"format=NV12,width=1920,height=1080", "tfcap graph=scale(480,270) ! " IN_CUDA}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *caps = g_strconcat("video/x-raw,framerate=30/1,interlace-mode=interleaved,",
                                        cases[i][0], NULL),
                    *text = g_strconcat(cases[i][1],
                                        " ! tfcap ! video/x-raw,format=GRAY8 ! identity", NULL);
    g_autoptr(GstHarness) harness = harness_new(device, text, caps);
    g_autoptr(GstBuffer) out =
        gst_harness_push_and_pull(harness, numbered_buffer((gsize)1920 * 1080 * 2, 128));
    guint8 last = 0;
    g_assert_nonnull(out);
    gst_buffer_extract(out, gst_buffer_get_size(out) - 1, &last, 1);
    g_assert_true(first_byte(out) == 130 && last == 130);
  }
}

static gpointer context_handle_of(GstElement *element) {
  g_autoptr(GstQuery) query = gst_query_new_context(GST_CUDA_CONTEXT_TYPE);
  g_autoptr(GstObject) context = NULL;
  GstContext *shared = NULL;
  g_assert_true(gst_pad_query(element->sinkpads->data, query));
  gst_query_parse_context(query, &shared);
  gst_structure_get(gst_context_get_structure(shared), GST_CUDA_CONTEXT_TYPE, GST_TYPE_CUDA_CONTEXT,
                    &context, NULL);
  return gst_cuda_context_get_handle(GST_CUDA_CONTEXT(context));
}

static void shares_its_context(tfcap_device *device) {
  for (int given = 0; given < 2; given++) {
    g_autoptr(Pipeline) pipeline = pipeline_new(
        device, "videotestsrc num-buffers=5 ! cudaupload name=up ! tfcap graph=invert ! fakesink");
    g_autoptr(GstObject) own = given ? GST_OBJECT(gst_cuda_context_new(0)) : NULL;
    g_autoptr(GstContext) context =
        own ? gst_context_new_cuda_context(GST_CUDA_CONTEXT(own)) : NULL;
    if (context) gst_element_set_context(pipeline, context);
    run_to_end(pipeline);
    gpointer expected =
        own ? gst_cuda_context_get_handle(GST_CUDA_CONTEXT(own)) : tfcap_device_context(device);
    g_assert_true(context_handle_of(tfcap_in(pipeline)) == expected &&
                  context_handle_of(child(pipeline, "up")) == expected);
  }
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_gpu_test("passes-between-cuda-elements", passes_between_cuda_elements);
  add_gpu_test("feeds-another-elements-kernel", feeds_another_elements_kernel);
  add_gpu_test("formats-are-those-of-cudaupload", formats_are_those_of_cudaupload);
  add_gpu_test("every-format-goes-there-and-back", every_format_goes_there_and_back);
  add_gpu_test("waits-for-slow-producers-in-other-contexts",
               waits_for_slow_producers_in_other_contexts);
  add_gpu_test("memory-without-a-stream-means-the-default-one",
               memory_without_a_stream_means_the_default_one);
  add_gpu_test("arrays-of-any-size-reach-a-file", arrays_of_any_size_reach_a_file);
  add_gpu_test("interlaced-frames-of-any-height-run", interlaced_frames_of_any_height_run);
  add_gpu_test("shares-its-context", shares_its_context);
  add_gpu_test("tensors-stay-on-the-device", tensors_stay_on_the_device);
  add_gpu_test("reports-leave-frames-on-the-device", reports_leave_frames_on_the_device);
  return g_test_run();
}
