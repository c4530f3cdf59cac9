/* Statements that read their own result from the frame before. */
#include "filter/frame.h"

enum { FRAMES = 7, RESTART = 4, WIDTH = 22, HEIGHT = 12 };

/* What a statement gives for `in`. `last` is its result before, or NULL if it starts afresh. */
typedef image *(*recurrence)(const image *in, const image *last);

static image *mixed(const image *a, const image *b, double amount) {
  image *out = image_new(a->width, a->height);
  for (int i = 0; i < 4 * a->width * a->height; i++)
    out->values[i] = (1 - amount) * a->values[i] + amount * b->values[i];
  return out;
}

static image *average(const image *in, const image *last) {
  return mixed(in, last ? last : in, 0.8);
}

static image *smeared_half(const image *in, const image *last) {
  const image *small = reference_place(in, WIDTH / 2, HEIGHT, 0, 0, (double[4]){0});
  return mixed(reference_blur(last ? last : small, 1), small, 0.25);
}

static image *fading_alpha(const image *in, const image *last) {
  image *out = average(in, last);
  FOR_PIXELS(out, x, y) { image_at(out, x, y)[3] *= 0.75; }
  return out;
}

/* The blur weighs colours by the alpha that the frame before has made from its red. */
static image *smeared_by_alpha(const image *in, const image *last) {
  image *out = mixed(in, reference_blur(last ? last : in, 1), 0.5);
  FOR_PIXELS(in, x, y) { image_at(out, x, y)[3] = image_at(out, x, y)[0]; }
  return out;
}

static tfcap_filter *new_filter(tfcap_device *device, const char *text, const tfcap_media *from,
                                const tfcap_media *to, unsigned depth, bool unfused) {
  tfcap_filter *filter = NULL;
  assert_ok(try_filter(
      device, text, (tfcap_filter_config){.input = from, to, depth, .unfused = unfused}, &filter));
  return filter;
}

/* Keeps as many frames in flight as the filter takes. */
static void submit(tfcap_filter *filter, const frame *in, const frame *out, unsigned flags) {
  tfcap_frame pair = frame_pair(in, out);
  pair.flags = flags;
  tfcap_status status = TFCAP_OK;
  while ((status = tfcap_filter_submit(filter, &pair)) == TFCAP_AGAIN)
    assert_ok(tfcap_filter_receive(filter, true, NULL));
  assert_ok(status);
}

static void drain(tfcap_filter *filter) {
  while (tfcap_filter_receive(filter, true, NULL) == TFCAP_OK) continue;
}

static void check(tfcap_device *device, const char *text, recurrence next, tfcap_media from,
                  tfcap_media to, unsigned depth, bool unfused) {
  g_autoptr(tfcap_filter) filter = new_filter(device, text, &from, &to, depth, unfused);
  const frame *ins[FRAMES], *outs[FRAMES];
  const image *last = NULL;
  for (int i = 0; i < FRAMES; i++) {
    ins[i] = frame_new(from, 0, (guint)i), outs[i] = frame_new(to, 0, 0);
    submit(filter, ins[i], outs[i], i == RESTART ? TFCAP_FRAME_DISCONT : 0);
  }
  drain(filter);
  for (int i = 0; i < FRAMES; i++) {
    last = next(frame_decode(ins[i]), i == RESTART ? NULL : last);
    assert_picture(outs[i], last, 0.51);
  }
}

static void averages(tfcap_device *device) {
  const char *text = "acc = mix(in, previous(acc), 0.8)";
  tfcap_media yuv = media_of("NV12", WIDTH, HEIGHT), rgba = media_of("RGBA", WIDTH, HEIGHT);
  check(device, text, average, yuv, yuv, 1, false);
  check(device, text, average, yuv, yuv, 3, false);
  check(device, text, average, rgba, rgba, 3, true);
  yuv.interlaced = true;
  check(device, text, average, yuv, yuv, 2, false);
}

static void starts_from_the_picture_that_it_meets(tfcap_device *device) {
  check(device, "acc = previous(acc) | blur(1) | mix(crop(0, 0, width / 2, height), 0.25)",
        smeared_half, media_of("RGB", WIDTH, HEIGHT), media_of("RGB", WIDTH / 2, HEIGHT), 3, false);
}

static void keeps_alpha_that_the_loop_makes(tfcap_device *device) {
  check(device, "acc = mix(in, previous(acc) | blur(1)) | pixel{ c.a = c.r; }", smeared_by_alpha,
        media_of("RGB", WIDTH, HEIGHT), media_of("RGBA", WIDTH, HEIGHT), 2, false);
  check(device, "acc = mix(in, previous(acc), 0.8) | pixel{ c.a *= 0.75f; }", fading_alpha,
        media_of("RGB", WIDTH, HEIGHT), media_of("RGBA", WIDTH, HEIGHT), 2, false);
}

static image *bobbed(const image *in, int kept) {
  image *out = image_new(in->width, in->height);
  FOR_PIXELS(out, x, y) {
    const int apart = y % 2 != kept, above = y < apart ? 1 : y - apart,
              below = y + apart < in->height ? y + apart : y - 1;
    for (int c = 0; c < 4; c++)
      image_at(out, x, y)[c] = (image_at(in, x, above)[c] + image_at(in, x, below)[c]) / 2;
  }
  return out;
}

