/* Batches that come in: each item is what a filter of its own gives, and items come and go. */
#include "filter/batch.h"

static tfcap_filter *new_filter(tfcap_device *device, batch_config config) {
  tfcap_filter *filter = NULL;
  g_test_message("%s", config.text ? config.text : "no graph");
  assert_ok(try_batch_filter(device, config, &filter));
  return filter;
}

static const batch_frame *run_once(tfcap_device *device, batch_config config, const char *kinds) {
  config.size = strlen(kinds);
  g_autoptr(tfcap_filter) filter = new_filter(device, config);
  const batch_frame *launch = batch_frame_new(config, kinds, 1);
  run_frame(filter, &launch->frame);
  g_assert_cmpuint(stats_of(filter).launches, ==, 1);
  return launch;
}

static void assert_items_as_alone(tfcap_device *device, const char *text,
                                  const batch_frame *launch) {
  for (size_t i = 0; i < launch->frame.num_items; i++)
    if (launch->in[i])
      assert_same_at(launch->out[i], 0, 0,
                     run_alone(device, text, launch->in[i], launch->out[i]->media));
}

#define WHOLE_KERNEL                                                                              \
  "//!tfcap 1\n//!stage mine\n//!kind kernel\n"                                                   \
  "__global__ void mine(Picture in, Picture out, Frame, Params) {\n"                              \
  "  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n" \
  "  out.store(x, y, in(x + 1, y));\n}"
#define OWN_KERNEL                                                                                \
  "__global__ void halve(const uchar4 *in, uchar4 *out, int width, int height) {\n"               \
  "  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n" \
  "  if (x >= width || y >= height) return;\n"                                                    \
  "  uchar4 c = in[y * width + x]; c.x /= 2; out[y * width + x] = c;\n}"

static const char *with_stage(const char *text) {
  char *whole = g_strdup_printf("use '%s'; %s", test_file("mine.cu", WHOLE_KERNEL), text);
  g_test_queue_free(whole);
  return whole;
}

static void test_items_are_as_alone(tfcap_device *device) {
  const batch_config cases[] = {
      {NULL, "RGBA"},
      {"scale(24, 16, fit=letterbox, fill=0x204060)", "NV12"},
      {"scale(4, 2)", "NV12"},
      {"crop(1, 1, width / 2, height - 3) | blur(2) | sobel"},
      {"clahe | median", "RGBA"},
      {with_stage("gamma(2) | mine"), "RGBA"},
      {with_source("kernel(FILE, halve, args=[in, out, i32(width), i32(height)])", OWN_KERNEL),
       "RGBA"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    batch_config config = cases[i];
    config.num_kinds = 3;
    assert_items_as_alone(device, config.text, run_once(device, config, "20-10"));
  }
}

static void test_wall(tfcap_device *device) {
  static const double fill[] = {0x20 / 255.0, 0x40 / 255.0, 0x60 / 255.0, 1};
  static const struct {
    const char *format, *after;
    int width, height;
  } cases[] = {{"RGBA", "", 16, 10}, {"RGB", "", 15, 9}, {"RGBA", "| invert | invert", 15, 9}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const int width = cases[i].width, height = cases[i].height;
    g_autofree char *text =
        g_strdup_printf("scale(%d, %d) | grid(3, 0x204060) %s", width, height, cases[i].after);
    const batch_frame *launch =
        run_once(device, (batch_config){text, cases[i].format, .num_kinds = 4}, "03-21");
    image *expected = reference_place(image_new(0, 0), 3 * width, 2 * height, 0, 0, fill);
    for (int item = 0; item < 5; item++) {
      if (!launch->in[item]) continue;
      const image *cell =
          reference_resize(frame_decode(launch->in[item]), width, height, "bilinear", true);
      FOR_PIXELS(cell, x, y) {
        memcpy(image_at(expected, item % 3 * width + x, item / 3 * height + y),
               image_at(cell, x, y), sizeof fill);
      }
    }
    assert_picture(launch->out[0], expected, 1);
  }
}

/* No chroma crosses from one cell into the next. */
static void test_wall_of_subsampled_cells(tfcap_device *device) {
  static const char *const formats[] = {"NV12", "I420", "YUY2", "v210"};
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
    const batch_config config = {"scale(18, 10) | grid", formats[i], .num_kinds = 2};
    const batch_frame *launch = run_once(device, config, "010");
    const frame *wall = launch->out[0];
    g_assert_true(wall->media.width == 36 && wall->media.height == 20);
    for (int item = 0; item < 3; item++)
      assert_same_at(wall, item % 2 * 18, item / 2 * 10,
                     run_alone(device, "scale(18, 10)", launch->in[item], wall->media));
    g_assert_cmpint(frame_code(wall, 0, 18, 10), ==, 16 << (wall->bits - 8));
    g_assert_cmpint(frame_code(wall, 1, 9, 10 >> wall->layout->h_sub[1]), ==,
                    128 << (wall->bits - 8));
  }
}

