/* Each fault gives one error that names its cause, and the pipeline reaches NULL. */
#include "element/support.h"

static void from_the_description(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"tfcap graph=\"blur | sclae(8, 8)\"",
       "graph, line 1, column 8: unknown stage 'sclae'; the nearest is 'scale'"},
      {"tfcap graph-file=absent.txt", "*absent.txt*"},
      {"tfcap graph=\"pixel{ c.r = nonsense; }\"", "the kernel does not compile:*nonsense*"},
      {"video/x-raw,width=2,height=100 ! tfcap graph=scale(width=9000)",
       "graph, line 1, column 1: scale: 9000x450000 is past the limit of 16384 pixels a side"},
      {"tfcap graph=scale(8,8) ! video/x-raw,width=9",
       "the graph gives video of 8x8, and downstream takes only *width=(int)9*"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "videotestsrc ! %s ! fakesink", cases[i][0]);
    assert_one_error(pipeline, cases[i][1]);
  }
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

static void a_gpu_that_is_not_there(void) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(NULL, "videotestsrc ! tfcap backend=cuda cuda-device-id=999 ! fakesink");
  assert_one_error(pipeline, "*no CUDA*");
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
  add_test("a-buffer-that-is-too-small", a_buffer_that_is_too_small);
  g_test_add_func("/errors/a-gpu-that-is-not-there", a_gpu_that_is_not_there);
  g_test_add_func("/errors/without-a-gpu", without_a_gpu);
  return g_test_run();
}
