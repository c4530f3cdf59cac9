/* Frames cross the bus whole and touch nothing else, by kernels as by copy nodes. */
#include "filter/frame.h"

enum { PLANES = 3, MOST_SHIFT = 256, GUARD = 0xa5 };

/* Each plane is in an allocation of its own, at any distance from an aligned address. */
static void check_shifts(tfcap_device *device, tfcap_media media, bool by_kernels, guint frames) {
  g_autoptr(tfcap_filter) filter = filter_between(device, NULL, media, media, by_kernels);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  size_t room = tfcap_media_bytes(&media) + (size_t)2 * MOST_SHIFT;
  guint8 *from[PLANES], *to[PLANES];
  for (int i = 0; i < PLANES; i++) {
    from[i] = test_alloc(device, TFCAP_MEMORY_PINNED, room);
    to[i] = test_alloc(device, TFCAP_MEMORY_PINNED, room);
  }
  g_autofree guint8 *expected = g_malloc(room);

  for (guint round = 0; round < frames; round++) {
    tfcap_frame pair = {sizeof pair};
    for (int i = 0; i < PLANES; i++) {
      size_t stride = (size_t)media.width >> (i > 0),
             bytes = stride * (size_t)media.height >> (i > 0);
      pair.in[i] = pair.out[i] = (tfcap_plane){NULL, stride, bytes, TFCAP_MEMORY_PINNED};
      pair.in[i].data = from[i] + g_rand_int(random) % MOST_SHIFT;
      pair.out[i].data = to[i] + g_rand_int(random) % MOST_SHIFT;
      for (size_t k = 0; k < room; k++) from[i][k] = (guint8)g_rand_int(random);
      memset(to[i], GUARD, room);
    }
    run_frame(filter, &pair);
    for (int i = 0; i < PLANES; i++) {
      memset(expected, GUARD, room);
      memcpy(expected + ((guint8 *)pair.out[i].data - to[i]), pair.in[i].data, pair.in[i].bytes);
      g_assert_cmpmem(to[i], room, expected, room);
    }
  }
  g_assert_cmpuint(stats_of(filter).instantiations, ==, 1);
  /* A kernel takes all planes, and a copy node one. */
  g_assert_cmpuint(stats_of(filter).node_updates, ==,
                   (guint64)(frames - 1) * 2 * (by_kernels ? 1 : PLANES));
  g_assert_cmpuint(stats_of(filter).staged_copies, ==, 0);
}

static void any_size_and_alignment(tfcap_device *device) {
  static const int sizes[][2] = {{2, 2}, {10, 6}, {14, 10}, {126, 34}};
  for (int by_kernels = 0; by_kernels < 2; by_kernels++) {
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
      check_shifts(device, media_of("I420", sizes[i][0], sizes[i][1]), by_kernels, 40);
    check_shifts(device, media_of("I420", 902, 702), by_kernels, 4);
  }
}

/* A copy kernel would fault on such memory, and the whole process would lose the GPU. */
static void memory_that_is_not_pinned_after_all(tfcap_device *device) {
  tfcap_media media = media_of("NV12", 64, 32);
  g_autoptr(tfcap_filter) filter = filter_between(device, NULL, media, media, true);
  for (guint round = 0; round < 4; round++) {
    const frame *in = frame_new(media, 0, round), *out = frame_new(media, 0, 9);
    tfcap_frame pair = frame_pair(in, out);
    if (round % 2) pair.in[1].memory = pair.out[1].memory = TFCAP_MEMORY_PINNED;
    run_frame(filter, &pair);
    g_assert_cmpmem(out->data, out->bytes, in->data, in->bytes);
  }
}

/* The filter has set up its copy nodes before it refuses the frame. They must not stay behind and
 * overwrite later frames. */
static void a_refused_first_frame(tfcap_device *device) {
  tfcap_media media = media_of("I420", 64, 32);
  g_autoptr(tfcap_filter) filter = filter_between(device, NULL, media, media, true);
  const frame *in = frame_new(media, 0, 1), *out = frame_new(media, 0, 2);
  tfcap_frame good = frame_pair(in, out), bad = good;
  for (int i = 0; i < PLANES; i++) {
    good.in[i].bytes = bad.in[i].bytes = good.in[i].stride * (i ? 16 : 32);
    bad.in[i].memory = TFCAP_MEMORY_PINNED;
    bad.in[i].data = test_alloc(device, TFCAP_MEMORY_PINNED, bad.in[i].bytes);
  }
  bad.out[0].memory = TFCAP_MEMORY_DEVICE, bad.out[0].bytes = 1;
  assert_fails(tfcap_filter_submit(filter, &bad), TFCAP_ERROR_INVALID, "*too small*");
  run_frame(filter, &good);
  g_assert_cmpmem(out->data, out->bytes, in->data, in->bytes);
}