/* Each frame is submitted twice. A loop before `deinterlace` moves on once for both, and one after it twice. */
static void goes_with_deinterlace(tfcap_device *device) {
  tfcap_media from = media_of("RGB", WIDTH, HEIGHT), to = from;
  from.interlaced = true;
  g_autoptr(tfcap_filter) filter = new_filter(
      device, "a = mix(in, previous(a), 0.8); b = a | deinterlace(bob) | mix(previous(b), 0.8)",
      &from, &to, 3, false);
  const frame *ins[FRAMES], *outs[2 * FRAMES];
  const image *before = NULL, *after = NULL;
  for (int i = 0; i < 2 * FRAMES; i++) {
    if (i % 2 == 0) ins[i / 2] = frame_new(from, 0, (guint)i);
    outs[i] = frame_new(to, 0, 0);
    submit(filter, ins[i / 2], outs[i],
           i % 2              ? TFCAP_FRAME_SECOND_FIELD
           : i == 2 * RESTART ? TFCAP_FRAME_DISCONT
                              : 0);
  }
  drain(filter);
  for (int i = 0; i < 2 * FRAMES; i++) {
    if (i == 2 * RESTART) before = after = NULL;
    if (i % 2 == 0) before = average(frame_decode(ins[i / 2]), before);
    after = average(bobbed(before, i % 2), after);
    assert_picture(outs[i], after, 0.51);
  }
}

static void keeps_single_fields_apart(tfcap_device *device) {
  const tfcap_media half = media_of("RGB", WIDTH, HEIGHT / 2);
  tfcap_media media = media_of("RGB", WIDTH, HEIGHT);
  media.interlaced = media.alternate = true;
  g_autoptr(tfcap_filter) filter =
      new_filter(device, "acc = mix(in, previous(acc), 0.8)", &media, &media, 3, false);
  const frame *ins[FRAMES], *outs[FRAMES];
  const image *last[2] = {NULL};
  for (int i = 0; i < FRAMES; i++) {
    ins[i] = frame_new(half, 0, (guint)i), outs[i] = frame_new(half, 0, 0);
    submit(filter, ins[i], outs[i], i % 2 ? TFCAP_FRAME_SECOND_FIELD : 0);
  }
  drain(filter);
  for (int i = 0; i < FRAMES; i++) {
    last[i % 2] = average(frame_decode(ins[i]), last[i % 2]);
    assert_picture(outs[i], last[i % 2], 0.51);
  }
}

/* Only the report is wanted, and it needs the result that comes after it. */
static void runs_for_a_report_inside_the_loop(tfcap_device *device) {
  const tfcap_media media = media_of("GRAY8", 1, 1);
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_filter(
      device,
      with_source("use FILE; acc = add(in, previous(acc) | mean | report)",
                  "//!tfcap 1\n//!stage add\n//!inputs in, float64[4] m\n"
                  "Color add(Color c, Array<double> m, Place, Params) { return c + float(m[0]); }"),
      (tfcap_filter_config){.input = &media, .reports_only = true}, &filter));
  const frame *in = frame_new(media, 0, 0);
  *in->data = 51;
  const tfcap_frame pair = frame_pair(in, in);
  for (int i = 1; i <= 3; i++) {
    run_frame(filter, &pair);
    g_assert_cmpfloat_with_epsilon(*(const double *)tfcap_filter_results(filter)->reports[0]->data,
                                   0.2 * i, 1e-6);
  }
}

static void labels_follow_the_text(void) {
  g_autoptr(tfcap_program) program = NULL;
  double sigma = 0;
  assert_ok(tfcap_program_parse("acc = mix(previous(acc) | blur(1), blur(2))", &program));
  tfcap_program_get(program, "blur2", "sigma", &sigma, 1);
  g_assert_cmpfloat(sigma, ==, 2);
}

static void refuses_loops_that_do_not_close(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"a = mix(in, previous(a)) | scale(8, 6)",
       "*column 13: previous: the result is 8x6, and is fed back in place of a picture of 22x12"},
      {"a = mix(in, previous(a)) | mean", "*previous: it takes a picture, and gets float64[4]*"},
      {"a = mix(in, previous(a)) | deinterlace", "*deinterlace first"},
      {"a = mix(in, a)",
       "*'a' is this statement's own result, which it can only read as previous(a)"},
      {"a = mix(in, previous(blur(a)))", "*can only read as previous(a)"},
      {"a = mix(in, previous(b)); b = a", "*unknown stage or name 'b'*"},
      {"a = blur; a = mix(a, previous(a))", "*'a' already names a result"},
      {"in = previous(in)", "*'in' already names a result"},
      {"a = mix(in, previous(a)); in", "*never used"}};
  tfcap_media media = media_of("RGB", WIDTH, HEIGHT);
  media.interlaced = true;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(tfcap_filter) filter = NULL;
    assert_fails(try_filter(device, cases[i][0], (tfcap_filter_config){.input = &media}, &filter),
                 TFCAP_ERROR_INVALID, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("feedback/averages", averages);
  add_test("feedback/starts-from-the-picture-that-it-meets", starts_from_the_picture_that_it_meets);
  add_test("feedback/keeps-alpha-that-the-loop-makes", keeps_alpha_that_the_loop_makes);
  add_test("feedback/goes-with-deinterlace", goes_with_deinterlace);
  add_test("feedback/keeps-single-fields-apart", keeps_single_fields_apart);
  add_test("feedback/runs-for-a-report-inside-the-loop", runs_for_a_report_inside_the_loop);
  add_cpu_test("feedback/refuses-loops-that-do-not-close", refuses_loops_that_do_not_close);
  g_test_add_func("/feedback/labels-follow-the-text", labels_follow_the_text);
  return g_test_run();
}
