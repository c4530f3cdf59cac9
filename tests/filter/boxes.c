/* The stages that take boxes: crops, draw and regions. The boxes are the frame's regions. */
#include "filter/batch.h"
#include "filter/boxed.h"

#include <math.h>

/* Pillow's weight of pixel `tap` in sample `index` of `count`, for a box from `start` that is `length` long. */
static double triangle(double start, double length, int index, int count, int tap) {
  const double step = length / count;
  return fmax(1 - fabs(tap + 0.5 - (start + (index + 0.5) * step)) / fmax(step, 1), 0);
}

static image *reference_crop(const image *in, const double box[4], int width, int height) {
  image *out = image_new(width, height);
  FOR_PIXELS(out, x, y) {
    double *sum = image_at(out, x, y), total = 0;
    for (int j = 0; j < in->height; j++) {
      const double down = triangle(box[1], box[3], y, height, j);
      for (int i = 0; down > 0 && i < in->width; i++) {
        const double weight = triangle(box[0], box[2], x, width, i) * down;
        const double *tap = image_at(in, i, j);
        /* Where all taps are transparent, they count alike. */
        const double alpha = tap[3] + 1e-12;
        for (int c = 0; c < 3; c++) sum[c] += weight * alpha * tap[c];
        sum[3] += weight * alpha, total += weight;
      }
    }
    for (int c = 0; c < 3; c++) sum[c] /= sum[3];
    sum[3] /= total;
  }
  return out;
}

static void crops_equal_the_reference(tfcap_device *device) {
  static const float rows[][6] = {{3.25F, 2.5F, 5.5F, 7.75F, 0.9F, 10},
                                  {0, 0, 70, 44, 0.8F, 11},
                                  {80, 0, 9, 9, 0.7F, 12},
                                  {50.5F, -9, 40, 30, 0.6F, 13},
                                  {8, 6, 12, 10, 0.5F, 14},
                                  {69.5F, 43.75F, 1, 1, 0.4F, 15}};
  static const double cut[][5] = {{3.25, 2.5, 5.5, 7.75, 10},
                                  {0, 0, 70, 44, 11},
                                  {50.5, 0, 19.5, 21, 13},
                                  {8, 6, 12, 10, 14},
                                  {69.5, 43.75, 0.5, 0.25, 15}};
  static const char *const formats[] = {"NV12", "RGBA", "YUY2"};
  const tfcap_array regions = regions_of("regions", rows, G_N_ELEMENTS(rows));
  for (size_t f = 0; f < G_N_ELEMENTS(formats); f++) {
    const frame *in = frame_new(media_of(formats[f], 70, 44), 4, 1);
    const outcome made =
        run_with(device, "crops(in, boxes, 12, 10, max=7) | tensor(nhwc, order=rgba)", in, NULL,
                 &regions, 1);
    g_assert_cmpuint(made.results->num_items, ==, 7);
    for (size_t i = 0; i < 7; i++) {
      const tfcap_results *item = made.results->items[i];
      double whole[] = {0, 0, 12, 10};
      g_assert_true(item->is_missing == (i >= 5) && !item->object == (i >= 5));
      assert_tensor_item(
          made.out, i, i < 5 ? reference_crop(frame_decode(in), cut[i], 12, 10) : image_new(12, 10),
          4, 0.25 / 255);
      if (i >= 5) continue;
      g_assert_true(tfcap_map_box(item->to_source, false, whole));
      for (int k = 0; k < 4; k++) g_assert_cmpfloat_with_epsilon(whole[k], cut[i][k], 1e-4);
      g_assert_cmpint(item->object->id, ==, (int)cut[i][4]);
    }
  }
}

/* The first box is wider than a block's shared memory, and the last sizes take several blocks. */
static const float large_boxes[][6] = {
    {0, 0, 1501, 131}, {700.25F, 3.5F, 333.5F, 120}, {1490, 1, 11, 130}, {5, 127.5F, 90, 3}};

static void crops_take_any_reduction(tfcap_device *device) {
  static const int sizes[][2] = {{1, 1}, {8, 8}, {3, 70}, {70, 1}, {75, 37}};
  static const char *const formats[] = {"NV12", "RGBA"};
  const tfcap_array regions = regions_of("regions", large_boxes, G_N_ELEMENTS(large_boxes));
  for (size_t f = 0; f < G_N_ELEMENTS(formats); f++) {
    const frame *in = frame_new(media_of(formats[f], 1501, 131), 0, 1);
    const image *colors = frame_decode(in);
    for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
      const int width = sizes[s][0], height = sizes[s][1];
      const char *text =
          text_of("crops(boxes, %d, %d, max=4) | tensor(nhwc, order=rgba)", width, height);
      const frame *out = run_with(device, text, in, NULL, &regions, 1).out;
      for (size_t i = 0; i < G_N_ELEMENTS(large_boxes); i++) {
        const float *box = large_boxes[i];
        assert_tensor_item(
            out, i,
            reference_crop(colors, (double[]){box[0], box[1], box[2], box[3]}, width, height), 4,
            0.1 / 255);
      }
    }
  }
}

