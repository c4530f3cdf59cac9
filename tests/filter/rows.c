/* Only the rows that a graph reads are uploaded, and that changes no pixel. */
#include "filter/frame.h"

/* Each field of this height has an odd number of rows. */
enum { WIDTH = 400, HEIGHT = 486 };

static uint64_t bytes_uploaded_for(tfcap_filter *filter, const tfcap_frame *pair) {
  uint64_t before = stats_of(filter).uploaded_bytes;
  run_frame(filter, pair);
  return stats_of(filter).uploaded_bytes - before;
}

/* The whole frame on the device, where nothing is left out. */
static tfcap_frame on_device(tfcap_device *device, const frame *in, const frame *out) {
  tfcap_frame pair = frame_pair(in, out);
  guint8 *copy = test_alloc(device, TFCAP_MEMORY_DEVICE, in->bytes);
  copy_now(device, copy, in->data, in->bytes);
  for (tfcap_plane *plane = pair.in; plane->data; plane++) {
    plane->data = copy + ((guint8 *)plane->data - in->data);
    plane->memory = TFCAP_MEMORY_DEVICE;
  }
  return pair;
}

/* The crop moves with each frame, past the lower edge too. */
static void check_graph(tfcap_device *device, const char *text, tfcap_media from, double most) {
  static const double tops[] = {200, 0, 426, 9000, 33, 86, 151};
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) cut = NULL, whole = NULL;
  tfcap_media to = {sizeof to};
  tfcap_filter_config config = {sizeof config, &from, &to, .frames_in_flight = 1};
  g_test_message("%s, interlaced %d: %s", from.format, from.interlaced, text);
  assert_ok(tfcap_program_parse(text, &program));
  assert_ok(tfcap_program_output(program, &from, &to));
  assert_ok(tfcap_filter_new(device, program, &config, &cut));
  assert_ok(tfcap_filter_new(device, program, &config, &whole));
  for (guint i = 0; i < G_N_ELEMENTS(tops); i++) {
    const frame *in = frame_new(from, (int)i, i),
                *outs[] = {frame_new(to, 0, 1), frame_new(to, 0, 1)};
    const tfcap_frame pairs[] = {frame_pair(in, outs[0]), on_device(device, in, outs[1])};
    assert_ok(tfcap_program_set(program, "crop", "y", &tops[i], 1));
    g_assert_cmpfloat((double)bytes_uploaded_for(cut, &pairs[0]), <=, most * (double)in->bytes);
    g_assert_cmpuint(bytes_uploaded_for(whole, &pairs[1]), ==, 0);
    g_test_message("with the crop at row %g", tops[i]);
    for (int c = 0; c < (int)outs[0]->layout->n_components; c++)
      assert_component(outs[0], c, frame_component(outs[1], c), 0);
  }
}

static void a_crop_uploads_its_rows(tfcap_device *device) {
  static const char *const formats[] = {"NV12", "I420", "RGB"};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(formats); i++) {
    tfcap_media from = media_of(formats[i / 2], WIDTH, HEIGHT);
    from.interlaced = i % 2;
    check_graph(device, "crop(3, 0, 64, 60)", from, 0.25);
  }
}

static void other_stages_add_their_reach(tfcap_device *device) {
  static const struct {
    const char *text;
    double most;
  } cases[] = {{"blur(3) | invert | crop(3, 0, 64, 60)", 0.4},
               {"flip(vertical) | crop(3, 0, 64, 60)", 0.3},
               {"scale(64, 130) | crop(3, 0, 32, 8)", 1},
               {"scale(70, 960, bicubic, false) | crop(3, 0, 64, 60)", 1},
               {"erode(9) | crop(3, 0, 64, 60) | previous", 0.45},
               {"mix(crop(3, 0, 64, 60), crop@fixed(3, 150, 64, 60))", 1},
               {"diff(in, previous) | crop(3, 0, 64, 60)", 1},
               {"rotate(180) | crop(3, 0, 64, 60)", 1}};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
    tfcap_media from = media_of("NV12", WIDTH, HEIGHT);
    from.interlaced = i % 2;
    check_graph(device, cases[i / 2].text, from, cases[i / 2].most);
  }
}