static void assert_slice(const float *slice, const frame *in, int width, int height) {
  const image *expected = in ? reference_resize(frame_decode(in), width, height, "bilinear", true)
                             : image_new(width, height);
  for (int c = 0; c < 3; c++) FOR_PIXELS(expected, x, y) {
      g_assert_cmpfloat_with_epsilon(slice[(c * height + y) * width + x],
                                     image_at(expected, x, y)[c], 0.5 / 255);
    }
}

static void assert_tensor(const batch_frame *launch, int width, int height) {
  const frame *tensor = launch->out[0];
  const size_t shape[] = {launch->frame.num_items, 3, (size_t)height, (size_t)width};
  g_assert_cmpmem(tensor->media.shape, (size_t)tensor->media.rank * sizeof *shape, shape,
                  sizeof shape);
  for (size_t i = 0; i < *shape; i++)
    assert_slice((const float *)tensor->data + i * 3 * shape[2] * shape[3], launch->in[i], width,
                 height);
}

/* More items than one kernel's arguments have room for. */
static void test_full_batch(tfcap_device *device) {
  char kinds[TFCAP_MAX_INPUTS + 1] = "";
  for (int i = 0; i < TFCAP_MAX_INPUTS; i++) kinds[i] = "020-0"[i % 5];
  assert_tensor(run_once(device, (batch_config){"scale(13, 9) | tensor", .num_kinds = 3}, kinds),
                13, 9);
}

static void test_items_come_and_go(tfcap_device *device) {
  enum { DEPTH = 2, SIZE = 5, FRAMES = 40 };
  const batch_config config = {"small = scale(13, 9); small | mean | report; small | tensor", NULL,
                               SIZE, 3, DEPTH};
  g_autoptr(tfcap_filter) filter = new_filter(device, config);
  g_autoptr(GRand) random = g_rand_new_with_seed(19);
  for (guint number = 0; number < FRAMES; number++) {
    char kinds[SIZE + 1] = "0----";
    for (int i = 0; number >= DEPTH && i < SIZE; i++)
      kinds[i] = "012-"[g_rand_int_range(random, 0, 4)];
    batch_frame *launch = batch_frame_new(config, kinds, number);
    for (tfcap_plane *each = launch->items[1].in; number % 3 == 0 && each->data; each++)
      move_plane(device, each, TFCAP_MEMORY_DEVICE);
    run_frame(filter, &launch->frame);
    assert_tensor(launch, 13, 9);
    const tfcap_results *results = tfcap_filter_results(filter);
    const tfcap_array *means = results->reports[0];
    g_assert_true(results->num_items == SIZE && means->rank == 2 && means->shape[0] == SIZE);
    for (size_t i = 0; i < SIZE; i++) {
      const float *red = (const float *)launch->out[0]->data + i * 3 * 13 * 9;
      double sum = 0;
      for (int k = 0; k < 13 * 9; k++) sum += (double)red[k];
      g_assert_cmpfloat_with_epsilon(((const double *)means->data)[4 * i], sum / (13 * 9), 1e-4);
      g_assert_cmpint(results->items[i]->is_missing, ==, kinds[i] == '-');
      g_assert_cmpuint(results->items[i]->source_item, ==, i);
      if (launch->in[i])
        g_assert_cmpfloat_with_epsilon(results->items[i]->to_source[0],
                                       launch->in[i]->media.width / 13.0, 1e-9);
    }
  }
  g_assert_cmpuint(stats_of(filter).launches, ==, FRAMES);
  g_assert_cmpuint(stats_of(filter).instantiations, ==, DEPTH);
}

