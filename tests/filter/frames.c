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

/* Every pixel of these graphs reads places that another one writes. */
static void may_share_their_memory(tfcap_device *device) {
  const tfcap_media media = media_of("RGBA", 150, 70);
  for (int round = 0; round < 12; round++) {
    const bool vertical = round % 2;
    const size_t rows_apart = round / 2 % 2 ? 3 : 0;
    g_autoptr(tfcap_filter) filter =
        filter_between(device, vertical ? "flip(vertical)" : "flip", media, media, true);
    const frame *whole = frame_new(media_of("RGBA", 150, 73), 0, (guint)round);
    frame in = *whole, *out = frame_new(media, 0, 0);
    in.media = media;
    tfcap_frame pair = frame_pair(&in, out);
    move_plane(device, pair.in, (tfcap_memory)(round / 4));
    pair.out[0] = pair.in[0];
    pair.out->data = (char *)pair.out->data + rows_apart * pair.out->stride;
    pair.out->bytes = out->bytes;
    run_frame(filter, &pair);
    copy_now(device, out->data, pair.out->data, out->bytes);
    for (int i = 0; i < 150 * 70; i++) {
      const int x = i % 150, y = i / 150;
      g_assert_cmpint(frame_code(out, 1, x, y), ==,
                      frame_code(&in, 1, vertical ? x : 149 - x, vertical ? 69 - y : y));
    }
  }
}

/* Each field has 4 rows of chroma, and the planes have the 7 of a progressive frame. */
static void interlaced_chroma_may_lack_a_row(tfcap_device *device) {
  for (int round = 0; round < 6; round++) {
    tfcap_media media = media_of(round % 2 ? "NV12" : "I420", 20, 14),
                rgb = media_of("RGBA", 20, 14);
    media.interlaced = rgb.interlaced = true;
    frame *in = frame_new(media, 0, (guint)round), *out = frame_new(rgb, 0, 0),
          *same = frame_new(media, 0, 0);
    tfcap_frame to_rgb = frame_pair(in, out), to_same = frame_pair(in, same);
    for (guint i = 1; i < in->layout->n_planes; i++) {
      const size_t stride = in->planes[i].stride;
      memcpy((char *)in->planes[i].data + 7 * stride, (char *)in->planes[i].data + 5 * stride,
             stride);
      to_rgb.in[i].bytes = to_same.out[i].bytes = 7 * stride;
      move_plane(device, &to_rgb.in[i], (tfcap_memory)(round / 2));
      move_plane(device, &to_same.out[i], (tfcap_memory)(round / 2));
    }
    g_autoptr(tfcap_filter) converter = filter_between(device, NULL, media, rgb, true),
                            copier = filter_between(device, NULL, media, media, true);
    run_frame(converter, &to_rgb);
    assert_picture(out, frame_decode(in), 0.55);
    run_frame(copier, &to_same);
    for (guint i = 1; i < in->layout->n_planes; i++) {
      copy_now(device, same->planes[i].data, to_same.out[i].data, to_same.out[i].bytes);
      for (int c = 1; c < 3 && i + 1 == in->layout->n_planes; c++)
        for (int at = 0; at < 70; at++)
          g_assert_cmpint(frame_code(same, c, at % 10, at / 10), ==,
                          frame_code(in, c, at % 10, at / 10));
    }
  }
}

static void a_check_finds_what_a_first_frame_would(tfcap_device *device) {
  const tfcap_media media = media_of("RGBA", 1024, 600);
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_filter(device, "invert",
                       (tfcap_filter_config){.input = &media, .frames_in_flight = 4}, &filter));
  assert_ok(tfcap_filter_check(filter, TFCAP_MEMORY_PAGEABLE, TFCAP_MEMORY_PAGEABLE));
  g_setenv("TFCAP_MAX_DEVICE_MIB", "12", TRUE);
  assert_fails(tfcap_filter_check(filter, TFCAP_MEMORY_PINNED, TFCAP_MEMORY_PINNED),
               TFCAP_ERROR_OUT_OF_MEMORY, "*device memory*");
  assert_ok(tfcap_filter_check(filter, TFCAP_MEMORY_DEVICE, TFCAP_MEMORY_PINNED));
  g_unsetenv("TFCAP_MAX_DEVICE_MIB");
  g_assert_cmpuint(stats_of(filter).launches, ==, 0);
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
  tfcap_frame waiting = good;
  waiting.num_wait_for = 1;
  assert_fails(tfcap_filter_submit(filter, &waiting), TFCAP_ERROR_INVALID, "*wait_for is NULL");
  run_frame(filter, &good);
  g_assert_cmpmem(out->data, out->bytes, in->data, in->bytes);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("come-back-in-order", come_back_in_order);
  add_test("take-any-memory", take_any_memory);
  add_test("cost-one-launch-each", cost_one_launch_each);
  add_test("may-share-their-memory", may_share_their_memory);
  add_test("interlaced-chroma-may-lack-a-row", interlaced_chroma_may_lack_a_row);
  add_test("a-check-finds-what-a-first-frame-would", a_check_finds_what_a_first_frame_would);
  add_test("bad-ones-are-refused", bad_ones_are_refused);
  return g_test_run();
}