/* The input is computed or stored, and what follows needs margins, patches or a gate. */
static void fused_crops_equal_plain_ones(tfcap_device *device) {
  static const char *const cases[][3] = {
      {"invert | crops(boxes, 70, 38, max=5) | sobel | grid", "YUY2", "RGBA"},
      {"blur(1) | crops(boxes, 70, 38, max=5) | grid", "RGB", "NV12"},
      {"c = crops(boxes, 70, 38); c[1] | median(2)", "v210", "NV12"},
      {"c = crops(boxes, 70, 38); mask(scale(70, 38), c[1], scale(70, 38) | threshold(0.5))",
       "A420", "RGBA"}};
  const tfcap_array regions = regions_of("regions", large_boxes, G_N_ELEMENTS(large_boxes));
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const frame *in = frame_new(media_of(cases[i][1], 1501, 131), 0, 1);
    g_test_message("%s", cases[i][0]);
    g_setenv("TFCAP_TUNED_KERNELS", "0", TRUE);
    const frame *plain = run_with(device, cases[i][0], in, cases[i][2], &regions, 1).out;
    g_unsetenv("TFCAP_TUNED_KERNELS");
    const frame *tuned = run_with(device, cases[i][0], in, cases[i][2], &regions, 1).out;
    for (int c = 0; c < 3; c++) {
      const image *codes = frame_component(plain, c);
      FOR_PIXELS(codes, x, y) {
        g_assert_cmpint(ABS(frame_code(tuned, c, x, y) - frame_code(plain, c, x, y)), <=, 1);
      }
    }
  }
}

static void infinity_stays_under_its_taps(tfcap_device *device) {
  const tfcap_array regions = regions_of("regions", (const float[][6]){{0, 0, 16, 16}}, 1);
  const frame *out = run_with(device,
                              "pixel{ c.r = x == 6 && y == 6 ? __int_as_float(0x7f800000) : 0; } | "
                              "crops(boxes, 8, 8, max=1) | tensor",
                              frame_new(media_of("RGB", 16, 16), 0, 1), NULL, &regions, 1)
                         .out;
  for (int i = 0; i < 64; i++)
    g_assert_true((((const float *)out->data)[i] != 0) == (i % 8 / 2 == 1 && i / 8 / 2 == 1));
}

/* More boxes than a block has threads, of which every third is a cat. */
static void crops_choose_by_label_and_keep_the_order(tfcap_device *device) {
  enum { COUNT = 900, MOST = 200 };
  static float rows[COUNT][6];
  tfcap_array regions[COUNT];
  for (int i = 0; i < COUNT; i++) {
    memcpy(rows[i], (float[]){10, 20, 4, 8, 0.5F, (float)i}, sizeof *rows);
    regions[i] = regions_of(i % 3 ? "regions/dog" : "regions/cat", (const float(*)[6])rows + i, 1);
  }
  const outcome made = run_with(
      device,
      text_of(
          "flip | crops(boxes(labels='%s', max=1000), 2, 2, label='cat', max=%d, grow=0.5) | grid",
          test_file("pets.txt", "dog\ncat"), MOST),
      frame_new(media_of("RGB", 64, 48), 0, 1), NULL, regions, COUNT);
  for (int i = 0; i < MOST; i++) {
    g_assert_cmpint(made.results->items[i]->object->id, ==, 3L * i);
    assert_box(made.results->items[i]->object, (double[]){8, 16, 8, 16, 0.5, 1});
  }
}

static void one_crop_can_be_picked(tfcap_device *device) {
  static const float rows[][6] = {
      {1, 1, 5, 5, 0.2F, 3}, {8, 6, 24, 10, 0.9F, 4}, {9, 9, 2, 2, 0.1F}};
  const tfcap_array regions = regions_of("regions", rows, 3);
  const frame *in = frame_new(media_of("RGB", 40, 30), 0, 1);
  const outcome made =
      run_with(device, "c = boxes(max=2) | crops(12, 10); c[1]", in, NULL, &regions, 1);
  assert_picture(made.out, reference_crop(frame_decode(in), (double[]){1, 1, 5, 5}, 12, 10), 0.6);
  g_assert_cmpint(made.results->object->id, ==, 3);
}

