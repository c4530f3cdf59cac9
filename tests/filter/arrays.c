/* Arrays whose size each frame decides, state, and arrays that come with a frame. */
#include "filter/frame.h"

static const char source[] =
    "#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return\n"
    "__global__ void downmix(const short *in, int *out, int n, int channels, int rate) {\n"
    "  INDEX; out[i] = rate; for (int c = 0; c < channels; c++) out[i] += in[i * channels + c]; }\n"
    "__global__ void add(const int *in, int *out, int n, const int *more) { INDEX; out[i] = in[i] "
    "+ *more; }\n"
    "__device__ int so_far;\n"
    "__global__ void number(int *out) { int n = so_far; for (volatile int i = 0; i < 99999; i++) "
    "continue; *out = n, so_far = n + 1; }\n"
    "__global__ void tally(const int *in, int n, unsigned *total) { INDEX; atomicAdd(total, 1); "
    "}\n";

static frame *array_new(const char *type, size_t count, guint seed) {
  return frame_new((tfcap_media){sizeof(tfcap_media), type, .rank = 1, {count}}, 0, seed);
}

static void each_size_is_a_node_update(tfcap_device *device) {
  tfcap_media stereo = {sizeof stereo, "int16", .rate = 8000, 2, {0, 2}}, made = {sizeof made};
  g_autoptr(tfcap_filter) filter = NULL;
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  assert_ok(try_filter(device,
                       with_source("kernel(FILE, downmix, [in, out, i32(out.count), i32(channels), "
                                   "i32(rate)], int16, int32[count / channels])",
                                   source),
                       (tfcap_filter_config){.input = &stereo, .frames_in_flight = 2}, &filter));
  for (guint n = 0; n < 200; n++) {
    size_t count = n % 9 == 8 ? 0 : n == 100 ? 300000 : (size_t)g_rand_int_range(random, 1, 3000);
    const frame *in = array_new("int16", 2 * count, n), *out = array_new("int32", count, 0);
    const gint16 *samples = (gint16 *)in->data;
    tfcap_frame pair = frame_pair(in, out);
    assert_ok(tfcap_filter_output(filter, in->bytes, &made));
    g_assert_true(made.rank == 1 && made.shape[0] == count);
    run_frame(filter, &pair);
    for (size_t i = 0; i < count; i++)
      g_assert_cmpint(((int *)out->data)[i], ==, 8000 + samples[2 * i] + samples[2 * i + 1]);
  }
  g_assert_cmpuint(stats_of(filter).instantiations, ==, 2);

  tfcap_frame odd = frame_pair(array_new("int16", 3, 0), array_new("int32", 9, 0));
  tfcap_frame cramped = frame_pair(array_new("int16", 8, 0), array_new("int32", 3, 0));
  assert_fails(tfcap_filter_submit(filter, &odd), TFCAP_ERROR_INVALID, "*6 bytes*multiples of 4");
  assert_fails(tfcap_filter_submit(filter, &cramped), TFCAP_ERROR_INVALID, "the output*too small*");
  g_assert_cmpuint(stats_of(filter).launches, ==, 200);
}