/* When only some rows are uploaded, copy nodes and the copy kernel share the work. The crop moves,
 * and the memory changes its kind. */
static void a_crop_by_both(tfcap_device *device) {
  enum { WIDTH = 512, HEIGHT = 512, ROWS = 64 };
  tfcap_media from = media_of("Y444", WIDTH, HEIGHT), to = media_of("Y444", WIDTH, ROWS);
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) filter = NULL;
  tfcap_filter_config config = {sizeof config, &from, &to, .frames_in_flight = 1};
  assert_ok(tfcap_program_parse("crop(0, 0, 512, 64)", &program));
  g_setenv("TFCAP_TUNED_KERNELS", "1", TRUE);
  assert_ok(tfcap_filter_new(device, program, &config, &filter));
  g_unsetenv("TFCAP_TUNED_KERNELS");
  for (guint round = 0; round < 9; round++) {
    const frame *in = frame_new(from, 0, round), *out = frame_new(to, 0, 9);
    tfcap_frame pair = frame_pair(in, out);
    const size_t top = (size_t)50 * round;
    for (tfcap_plane *plane = pair.in + round % 2; round % 3 && plane < pair.in + PLANES; plane++)
      move_plane(device, plane, round % 3 == 1 ? TFCAP_MEMORY_PINNED : TFCAP_MEMORY_DEVICE);
    assert_ok(tfcap_program_set(program, "crop", "y", &(double){(double)top}, 1));
    run_frame(filter, &pair);
    for (int i = 0; i < PLANES; i++)
      g_assert_cmpmem(out->planes[i].data, WIDTH * ROWS, (guint8 *)in->planes[i].data + top * WIDTH,
                      WIDTH * ROWS);
  }
  g_assert_cmpuint(stats_of(filter).instantiations, ==, 1);
}

/* Alpha has as many rows as luma, though its plane comes after those of chroma. */
static void a_crop_takes_its_rows_of_alpha(tfcap_device *device) {
  enum { SIDE = 512, TOP = 300, ROWS = 64 };
  const frame *in = frame_new(media_of("A420", SIDE, SIDE), 0, 1);
  const frame *out = run_graph(device, "crop(0, 300, 512, 64)", in, (tfcap_media){0}, DEFAULTS);
  g_assert_cmpmem(out->planes[3].data, SIDE * ROWS,
                  (guint8 *)in->planes[3].data + (size_t)TOP * SIDE, SIDE * ROWS);
}

static void addresses_for_kernels(tfcap_device *device) {
  enum { PAGE = 4096, BYTES = 4 * PAGE };
  char *pinned = test_alloc(device, TFCAP_MEMORY_PINNED, BYTES);
  g_autofree char *pageable = g_malloc0(BYTES);
  g_assert_true(tfcap_device_address(device, pinned + 1, BYTES - 1) == pinned + 1);
  g_assert_null(tfcap_device_address(device, pinned, 0));
  g_assert_null(tfcap_device_address(device, pinned + 2, SIZE_MAX));
  g_assert_null(tfcap_device_address(device, NULL, 1));
  if (!on_gpu(device)) return;
  g_assert_null(tfcap_device_address(device, pageable, BYTES));
  assert_ok(tfcap_register(device, pageable, PAGE));
  g_assert_nonnull(tfcap_device_address(device, pageable, PAGE));
  g_assert_null(tfcap_device_address(device, pageable, BYTES));
  tfcap_unregister(device, pageable);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("any-size-and-alignment", any_size_and_alignment);
  add_test("memory-that-is-not-pinned-after-all", memory_that_is_not_pinned_after_all);
  add_test("a-refused-first-frame", a_refused_first_frame);
  add_test("a-crop-by-both", a_crop_by_both);
  add_test("a-crop-takes-its-rows-of-alpha", a_crop_takes_its_rows_of_alpha);
  add_test("addresses-for-kernels", addresses_for_kernels);
  return g_test_run();
}
