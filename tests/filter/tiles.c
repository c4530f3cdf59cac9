/* Batches that stages make of one picture: its tiles, and its latest frames. */
#include "filter/batch.h"

static const double nothing[4] = {0};

static image *cut_out(const image *whole, int left, int top, int width, int height) {
  return reference_place(whole, width, height, -left, -top, nothing);
}

static tfcap_filter *filter_for(tfcap_device *device, const char *text, const tfcap_media *in,
                                unsigned depth, tfcap_media *made) {
  tfcap_filter *filter = NULL;
  *made = (tfcap_media){sizeof *made};
  assert_ok(try_filter(device, text, (tfcap_filter_config){.input = in, NULL, depth}, &filter));
  assert_ok(tfcap_filter_output(filter, 0, made));
  return filter;
}

static void test_tiles_cover_the_picture(tfcap_device *device) {
  static const int lefts[] = {0, 15, 28}, tops[] = {0, 11, 12};
  for (size_t kind = 0; kind < 2; kind++) {
    const frame *in = frame_new(*camera_kind(kind), 4, 1);
    tfcap_media made;
    g_autoptr(tfcap_filter) filter = filter_for(
        device, "tiles(20, 16, overlap=5) | scale(10, 8) | tensor(nhwc)", &in->media, 0, &made);
    const frame *out = frame_new(made, 0, 0);
    const tfcap_frame pair = frame_pair(in, out);
    run_frame(filter, &pair);
    const tfcap_results *results = tfcap_filter_results(filter);
    g_assert_true(made.shape[0] == 9 && results->num_items == 9 && !results->to_source);
    for (size_t i = 0; i < 9; i++) {
      const int left = lefts[i % 3], top = tops[i / 3];
      const image *tile = cut_out(frame_decode(in), left, top, 20, 16);
      const double to_source[] = {2, 0, left, 0, 2, top, 0, 0, 1};
      assert_tensor_item(out, i, reference_resize(tile, 10, 8, "bilinear", true), 3, 0.5 / 255);
      for (int k = 0; k < 9; k++)
        g_assert_cmpfloat_with_epsilon(results->items[i]->to_source[k], to_source[k], 1e-9);
    }
  }
}

static void test_grid_of_tiles_is_the_picture(tfcap_device *device) {
  const frame *in = frame_new(*camera_kind(0), 0, 1);
  tfcap_media made;
  g_autoptr(tfcap_filter) filter =
      filter_for(device, "tiles(2, 2) | grid(24)", &in->media, 0, &made);
  const frame *out = frame_new(made, 0, 0);
  const tfcap_frame pair = frame_pair(in, out);
  run_frame(filter, &pair);
  g_assert_cmpmem(out->data, out->bytes, in->data, in->bytes);
  const tfcap_results *results = tfcap_filter_results(filter);
  g_assert_cmpuint(results->num_items, ==, (size_t)24 * 14);
  g_assert_true(results->items[100]->to_source[2] == 0 && results->items[100]->to_source[5] == 0);
}

static void test_one_tile(tfcap_device *device) {
  const frame *in = frame_new(*camera_kind(1), 0, 1);
  const frame *out = run_alone(device, "t = tiles(20, 16) | blur(1); t[4]", in, in->media);
  assert_picture(out, reference_blur(cut_out(frame_decode(in), 20, 12, 20, 16), 1), 1);
}

static void test_tiles_go_out_one_by_one(tfcap_device *device) {
  const frame *in = frame_new(*camera_kind(1), 0, 1), *outs[2];
  tfcap_media made;
  g_autoptr(tfcap_filter) filter = filter_for(device, "tiles(30, 28)", &in->media, 0, &made);
  tfcap_frame items[2], pair = frame_pair(in, in);
  g_assert_cmpuint(made.batch, ==, 2);
  for (guint i = 0; i < 2; i++) items[i] = frame_pair(in, outs[i] = frame_new(made, 0, i));
  pair.items = (const tfcap_frame *[]){&items[0], &items[1]}, pair.num_items = 2;
  run_frame(filter, &pair);
  for (int i = 0; i < 2; i++)
    assert_picture(outs[i], cut_out(frame_decode(in), 18 * i, 0, 30, 28), 0.5);
  g_assert_cmpfloat(tfcap_filter_results(filter)->items[1]->to_source[2], ==, 18);
}