static bool is_inside(int x, int y, const int box[4], int inset) {
  return x >= box[0] + inset && x < box[2] - inset && y >= box[1] + inset && y < box[3] - inset;
}

/* The boxes are in the source, which is twice as large as the picture. */
static void outlines_are_exact(tfcap_device *device) {
  static const float rows[][6] = {
      {20, 12, 500, 150}, {-30, 100, 90, 400}, {700, 0, 9, 9}, {301, 41, 1, 1}};
  static const int drawn[][4] = {{10, 6, 260, 81}, {0, 50, 30, 100}, {151, 21, 152, 22}};
  const tfcap_array regions = regions_of("regions", rows, 4);
  const frame *in = frame_new(media_of("RGB", 600, 200), 0, 1);
  image *expected = reference_resize(frame_decode(in), 300, 100, "bilinear", true);
  FOR_PIXELS(expected, x, y) {
    for (size_t i = 0; i < G_N_ELEMENTS(drawn); i++)
      if (is_inside(x, y, drawn[i], 0) && !is_inside(x, y, drawn[i], 3))
        memcpy(image_at(expected, x, y), (double[]){1, 0, 0.2, 1}, 4 * sizeof(double));
  }
  for (int tuned = 0; tuned < 2; tuned++) {
    g_setenv("TFCAP_TUNED_KERNELS", tuned ? "1" : "0", TRUE);
    assert_picture(run_with(device, "scale(300, 100) | draw(boxes, thickness=3, color=0xff0033)",
                            in, NULL, &regions, 1)
                       .out,
                   expected, 0.6);
  }
  g_unsetenv("TFCAP_TUNED_KERNELS");
}

/* The box around the pixels whose first component differs, as left, top, right and bottom. */
static void find_changes(const frame *a, const frame *b, int out[4]) {
  memcpy(out, (int[]){G_MAXINT, G_MAXINT, 0, 0}, 4 * sizeof(int));
  const image *codes = frame_component(a, 0);
  FOR_PIXELS(codes, x, y) {
    if (frame_code(a, 0, x, y) == frame_code(b, 0, x, y)) continue;
    out[0] = MIN(out[0], x), out[1] = MIN(out[1], y);
    out[2] = MAX(out[2], x + 1), out[3] = MAX(out[3], y + 1);
  }
}

/* Draws one box at (40, 60) in white on black, and gives the width of its plate. */
static int plate_width(tfcap_device *device, const char *label, const char *options, int *ink) {
  static const float rows[][6] = {{40, 60, 4, 20, 0.87F}};
  const tfcap_array regions = regions_of(text_of("regions/%s", label), rows, 1);
  frame *in = frame_new(media_of("GRAY8", 700, 100), 0, 1);
  int changed[4];
  memset(in->data, 0, in->bytes);
  const frame *out = run_with(device,
                              text_of("draw(boxes(labels='%s'), size=20, color=0xffffff%s)",
                                      test_file("label.txt", label), options),
                              in, NULL, &regions, 1)
                         .out;
  find_changes(in, out, changed);
  g_assert_true(changed[0] == 40 && changed[3] == 80 && changed[1] > 25 && changed[1] <= 40);
  *ink = 0;
  for (int y = changed[1]; y < 60; y++)
    for (int x = 40; x < changed[2]; x++) *ink += frame_code(out, 0, x, y) < 128;
  return changed[2] - 40;
}

static void plates_show_the_label_and_the_score(tfcap_device *device) {
  int one = 0, three = 0, ink = 0;
  const int narrow = plate_width(device, "H", ", text=label", &one);
  const int wide = plate_width(device, "H H H", ", text=label", &three);
  g_assert_true(one > 30 && wide > narrow + 30 && ABS(three - 3 * one) < one / 2);
  g_assert_cmpint(plate_width(device, "H", "", &ink), >, narrow + 30);
  g_assert_cmpint(ink, >, 2L * one);
  /* Markup and formats are only text, and a long name is cut short. */
  g_assert_cmpint(plate_width(device, "<b>H</b>%s\"é", ", text=label", &ink), >, 4L * narrow);
  g_autofree char *endless = g_strnfill(5000, 'H');
  g_assert_cmpint(plate_width(device, endless, ", text=label", &ink), <, 500);
}

static void count_font_warnings(const tfcap_log_entry *entry, void *count) {
  *(int *)count += strstr(entry->text, "no font") != NULL;
}