/* The stages that have tasks for each item, and not one kernel for all. */
static void test_joining_instantiates_nothing(tfcap_device *device) {
  const char *const texts[] = {
      with_stage("mine"),
      with_source("kernel(FILE, halve, args=[in, out, i32(width), i32(height)])", OWN_KERNEL),
      "mask(in, invert, regions)"};
  static const char *const launches[] = {"0--", "01-", "-10", "---", "110"};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    const batch_config config = {texts[i], "RGBA", 3, 2, 1};
    g_autoptr(tfcap_filter) filter = new_filter(device, config);
    for (guint k = 0; k < G_N_ELEMENTS(launches); k++) {
      const batch_frame *launch = batch_frame_new(config, launches[k], k);
      run_frame(filter, &launch->frame);
      assert_items_as_alone(device, config.text, launch);
    }
    g_assert_cmpuint(stats_of(filter).instantiations, ==, 1);
  }
}

static void test_each_item_has_its_own_past(tfcap_device *device) {
  static const char *const launches[] = {"00", "0-", "00", "10", "10", "10"};
  enum { COUNT = G_N_ELEMENTS(launches), RESTART = 5 };
  const batch_config config = {"previous", "RGBA", 2, 2, 3};
  g_autoptr(tfcap_filter) filter = new_filter(device, config);
  batch_frame *all[COUNT];
  for (guint i = 0; i < COUNT; i++) {
    all[i] = batch_frame_new(config, launches[i], i);
    if (i == RESTART) all[i]->items[1].flags = TFCAP_FRAME_DISCONT;
    if (i >= config.depth) assert_ok(tfcap_filter_receive(filter, true, NULL));
    assert_ok(tfcap_filter_submit(filter, &all[i]->frame));
  }
  while (tfcap_filter_receive(filter, true, NULL) == TFCAP_OK) continue;
  for (int i = 0; i < COUNT; i++)
    for (int k = 0; k < 2; k++) {
      int last = MAX(i - 1, 0);
      while (!all[last]->in[k]) last--;
      if (launches[last][k] != launches[i][k] || (i == RESTART && k == 1)) last = i;
      if (all[i]->in[k]) assert_picture(all[i]->out[k], frame_decode(all[last]->in[k]), 1);
    }
}

static void test_each_item_has_its_own_clock_and_regions(tfcap_device *device) {
  static const float box[] = {4, 2, 8, 6};
  const tfcap_array regions = {sizeof regions, TFCAP_REGIONS, "float32", box, 2, {1, 4}};
  const batch_config config = {"regions | pixel{ c = {c.r, frame / 255.0f, float(time), 1}; }",
                               "RGBA", 3, 1};
  g_autoptr(tfcap_filter) filter = new_filter(device, config);
  batch_frame *launch = batch_frame_new(config, "000", 1);
  const int untouched = frame_code(launch->out[2], 0, 0, 0);
  for (int i = 0; i < 2; i++) launch->items[i].number = 7 + i, launch->items[i].time = i;
  launch->items[1].arrays = &regions, launch->items[1].num_arrays = 1;
  launch->items[2].out[0].data = NULL;
  run_frame(filter, &launch->frame);
  for (int i = 0; i < 2; i++) {
    g_assert_cmpint(frame_code(launch->out[i], 0, 6, 4), ==, i ? 255 : 0);
    g_assert_cmpint(frame_code(launch->out[i], 1, 6, 4), ==, 7 + i);
    g_assert_cmpint(frame_code(launch->out[i], 2, 6, 4), ==, i ? 255 : 0);
  }
  g_assert_cmpint(frame_code(launch->out[2], 0, 0, 0), ==, untouched);
}

static void test_each_item_has_its_own_fields(tfcap_device *device) {
  tfcap_media kinds[] = {media_of("NV12", 24, 16), media_of("NV12", 24, 16)};
  kinds[1].interlaced = true;
  const unsigned flags[] = {0, 0, TFCAP_FRAME_OTHER_FIELD_FIRST, TFCAP_FRAME_PROGRESSIVE};
  const batch_config config = {"blur(1) | deinterlace | scale(12, 8)", "NV12", 4, 2,
                               .kinds = kinds};
  g_autoptr(tfcap_filter) filter = new_filter(device, config);
  tfcap_filter *lone[4];
  for (guint number = 0; number < 3; number++) {
    batch_frame *launch = batch_frame_new(config, "0111", number);
    for (int i = 0; i < 4; i++) launch->items[i].flags = flags[i];
    run_frame(filter, &launch->frame);
    for (int i = 0; i < 4; i++) {
      const frame *expected = frame_new(launch->out[i]->media, 0, 0);
      tfcap_frame pair = frame_pair(launch->in[i], expected);
      pair.flags = flags[i];
      if (number == 0)
        lone[i] = filter_between(device, config.text, launch->in[i]->media, expected->media, true);
      run_frame(lone[i], &pair);
      assert_same_at(launch->out[i], 0, 0, expected);
    }
  }
  for (int i = 0; i < 4; i++) tfcap_filter_free(lone[i]);
}