static void test_history(tfcap_device *device) {
  enum { FRAMES = 24, RESTART = 15, COUNT = 3, STEP = 2 };
  for (unsigned depth = 1; depth <= 4; depth += 3) {
    const frame *ins[FRAMES], *outs[FRAMES];
    tfcap_media made;
    g_autoptr(tfcap_filter) filter =
        filter_for(device, "history(3, step=2) | tensor(nhwc)", camera_kind(0), depth, &made);
    for (guint i = 0; i < FRAMES; i++) {
      tfcap_frame pair =
          frame_pair(ins[i] = frame_new(*camera_kind(0), 0, i), outs[i] = frame_new(made, 0, 0));
      pair.flags = i == RESTART ? TFCAP_FRAME_DISCONT : 0;
      if (i >= depth) assert_ok(tfcap_filter_receive(filter, true, NULL));
      assert_ok(tfcap_filter_submit(filter, &pair));
    }
    while (tfcap_filter_receive(filter, true, NULL) == TFCAP_OK) continue;
    for (int i = 0; i < FRAMES; i++)
      for (int item = 0; item < COUNT; item++)
        assert_tensor_item(
            outs[i], (size_t)item,
            frame_decode(ins[MAX(i - (COUNT - 1 - item) * STEP, i < RESTART ? 0 : RESTART)]), 3,
            0.5 / 255);
  }
}

static void test_item_of_history_is_a_delay(tfcap_device *device) {
  const frame *ins[6];
  tfcap_media made;
  g_autoptr(tfcap_filter) filter =
      filter_for(device, "history(4) | item(0)", camera_kind(1), 0, &made);
  for (int i = 0; i < 6; i++) {
    const frame *out = frame_new(made, 0, 0);
    const tfcap_frame pair = frame_pair(ins[i] = frame_new(*camera_kind(1), 0, (guint)i), out);
    run_frame(filter, &pair);
    assert_picture(out, frame_decode(ins[MAX(i - 3, 0)]), 0.5);
  }
}

static void test_errors(tfcap_device *device) {
  static const struct {
    const char *text, *error;
  } cases[] = {
      {"tiles(50, 8) | grid", "*a tile is larger than the picture (its input is 48x28)"},
      {"tiles(8, 8, 8) | grid", "*the overlap has to be less than a tile*"},
      {"tiles(1, 1) | grid", "*1344 items are past the limit of 1024"},
      {"tiles(24, 28) | item(2)", "*there is no item 2 in its batch of 2"},
      {"in[1]", "graph, line 1, column 1: there is no item 1, because that is a single picture"},
      {"in[0.5]", "graph, line 1, column 1: index is 0.5, and must be a whole number"},
      {"in[0, 1]", "graph, line 1, column 1: an item has one index*"},
      {"inn[0]", "graph, line 1, column 1: unknown result 'inn'*"},
      {"item(width)", "graph, line 1, column 1: the index of an item cannot depend on a size"},
      {"history(600, 2) | tensor", "*at most 1024 frames*"},
      {"output t = tiles(8, 8) | history(2); in", "*history takes one picture, and gets a batch*"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    tfcap_filter *filter = NULL;
    g_assert_cmpint(
        try_filter(device, cases[i].text, (tfcap_filter_config){.input = camera_kind(0)}, &filter),
        !=, TFCAP_OK);
    assert_matches(tfcap_last_error(), cases[i].error);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("tiles-cover-the-picture", test_tiles_cover_the_picture);
  add_test("grid-of-tiles-is-the-picture", test_grid_of_tiles_is_the_picture);
  add_test("one-tile", test_one_tile);
  add_test("tiles-go-out-one-by-one", test_tiles_go_out_one_by_one);
  add_test("history", test_history);
  add_test("item-of-history-is-a-delay", test_item_of_history_is_a_delay);
  add_cpu_test("errors", test_errors);
  return g_test_run();
}