/* Each frame adds the count of all before it, then counts itself twice. */
static void state_keeps_the_order_of_frames_and_text(tfcap_device *device) {
  enum { FRAMES = 60, RESTART = 37 };
  const tfcap_media ints = {sizeof ints, "int32", .rank = 1};
  const char *text = with_source(
      "total = state(uint32[1]); sum = kernel(FILE, add, [in, out, i32(count), total], int32);"
      "kernel(FILE, tally, [in, i32(count), total], int32); sum | kernel(FILE, tally, [in, "
      "i32(count), total], int32)",
      source);
  for (unsigned depth = 1; depth <= TFCAP_MAX_FRAMES_IN_FLIGHT; depth += depth < 4 ? 1 : 6) {
    g_autoptr(tfcap_filter) filter = NULL;
    frame *outs[FRAMES];
    assert_ok(
        try_filter(device, text,
                   (tfcap_filter_config){.input = &ints,
                                         .frames_in_flight = depth,
                                         .optimizer = depth % 2 ? TFCAP_OPTIMIZER_AUTO
                                                                : TFCAP_OPTIMIZER_ROUND_ROBIN},
                   &filter));
    for (int n = 0; n < FRAMES; n++) {
      frame *in = array_new("int32", (size_t)n * 7919 % 5000, 0);
      if (in->bytes) memset(in->data, 0, in->bytes);
      outs[n] = frame_new(in->media, 0, 1);
      tfcap_frame pair = frame_pair(in, outs[n]);
      pair.flags = n == RESTART ? TFCAP_FRAME_DISCONT : 0;
      if (n >= (int)depth) assert_ok(tfcap_filter_receive(filter, true, NULL));
      assert_ok(tfcap_filter_submit(filter, &pair));
    }
    while (tfcap_filter_receive(filter, true, NULL) == TFCAP_OK) continue;
    for (int n = 0, total = 0; n < FRAMES; total += 2 * (int)outs[n++]->media.shape[0]) {
      if (n == RESTART) total = 0;
      for (size_t i = 0; i < outs[n]->media.shape[0]; i++)
        g_assert_cmpint(((int *)outs[n]->data)[i], ==, total);
    }
  }
}

static void kernels_run_in_the_order_of_frames(tfcap_device *device) {
  enum { FRAMES = 48, DEPTH = 8 };
  const frame *in = array_new("int32", 1, 0), *outs[FRAMES];
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_filter(device, with_source("kernel(FILE, number, [out], int32, block=1)", source),
                       (tfcap_filter_config){.input = &in->media, .frames_in_flight = DEPTH},
                       &filter));
  for (int n = 0; n < FRAMES + DEPTH; n++) {
    if (n >= DEPTH) assert_ok(tfcap_filter_receive(filter, true, NULL));
    if (n >= DEPTH) g_assert_cmpint(*(int *)outs[n - DEPTH]->data, ==, n - DEPTH);
    if (n >= FRAMES) continue;
    tfcap_frame pair = frame_pair(in, outs[n] = array_new("int32", 1, 0));
    assert_ok(tfcap_filter_submit(filter, &pair));
  }
}

static void frames_bring_arrays(tfcap_device *device) {
  tfcap_media media = media_of("RGB", 4, 2);
  g_autoptr(tfcap_filter) filter = NULL;
  const frame *outs[4];
  float tint[3] = {0};
  tfcap_array array = {sizeof array, "tint", "float32", tint, 3, {1, 1, 3}};
  tfcap_frame pair;
  assert_ok(try_filter(device, "extra@tint(float32[1, 1, 3]) | scale(4, 2)",
                       (tfcap_filter_config){.input = &media, .frames_in_flight = 4}, &filter));
  for (int n = 0; n < 4; n++) {
    pair = frame_pair(frame_new(media, 0, 0), outs[n] = frame_new(media, 0, 0));
    pair.arrays = &array, pair.num_arrays = 1;
    tint[1] = (float)n / 255;
    assert_ok(tfcap_filter_submit(filter, &pair));
  }
  for (int n = 0; n < 4; n++) {
    assert_ok(tfcap_filter_receive(filter, true, NULL));
    g_assert_cmpint(frame_code(outs[n], 1, 3, 1), ==, n);
  }
  array.shape[2] = 2;
  assert_fails(tfcap_filter_submit(filter, &pair), TFCAP_ERROR_INVALID,
               "*'tint' is float32[1, 1, 2], and has to be float32[1, 1, 3]");
  pair.num_arrays = 0;
  assert_fails(tfcap_filter_submit(filter, &pair), TFCAP_ERROR_INVALID, "*brings no array 'tint'");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("each-size-is-a-node-update", each_size_is_a_node_update);
  add_test("state-keeps-the-order-of-frames-and-text", state_keeps_the_order_of_frames_and_text);
  add_test("kernels-run-in-the-order-of-frames", kernels_run_in_the_order_of_frames);
  add_test("frames-bring-arrays", frames_bring_arrays);
  return g_test_run();
}
