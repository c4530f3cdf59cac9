/* Each fault gives one error that names its cause, and the pipeline reaches NULL. */
#include "element/support.h"

static void from_the_description(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"tfcap graph=\"blur | sclae(8, 8)\"",
       "graph, line 1, column 8: unknown stage 'sclae'; the nearest is 'scale'"},
      {"tfcap graph=blru|tensor ! other/tensors", "*unknown stage or name 'blru'*"},
      {"tfcap graph-file=absent.txt", "*absent.txt*"},
      {"tfcap graph=\"pixel{ c.r = nonsense; }\"", "the kernel does not compile:*nonsense*"},
      {"video/x-raw,width=2,height=100 ! tfcap graph=scale(width=9000)",
       "graph, line 1, column 1: scale: 9000x450000 is past the limit of 16384 pixels a side"},
      {"tfcap graph=scale|pad(2) ! video/x-raw,width=9", "stages change the size after a `scale`*"},
      {"tfcap graph=scale(8,8) ! video/x-raw,width=9",
       "the graph gives video of 8x8, and downstream takes only *width=(int)9*"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "videotestsrc ! %s ! fakesink", cases[i][0]);
    assert_one_error(pipeline, cases[i][1]);
  }
}

static void single_fields_need_their_feature(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "appsrc name=in caps=video/x-raw,format=GRAY8,width=8,height=8,"
                           "interlace-mode=alternate ! tfcap graph=invert ! fakesink");
  gst_app_src_push_buffer(GST_APP_SRC(child(pipeline, "in")), numbered_buffer(64, 0));
  assert_one_error(pipeline, "*interlace-mode=alternate without the feature format:Interlaced*");
}

static void parameters_that_would_share_a_property(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "videotestsrc ! %s ! fakesink",
      with_source(
          "tfcap graph=\"use FILE; mine\"",
          "//!tfcap 1\n//!stage mine\n//!param float[2] k = [1, 2]\n//!param float k_0 = 1\n"
          "Color mine(Color c, Place, Params) { return c; }"));
  assert_one_error(pipeline, "*'k_0' and value 0 of 'k' would both be the property k-0*");
}

static void a_failed_start_can_be_mended(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "videotestsrc num-buffers=3 ! tfcap graph=blru ! fakesink");
  g_assert_cmpint(gst_element_set_state(pipeline, GST_STATE_PLAYING), ==, GST_STATE_CHANGE_FAILURE);
  gst_message_unref(gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ERROR));
  gst_element_set_state(pipeline, GST_STATE_READY);
  g_object_set(tfcap_in(pipeline), "graph", "invert", NULL);
  run_to_end(pipeline);
  g_assert_cmpuint(stat_of(tfcap_in(pipeline), "frames"), ==, 3);
}

static void a_buffer_that_is_too_small(tfcap_device *device) {
  static const gsize sizes[] = {0, 10, 95};
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
    g_autoptr(Pipeline) pipeline = pipeline_new(
        device, "appsrc name=in caps=video/x-raw,format=NV12,width=8,height=8,framerate=1/1 ! "
                "tfcap graph=blur ! fakesink");
    GstAppSrc *source = GST_APP_SRC(child(pipeline, "in"));
    gst_app_src_push_buffer(source, numbered_buffer(96, 0));
    gst_app_src_push_buffer(source, sizes[i] ? numbered_buffer(sizes[i], 1) : gst_buffer_new());
    gst_app_src_push_buffer(source, numbered_buffer(96, 2));
    assert_one_error(pipeline, "*the buffer is too small*");
  }
}

static void running_out_of_memory(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"TFCAP_MAX_DEVICE_MIB", "*of device memory: out of memory*"},
      {"TFCAP_MAX_PINNED_MIB", "*of pinned memory: out of memory*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "videotestsrc ! video/x-raw,format=RGBA,width=1024,height=600 ! tfcap "
                             "graph=invert ! fakesink");
    g_setenv(cases[i][0], "2", TRUE);
    assert_one_error(pipeline, cases[i][1]);
    g_unsetenv(cases[i][0]);
    g_assert_cmpuint(device_counters(device).pinned_bytes + device_counters(device).device_bytes,
                     ==, 0);
  }
}