static void a_machine_without_fonts_gets_a_warning(tfcap_device *device) {
  if (in_parent_of_subprocess()) return;
  int warnings = 0;
  g_setenv("FONTCONFIG_FILE", test_file("fonts.conf", "<fontconfig/>"), TRUE);
  assert_ok(tfcap_add_logger(TFCAP_LOG_WARNING, count_font_warnings, &warnings));
  run_with(device, "draw(boxes)", frame_new(media_of("NV12", 400, 200), 0, 1), NULL, NULL, 0);
  tfcap_remove_logger(count_font_warnings, &warnings);
  g_assert_cmpint(warnings, >, 0);
}

static void the_rest_keeps_its_samples(tfcap_device *device) {
  static const float rows[][6] = {{100, 60, 200, 100, 0.5F}};
  const frame *in = frame_new(media_of("NV12", 400, 200), 0, 1);
  const frame *same = run_with(device, "draw(boxes)", in, NULL, NULL, 0).out;
  g_assert_cmpmem(same->data, same->bytes, in->data, in->bytes);
  const tfcap_array regions = regions_of("regions", rows, 1);
  int changed[4];
  find_changes(in, run_with(device, "draw(boxes, text=none)", in, NULL, &regions, 1).out, changed);
  g_assert_cmpmem(changed, sizeof changed, ((int[]){100, 60, 300, 160}), sizeof changed);
}

static void regions_take_boxes(tfcap_device *device) {
  static const float faces[][6] = {{10, 8, 20, 10}, {60, 30, 30, 30}}, cars[][6] = {{0, 30, 9, 9}};
  static const int masked[][4] = {{0, 3, 40, 23}, {45, 15, 70, 44}};
  static const char *const forms[] = {
      "regions(d, label='face', grow=0.5)", "d | regions('face', 0.5)",
      "d | report; regions(['face', 'cat'], 0.5)",
      "d | report; regions(boxes(label=['cat', 'face']), 'face', 0.5)",
      "regions(boxes=d | report, label='1', grow=0.5)"};
  const tfcap_array regions[] = {regions_of("regions/face", faces, 2),
                                 regions_of("regions/car", cars, 1)};
  const frame *in = frame_new(media_of("RGB", 70, 44), 0, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
    const frame *out = run_with(device,
                                text_of("d = boxes(labels='%s'); %s",
                                        test_file("kinds.txt", "car\nface"), forms[i]),
                                in, "GRAY8", regions, 2)
                           .out;
    for (int y = 0; y < 44; y++)
      for (int x = 0; x < 70; x++)
        g_assert_cmpint(frame_code(out, 0, x, y), ==,
                        255L * (is_inside(x, y, masked[0], 0) || is_inside(x, y, masked[1], 0)));
  }
}

static void each_camera_gets_its_own_boxes(tfcap_device *device) {
  static const float rows[3][1][6] = {{{0, 0, 24, 14}}, {{0}}, {{35, 15, 35, 15}}};
  const batch_config config = {"scale(16, 16) | regions(boxes) | grid(3)", "GRAY8", 3, 3};
  g_autoptr(tfcap_filter) filter = NULL;
  tfcap_array regions[3];
  assert_ok(try_batch_filter(device, config, &filter));
  batch_frame *launch = batch_frame_new(config, "0-2", 1);
  for (int i = 0; i < 3; i++) {
    regions[i] = regions_of("regions", rows[i], 1);
    launch->items[i].arrays = &regions[i], launch->items[i].num_arrays = 1;
  }
  run_frame(filter, &launch->frame);
  for (int y = 0; y < 16; y++)
    for (int x = 0; x < 48; x++)
      g_assert_cmpint(frame_code(launch->out[0], 0, x, y) > 128, ==, y < 8 ? x < 8 : x >= 40);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("crops-equal-the-reference", crops_equal_the_reference);
  add_test("crops-take-any-reduction", crops_take_any_reduction);
  add_long_test("fused-crops-equal-plain-ones", fused_crops_equal_plain_ones);
  add_test("infinity-stays-under-its-taps", infinity_stays_under_its_taps);
  add_test("crops-choose-by-label-and-keep-the-order", crops_choose_by_label_and_keep_the_order);
  add_test("one-crop-can-be-picked", one_crop_can_be_picked);
  add_test("outlines-are-exact", outlines_are_exact);
  add_test("plates-show-the-label-and-the-score", plates_show_the_label_and_the_score);
  add_test("the-rest-keeps-its-samples", the_rest_keeps_its_samples);
  add_test("regions-take-boxes", regions_take_boxes);
  add_test("each-camera-gets-its-own-boxes", each_camera_gets_its_own_boxes);
  add_cpu_test("a-machine-without-fonts-gets-a-warning", a_machine_without_fonts_gets_a_warning);
  return g_test_run();
}
