/* Submitting and receiving frames, in every kind of memory. */
#include "filter/frame.h"
#include "support/heap.h"

static void come_back_in_order(tfcap_device *device) {
  enum { DEPTH = 3 };
  tfcap_media media = media_of("GRAY8", 8, 8);
  g_autoptr(tfcap_filter) filter = NULL;
  const frame *in = frame_new(media, 0, 0), *outs[DEPTH];
  assert_ok(try_filter(device, "pixel{ c.r = c.g = c.b = (frame + time) / 255; }",
                       (tfcap_filter_config){.input = &media, .frames_in_flight = DEPTH}, &filter));
  g_assert_cmpint(tfcap_filter_receive(filter, true, NULL), ==, TFCAP_AGAIN);
  for (int i = 0; i < DEPTH; i++) {
    outs[i] = frame_new(media, i, 0);
    tfcap_frame pair = frame_pair(in, outs[i]);
    pair.number = i, pair.time = 10 * i, pair.user = (void *)outs[i];
    assert_ok(tfcap_filter_submit(filter, &pair));
    if (i == DEPTH - 1) g_assert_cmpint(tfcap_filter_submit(filter, &pair), ==, TFCAP_AGAIN);
  }
  for (int i = 0; i < DEPTH; i++) {
    void *user = NULL;
    assert_ok(tfcap_filter_receive(filter, true, &user));
    g_assert_true(user == outs[i]);
    g_assert_cmpint(frame_code(outs[i], 0, 7, 7), ==, 11L * i);
  }
}

/* One filter, whose planes change their memory and stride from frame to frame. */
static void take_any_memory(tfcap_device *device) {
  tfcap_media from = media_of("I420", 34, 18), to = media_of("NV12", 34, 18);
  g_autoptr(tfcap_filter) filter = NULL;
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  assert_ok(try_filter(device, NULL, (tfcap_filter_config){.input = &from, &to, 1}, &filter));
  for (guint round = 0; round < 60; round++) {
    const frame *in = frame_new(from, g_rand_int_range(random, 0, 99), round);
    frame *out = frame_new(to, g_rand_int_range(random, 0, 99), 0);
    tfcap_frame pair = frame_pair(in, out);
    for (int i = 0; round % 4 && i < 5; i++)
      move_plane(device, i < 3 ? &pair.in[i] : &pair.out[i - 3], g_rand_int(random) % 3);
    run_frame(filter, &pair);
    for (int i = 0; round % 4 && i < 2; i++)
      copy_now(device, out->planes[i].data, pair.out[i].data, pair.out[i].bytes);
    for (int c = 0; c < 3; c++) assert_component(out, c, frame_component(in, c), 0);
  }
}

static void cost_one_launch_each(tfcap_device *device) {
  const int frames = rounds(device, 2000, 10000);
  tfcap_media from = media_of("NV12", 16, 16), to = media_of("RGBA", 8, 8);
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_filter(device, "blur(2) | pixel{ c.r = 1 - c.r; } | scale(8, 8)",
                       (tfcap_filter_config){.input = &from, &to, 4}, &filter));
  tfcap_frame pair = frame_pair(frame_new(from, 0, 0), frame_new(to, 0, 0));
  size_t warm = 0;
  uint64_t updates = 0;
  for (int i = 0; i < frames; i++) {
    if (i >= 4) assert_ok(tfcap_filter_receive(filter, true, NULL));
    if (i == 500) warm = heap_in_use(), updates = stats_of(filter).node_updates;
    pair.number = i;
    assert_ok(tfcap_filter_submit(filter, &pair));
  }
  while (tfcap_filter_receive(filter, true, NULL) == TFCAP_OK) continue;
  g_assert_cmpuint(heap_in_use(), <, warm + (size_t)16 * frames);
  tfcap_filter_stats stats = stats_of(filter);
  g_assert_cmpuint(stats.frames, ==, frames);
  g_assert_cmpuint(stats.launches, ==, frames);
  g_assert_cmpuint(stats.instantiations, ==, 4);
  g_assert_cmpuint(stats.kernels, ==, 2);
  g_assert_cmpuint(stats.staged_copies, ==, 2 * (guint64)frames);
  /* Each frame in flight switches off the three kernels that only its first frame needs. */
  g_assert_cmpuint(updates, ==, (size_t)4 * 3);
  g_assert_cmpuint(stats.node_updates, ==, updates);
}

static void bad_ones_are_refused(tfcap_device *device) {
  tfcap_media media = media_of("NV12", 16, 16), huge = media_of("NV12", 16385, 1),
              other = media_of("NV12", 8, 8);
  g_autoptr(tfcap_filter) filter = NULL;
  assert_fails(try_filter(device, NULL, (tfcap_filter_config){.input = &huge}, &filter),
               TFCAP_ERROR_LIMIT, "*16384 pixels a side");
  assert_fails(try_filter(device, NULL,
                          (tfcap_filter_config){.input = &media, .frames_in_flight = 17}, &filter),
               TFCAP_ERROR_LIMIT, "*limit of 16");
  assert_fails(try_filter(device, "blur", (tfcap_filter_config){.input = &media, &other}, &filter),
               TFCAP_ERROR_INVALID, "the graph gives 16x16, and the output is 8x8");
  assert_ok(try_filter(device, NULL, (tfcap_filter_config){.input = &media}, &filter));
  const frame *in = frame_new(media, 0, 0), *out = frame_new(media, 0, 1);
  tfcap_frame good = frame_pair(in, out), cut = good, narrow = good;
  cut.in[1].bytes--;
  narrow.out[0].stride = 15;
  assert_fails(
      tfcap_filter_submit(filter, &cut), TFCAP_ERROR_INVALID,
      "the input: the buffer is too small: plane 1 of NV12 16x16 needs 128 bytes, and has 127");
  assert_fails(tfcap_filter_submit(filter, &narrow), TFCAP_ERROR_INVALID,
               "the output: the stride of plane 0 is 15*");
  run_frame(filter, &good);
  g_assert_cmpmem(out->data, out->bytes, in->data, in->bytes);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("come-back-in-order", come_back_in_order);
  add_test("take-any-memory", take_any_memory);
  add_test("cost-one-launch-each", cost_one_launch_each);
  add_test("bad-ones-are-refused", bad_ones_are_refused);
  return g_test_run();
}