static void test_picture_in_picture(tfcap_device *device) {
  const batch_config config = {
      "dim = gamma(2); overlay(in[0], dim[2] | scale(in[0].width / 4, 6), x=5, y=3)", "RGBA", 3, 3,
      .picked_kinds = (const size_t[]){0, 0, 2}};
  g_autoptr(tfcap_filter) filter = new_filter(device, config);
  batch_frame *launch = batch_frame_new(config, "012", 1);
  run_frame(filter, &launch->frame);
  const frame *inset =
      run_alone(device, "gamma(2) | scale(12, 6)", launch->in[2], launch->out[0]->media);
  image *expected = frame_decode(launch->in[0]);
  const image *over = frame_decode(inset);
  FOR_PIXELS(over, x, y) {
    memcpy(image_at(expected, 5 + x, 3 + y), image_at(over, x, y), 4 * sizeof(double));
  }
  assert_picture(launch->out[0], expected, 1.01);
  g_assert_cmpuint(stats_of(filter).uploaded_bytes, <=,
                   launch->in[0]->bytes + launch->in[2]->bytes);

  launch->items[2].kind = 1;
  assert_fails(tfcap_filter_submit(filter, &launch->frame), TFCAP_ERROR_INVALID,
               "item 2: it is of kind 1, and the graph picks it as kind 2");
  launch->list[2] = NULL;
  assert_fails(tfcap_filter_submit(filter, &launch->frame), TFCAP_ERROR_INVALID,
               "item 2: the frame does not bring it");
}

static void test_wall_has_one_light(tfcap_device *device) {
  tfcap_media kinds[] = {media_of("NV12", 16, 8), media_of("P010_10LE", 16, 8)};
  kinds[1].transfer = TFCAP_TRANSFER_PQ, kinds[1].primaries = TFCAP_PRIMARIES_BT2020;
  const batch_frame *launch =
      run_once(device, (batch_config){"grid", "RGBA", .num_kinds = 2, .kinds = kinds}, "01");
  g_assert_cmpint(launch->out[0]->media.transfer, ==, TFCAP_TRANSFER_BT709);
  assert_same_at(launch->out[0], 0, 0,
                 run_alone(device, "in", launch->in[0], launch->out[0]->media));
  assert_same_at(launch->out[0], 16, 0,
                 run_alone(device, "tonemap", launch->in[1], launch->out[0]->media));
}

/* 10-bit PQ has code 573 for the 203 nits of SDR white. */
static void test_grey_camera_gets_the_light_of_the_wall(tfcap_device *device) {
  tfcap_media kinds[] = {media_of("P010_10LE", 16, 8), media_of("GRAY8", 16, 8)};
  kinds[0].transfer = TFCAP_TRANSFER_PQ, kinds[0].primaries = TFCAP_PRIMARIES_BT2020;
  const batch_config config = {"grid", .size = 2, .num_kinds = 2, .kinds = kinds};
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_batch_filter(device, config, &filter));
  const batch_frame *launch = batch_frame_new(config, "01", 1);
  memset(launch->in[1]->data, 255, launch->in[1]->bytes);
  run_frame(filter, &launch->frame);
  g_assert_cmpint(frame_code(launch->out[0], 0, 20, 4), ==, 573);
}

static void test_wall_has_the_highest_peak(tfcap_device *device) {
  tfcap_media kinds[] = {media_of("P010_10LE", 16, 8), media_of("P010_10LE", 16, 8)};
  for (int i = 0; i < 2; i++) kinds[i].transfer = TFCAP_TRANSFER_PQ, kinds[i].peak = i ? 4000 : 400;
  const batch_frame *launch =
      run_once(device, (batch_config){"grid", .num_kinds = 2, .kinds = kinds}, "01");
  g_assert_cmpfloat(launch->out[0]->media.peak, ==, 4000);
}