/* Odd sizes and places put chroma rows between those of luma. */
static void random_geometry_finds_its_rows(tfcap_device *device) {
  static const char *const filters[] = {"nearest", "bilinear, false", "bilinear", "bicubic, false",
                                        "lanczos"};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < rounds(device, 40, 200); round++) {
    tfcap_media from = media_of(round % 4 ? "NV12" : "RGB", WIDTH, HEIGHT + round % 2);
    from.interlaced = round % 3 == 0;
    int top = g_rand_int_range(random, 0, 40), rows = g_rand_int_range(random, 40, 400),
        height = g_rand_int_range(random, 20, round % 7 ? 600 : 4000),
        kept = g_rand_int_range(random, 1, 20);
    g_autofree char *text =
        g_strdup_printf("crop@first(0, %d, 16, %d) | scale(8, %d, %s) | crop(0, 0, 8, %d)", top,
                        rows, height, filters[(size_t)round % G_N_ELEMENTS(filters)], kept);
    check_graph(device, text, from, 1);
  }
}

/* At this scale, the result's spare rows cover only a small part of one input row. */
static void a_great_enlargement_finds_its_taps(tfcap_device *device) {
  check_graph(device, "scale(400, 16000) | crop(0, 0, 8, 4)", media_of("RGB", WIDTH, HEIGHT), 0.1);
  check_graph(device, "scale(400, 16000, bicubic, false) | crop(0, 0, 8, 4)",
              media_of("NV12", WIDTH, HEIGHT), 0.1);
}

static void a_crop_of_planes_uploads_two_rows_more_on_each_side(tfcap_device *device) {
  const frame *in = frame_new(media_of("NV12", WIDTH, HEIGHT), 0, 1),
              *out = frame_new(media_of("NV12", WIDTH, 60), 0, 1);
  g_autoptr(tfcap_filter) filter =
      filter_between(device, "crop(0, 100, 400, 60)", in->media, out->media, true);
  tfcap_frame pair = frame_pair(in, out);
  g_assert_cmpuint(bytes_uploaded_for(filter, &pair), ==, (size_t)WIDTH * 64 * 3 / 2);
}

static void each_pass_adds_its_reach(tfcap_device *device) {
  const char *down = "//!tfcap 1\n//!stage down\n//!kind sample\n//!passes 8\n//!reach 3\n"
                     "Color down(Input in, Place at, Params) { return in(at.x, at.y + 3); }";
  check_graph(device, with_source("use FILE; down | crop(3, 0, 64, 60)", down),
              media_of("NV12", WIDTH, HEIGHT), 0.4);
}

static void a_report_reads_all_rows(tfcap_device *device) {
  const frame *in = frame_new(media_of("GRAY8", WIDTH, HEIGHT), 0, 1),
              *out = frame_new(media_of("GRAY8", 8, 8), 0, 1);
  g_autoptr(tfcap_filter) filter = NULL;
  tfcap_frame pair = frame_pair(in, out);
  assert_ok(try_filter(device, "mean | report; crop(0, 0, 8, 8)",
                       (tfcap_filter_config){.input = &in->media}, &filter));
  g_assert_cmpuint(bytes_uploaded_for(filter, &pair), ==, (size_t)WIDTH * HEIGHT);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("a-crop-uploads-its-rows", a_crop_uploads_its_rows);
  add_long_test("other-stages-add-their-reach", other_stages_add_their_reach);
  add_long_test("random-geometry-finds-its-rows", random_geometry_finds_its_rows);
  add_test("a-great-enlargement-finds-its-taps", a_great_enlargement_finds_its_taps);
  add_test("a-crop-of-planes-uploads-two-rows-more-on-each-side",
           a_crop_of_planes_uploads_two_rows_more_on_each_side);
  add_test("each-pass-adds-its-reach", each_pass_adds_its_reach);
  add_test("a-report-reads-all-rows", a_report_reads_all_rows);
  return g_test_run();
}
