/* Fusion, branches, scratch memory and frames in flight never change the picture. */
#include "filter/planned.h"

#include "lang/builtins.h"

#include <glib/gstdio.h>

static void check_plan(const char *text, bool fuse, guint kernels, int buffers) {
  g_auto(plan) planned = {0};
  make_plan(&planned, text, media_of("NV12", 1920, 1080), NULL, (plan_options){fuse, true});
  g_assert_cmpuint(planned.dispatches->len, ==, kernels);
  int pictures = 0; /* The buffers of filters come after theirs. */
  for (int i = 0; i < (int)planned.ir.ops->len; i++)
    if (plan_op(&planned, i)->storage == STORAGE_SCRATCH)
      pictures = MAX(pictures, planned.placements[i].buffer + 1);
  g_assert_cmpint(pictures, ==, buffers);
}

static void kernels_and_buffers(void) {
  g_autoptr(GString) chain = g_string_new("invert");
  for (int i = 1; i < 40; i++) g_string_append(chain, " | invert");
  check_plan("scale(640, 640, fit=letterbox) | normalize(0.5, 0.2) | tensor", true, 1, 0);
  check_plan("scale(640, 360)", true, 1, 0);
  check_plan("gray | sobel | threshold", true, 1, 0);
  check_plan("gray | sobel | threshold", false, 3, 2);
  check_plan("sobel | sobel", true, 1, 0);
  check_plan("sobel | warp", true, 2, 1);
  check_plan("crop(8, 8, 640, 360) | blur(2) | scale(320, 180)", true, 1, 0);
  check_plan("blur(2) | pixel{ c.r = 1 - c.r; } | scale(640, 360)", true, 2, 1);
  check_plan("mask(in, blur(12), regions)", true, 2, 0);
  check_plan("mix(sobel, median)", true, 1, 0);
  check_plan("g = gray; mix(g, g | invert)", true, 1, 0);
  check_plan("blur | blur | blur", true, 1, 0);
  check_plan("mix(blur, blur)", false, 3, 2);
  check_plan(chain->str, true, 3, 1);
  check_plan(chain->str, false, 40, 1);
}

static void check_floats(const char *text, const char *format, size_t bytes_a_pixel) {
  g_auto(plan) planned = {0};
  make_plan(&planned, text, media_of(format, 64, 64), NULL, (plan_options){.tunes = true});
  g_assert_cmpuint(buffer_at(planned.scratch, 0)->bytes, ==, bytes_a_pixel * 64 * 64);
}

static void scratch_has_only_the_channels_in_use(void) {
  check_floats("flip | flip", "NV12", 4);
  check_floats("invert | invert", "NV12", 12);
  check_floats("invert | invert", "RGBA", 16);
  check_floats("pixel{ c.a = 0.5f; } | invert", "RGB", 16);
}

/* What a stage says of alpha has to be true. */
static void opaque_stages_keep_alpha(tfcap_device *device) {
  if (skips_as_long()) return;
  const frame *in = frame_new(media_of("RGB", 160, 90), 0, 1);
  g_autofree char *examples = g_test_build_filename(G_TEST_DIST, "..", "docs", "examples", NULL),
                  *before = g_get_current_dir();
  g_assert_no_errno(g_chdir(examples));
  for (guint i = 0; i < builtin_stages()->len; i++) {
    const stage *each = builtin_stages()->pdata[i];
    if (!each->opaque) continue;
    const frame *out =
        run_graph(device, each->info.example, in, media_of("RGBA64_LE", 0, 0), DEFAULTS);
    FOR_PIXELS(&out->media, x, y) { g_assert_cmpint(frame_code(out, 3, x, y), ==, 65535); }
  }
  g_assert_no_errno(g_chdir(before));
}