static void test_grey_camera_leaves_the_wall_in_colour(tfcap_device *device) {
  const tfcap_media kinds[] = {media_of("GRAY8", 16, 8), media_of("I420", 16, 8)};
  const batch_frame *launch =
      run_once(device, (batch_config){"grid", .num_kinds = 2, .kinds = kinds}, "01");
  g_assert_cmpstr(launch->out[0]->media.format, ==, "I420");
  assert_same_at(launch->out[0], 16, 0, launch->in[1]);
}

static void test_errors(tfcap_device *device) {
  static const struct {
    const char *text, *error;
  } cases[] = {
      {"grid", "graph, line 1, column 1: grid: its items differ in size, 48x28 and 70x30; scale "
               "them to one size first"},
      {"tensor", "graph, line 1, column 1: tensor: its items differ in size, float32[1, 3, 28, 48] "
                 "and *; scale them to one size first"},
      {"in[3]", "graph, line 1, column 1: there is no item 3 in a batch of 3"},
      {"tiles(8, 8) | tensor",
       "graph, line 1, column 1: tiles takes one picture, and gets a batch*"},
      {"t = scale(8, 8) | tensor; t[0]", "*an array has no items*"},
      {"in[0] | scale(in.width)", "*the items differ in 'in.width'*"},
      {"scale(8, 8) | mix(in[0] | scale(16, 16) | tiles(8, 8))", "*batches of 3 and of 4 items"},
      {"scale(9000, 8) | grid(2)", "*18000x16 is past the limit*"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    tfcap_filter *filter = NULL;
    g_assert_cmpint(try_batch_filter(device, (batch_config){cases[i].text, NULL, 3, 3}, &filter),
                    !=, TFCAP_OK);
    assert_matches(tfcap_last_error(), cases[i].error);
  }
  tfcap_filter *filter = NULL;
  assert_fails(try_batch_filter(device, (batch_config){"in", NULL, 65, 1}, &filter),
               TFCAP_ERROR_LIMIT, "*past the limit of 64 inputs");
}

static void test_bad_frames(tfcap_device *device) {
  const batch_config config = {"scale(13, 9) | tensor", NULL, 2, 2};
  g_autoptr(tfcap_filter) filter = new_filter(device, config);
  batch_frame *launch = batch_frame_new(config, "01", 1);
  launch->items[1].kind = 2;
  assert_fails(tfcap_filter_submit(filter, &launch->frame), TFCAP_ERROR_INVALID,
               "item 1: the config has no kind 2");
  launch->items[1].kind = 1, launch->items[1].in[0].bytes--;
  assert_fails(tfcap_filter_submit(filter, &launch->frame), TFCAP_ERROR_INVALID,
               "item 1: the buffer is too small*");
  launch->items[1].in[0].bytes++, launch->frame.num_items++;
  assert_fails(tfcap_filter_submit(filter, &launch->frame), TFCAP_ERROR_INVALID,
               "the frame has 3 items, and the filter takes 2");
  launch->frame.num_items--;
  run_frame(filter, &launch->frame);
  assert_tensor(launch, 13, 9);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_long_test("items-are-as-alone", test_items_are_as_alone);
  add_long_test("wall", test_wall);
  add_long_test("wall-of-subsampled-cells", test_wall_of_subsampled_cells);
  add_test("wall-has-one-light", test_wall_has_one_light);
  add_test("grey-camera-leaves-the-wall-in-colour", test_grey_camera_leaves_the_wall_in_colour);
  add_test("grey-camera-gets-the-light-of-the-wall", test_grey_camera_gets_the_light_of_the_wall);
  add_test("wall-has-the-highest-peak", test_wall_has_the_highest_peak);
  add_test("full-batch", test_full_batch);
  add_test("items-come-and-go", test_items_come_and_go);
  add_test("joining-instantiates-nothing", test_joining_instantiates_nothing);
  add_test("each-item-has-its-own-past", test_each_item_has_its_own_past);
  add_test("each-item-has-its-own-clock-and-regions", test_each_item_has_its_own_clock_and_regions);
  add_long_test("each-item-has-its-own-fields", test_each_item_has_its_own_fields);
  add_test("picture-in-picture", test_picture_in_picture);
  add_cpu_test("errors", test_errors);
  add_test("bad-frames", test_bad_frames);
  return g_test_run();
}