/* 16 frames in flight, each with four pictures of 4 GiB. */
static void more_than_the_gpu_has(tfcap_device *device) {
  if (rounds(device, true, false))
    return g_test_skip("it fills the GPU, which TFCAP_QUICK=1 rules out");
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "videotestsrc ! tfcap frames-in-flight=16 fuse=false graph=\"a = scale(16384, "
              "16384); mask(a | flip, a | gray, a | invert) | scale(8, 8)\" ! fakesink");
  assert_one_error(pipeline, "*of device memory: *out of memory");
  g_assert_cmpuint(device_counters(device).device_bytes, ==, 0);
}

static void a_kernel_that_faults(tfcap_device *device) {
  if (in_parent_of_subprocess()) return;
  for (int run = 0; run < 2; run++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "videotestsrc ! tfcap graph=\"pixel{ if (frame == 9) *(volatile int "
                             "*)8 = 1; }\" ! fakesink");
    assert_one_error(pipeline, "*the GPU faulted*illegal*");
  }
}

static void without_nvrtc(tfcap_device *device) {
  if (in_parent_of_subprocess()) return;
  g_setenv("TFCAP_NVRTC", "libabsent.so", TRUE);
  g_setenv("TFCAP_CACHE_DIR", test_folder(), TRUE);
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "videotestsrc ! tfcap graph=invert ! fakesink");
  assert_one_error(pipeline, "*NVRTC cannot be loaded*libnvrtc.so*");
}

static void a_gpu_that_is_not_there(tfcap_device *device G_GNUC_UNUSED) {
  static const char *const backends[] = {"cuda", "auto"};
  for (size_t i = 0; i < G_N_ELEMENTS(backends); i++) {
    g_autoptr(Pipeline) pipeline = pipeline_new(
        NULL, "videotestsrc ! tfcap backend=%s cuda-device-id=63 ! fakesink", backends[i]);
    assert_one_error(pipeline, "there is no CUDA device 63: this machine has *");
  }
}

static void without_a_gpu(void) {
  if (in_parent_of_subprocess()) return;
  g_setenv("CUDA_VISIBLE_DEVICES", "", TRUE);
  g_autoptr(Pipeline) strict = pipeline_new(NULL, "videotestsrc ! tfcap backend=cuda ! fakesink");
  assert_one_error(strict, "no CUDA GPU is usable: *");
  g_autoptr(Pipeline) lenient =
      pipeline_new(NULL, "videotestsrc num-buffers=3 ! tfcap graph=blur ! fakesink");
  gst_element_set_state(lenient, GST_STATE_PAUSED);
  assert_warning(lenient, "Running on the CPU*no CUDA GPU is usable*");
  run_to_end(lenient);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("from-the-description", from_the_description);
  add_test("single-fields-need-their-feature", single_fields_need_their_feature);
  add_cpu_test("parameters-that-would-share-a-property", parameters_that_would_share_a_property);
  add_test("a-failed-start-can-be-mended", a_failed_start_can_be_mended);
  add_test("a-buffer-that-is-too-small", a_buffer_that_is_too_small);
  add_test("running-out-of-memory", running_out_of_memory);
  add_gpu_test("more-than-the-gpu-has", more_than_the_gpu_has);
  add_gpu_test("a-kernel-that-faults", a_kernel_that_faults);
  add_gpu_test("without-nvrtc", without_nvrtc);
  add_gpu_test("a-gpu-that-is-not-there", a_gpu_that_is_not_there);
  g_test_add_func("/errors/without-a-gpu", without_a_gpu);
  return g_test_run();
}