static void dot_shows_the_kernels(tfcap_device *device) {
  tfcap_media media = media_of("RGBA", 8, 8);
  g_autoptr(tfcap_filter) filter = NULL;
  g_autofree char *dot = NULL;
  assert_ok(try_filter(device, "invert | warp | blur@soft", (tfcap_filter_config){.input = &media},
                       &filter));
  assert_ok(tfcap_filter_dump(filter, &dot));
  assert_matches(dot, "*kernel 1*invert*kernel 2*taps of soft (blur)*out*op0 -> op2;*op4 -> op5;*");
}

enum { FRAMES = 7, DISCONT_AT = 4 };

static void run_sequence(tfcap_device *device, const char *text, tfcap_filter_config config,
                         const frame *const *ins, frame **outs) {
  g_autoptr(tfcap_filter) filter = NULL;
  config.input = &ins[0]->media;
  assert_ok(try_filter(device, text, config, &filter));
  for (int i = 0; i < FRAMES; i++) {
    outs[i] = frame_new(ins[i]->media, 0, 0);
    tfcap_frame pair = frame_pair(ins[i], outs[i]);
    pair.flags =
        (i == DISCONT_AT ? TFCAP_FRAME_DISCONT : 0) | (i % 3 ? 0 : TFCAP_FRAME_PROGRESSIVE);
    tfcap_status submitted = TFCAP_OK;
    while ((submitted = tfcap_filter_submit(filter, &pair)) == TFCAP_AGAIN)
      assert_ok(tfcap_filter_receive(filter, true, NULL));
    assert_ok(submitted);
  }
  while (tfcap_filter_receive(filter, true, NULL) == TFCAP_OK) continue;
  g_assert_cmpuint(stats_of(filter).frames, ==, FRAMES);
}

static void previous_is_the_frame_before(tfcap_device *device) {
  static const int two_before[FRAMES] = {0, 0, 0, 1, 4, 4, 4};
  const frame *ins[FRAMES];
  frame *outs[FRAMES];
  for (int i = 0; i < FRAMES; i++) ins[i] = frame_new(media_of("RGBA", 300, 200), 0, (guint)i);
  for (unsigned depth = 1; depth <= 5; depth++) {
    run_sequence(device, "previous | flip | flip | previous",
                 (tfcap_filter_config){.frames_in_flight = depth}, ins, outs);
    for (int i = 0; i < FRAMES; i++)
      g_assert_cmpmem(outs[i]->data, outs[i]->bytes, ins[two_before[i]]->data, ins[i]->bytes);
  }
}

/* The downloads of large outputs wait for each other. */
static void large_outputs_come_whole(tfcap_device *device) {
  const frame *ins[FRAMES];
  frame *outs[FRAMES];
  for (int i = 0; i < FRAMES; i++) ins[i] = frame_new(media_of("RGBA", 1024, 512), 0, (guint)i);
  run_sequence(device, "pixel{}", (tfcap_filter_config){.frames_in_flight = 3}, ins, outs);
  for (int i = 0; i < FRAMES; i++)
    g_assert_cmpmem(outs[i]->data, outs[i]->bytes, ins[i]->data, ins[i]->bytes);
}

static void mixed_streams_go_by_each_frame(tfcap_device *device) {
  const frame *ins[FRAMES];
  frame *outs[FRAMES];
  tfcap_media media = media_of("RGBA", 9, 10);
  media.interlaced = true;
  for (int i = 0; i < FRAMES; i++) ins[i] = frame_new(media, 0, (guint)i);
  run_sequence(device, "blur", (tfcap_filter_config){.frames_in_flight = 2}, ins, outs);
  for (int i = 0; i < FRAMES; i++) {
    const image *in = frame_decode(ins[i]);
    assert_picture(outs[i],
                   i % 3 ? image_weave(reference_blur(image_field(in, 0), 1),
                                       reference_blur(image_field(in, 1), 1))
                         : reference_blur(in, 1),
                   0.55);
  }
}

/* Each result is used: the next one takes it, or the closing chain of mixes does. */
static char *random_graph(GRand *random) {
  static const char *const unary[] = {"invert", "blur(0.6)", "flip", "erode", "previous"};
  GString *text = g_string_new("r0 = in\n");
  guint count = 4 + g_rand_int(random) % 8;
  bool used[12] = {false};
  for (guint i = 1; i < count; i++) {
    guint a = g_rand_int(random) % i, b = g_rand_int(random) % i, kind = g_rand_int(random) % 7;
    used[a] = true;
    if (kind < G_N_ELEMENTS(unary))
      g_string_append_printf(text, "r%u = r%u | %s\n", i, a, unary[kind]);
    else
      g_string_append_printf(text, "r%u = diff(r%u, r%u)\n", i, a, b), used[b] = true;
  }
  g_string_append_printf(text, "r%u", count - 1);
  for (guint i = 1; i + 1 < count; i++)
    if (!used[i]) g_string_append_printf(text, " | mix(r%u)", i);
  return g_string_free(text, FALSE);
}

static void random_graphs_agree(tfcap_device *device) {
  static const tfcap_optimizer optimizers[] = {TFCAP_OPTIMIZER_AUTO, TFCAP_OPTIMIZER_SEQUENTIAL,
                                               TFCAP_OPTIMIZER_ROUND_ROBIN, TFCAP_OPTIMIZER_EXACT};
  const frame *ins[FRAMES];
  frame *first[2][FRAMES], *outs[FRAMES];
  for (int seed = 0; seed < rounds(device, 12, 30); seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint)seed);
    g_autofree char *text = random_graph(random);
    tfcap_media media = media_of("NV12", rounds(device, 33, 333), rounds(device, 20, 200));
    media.interlaced = seed % 4 == 3;
    g_test_message("%s", text);
    for (int i = 0; i < FRAMES; i++) ins[i] = frame_new(media, 0, (guint)i);
    for (unsigned run = 0; run < 8; run++) {
      tfcap_filter_config config = {.frames_in_flight = 1 + run * 3 % 7,
                                    optimizers[run / 2],
                                    1 + g_rand_int(random) % 3,
                                    run % 2};
      run_sequence(device, text, config, ins, run < 2 ? first[run] : outs);
      for (int i = 0; run >= 2 && i < FRAMES; i++)
        g_assert_cmpmem(outs[i]->data, outs[i]->bytes, first[run % 2][i]->data, outs[i]->bytes);
    }
    for (int i = 0; i < 3 * FRAMES; i++)
      assert_component(first[1][i / 3], i % 3, frame_component(first[0][i / 3], i % 3), 1);
  }
}

static void linear_takes_only_chains(tfcap_device *device) {
  const frame *in = frame_new(media_of("NV12", 8, 8), 0, 1), *out = frame_new(in->media, 0, 2);
  tfcap_filter_config config = {
      .input = &in->media, .optimizer = TFCAP_OPTIMIZER_LINEAR, .unfused = true};
  assert_picture(run_graph(device, "invert | blur | invert", in, in->media, config),
                 reference_blur(frame_decode(in), 1), 0.55);
  g_autoptr(tfcap_filter) filter = NULL;
  tfcap_frame pair = frame_pair(in, out);
  assert_ok(try_filter(device, "mix(invert, gray)", config, &filter));
  assert_fails(tfcap_filter_submit(filter, &pair), TFCAP_ERROR_INVALID,
               "task 'mix': the linear optimizer needs a single chain*");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/fusion/kernels-and-buffers", kernels_and_buffers);
  g_test_add_func("/fusion/scratch-has-only-the-channels-in-use",
                  scratch_has_only_the_channels_in_use);
  add_cpu_test("opaque-stages-keep-alpha", opaque_stages_keep_alpha);
  add_cpu_test("dot-shows-the-kernels", dot_shows_the_kernels);
  add_test("previous-is-the-frame-before", previous_is_the_frame_before);
  add_test("large-outputs-come-whole", large_outputs_come_whole);
  add_test("mixed-streams-go-by-each-frame", mixed_streams_go_by_each_frame);
  add_long_test("random-graphs-agree", random_graphs_agree);
  add_test("linear-takes-only-chains", linear_takes_only_chains);
  return g_test_run();
}
