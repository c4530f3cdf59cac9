/* Named inputs and outputs. */
#include "filter/batch.h"

#define NAMED(name, media) \
  { sizeof(tfcap_named_media), name, media }

static tfcap_media describe(const char *text, tfcap_filter_config config, const char *output) {
  g_autoptr(tfcap_program) program = NULL;
  tfcap_media made = {sizeof made};
  config.size = sizeof config;
  assert_ok(tfcap_program_parse(text, &program));
  assert_ok(tfcap_program_describe(program, &config, output, 0, &made));
  return made;
}

static image *mixed(const image *a, const image *b, double amount) {
  image *out = image_new(a->width, a->height);
  for (int i = 0; i < 4 * a->width * a->height; i++)
    out->values[i] = (1 - amount) * a->values[i] + amount * b->values[i];
  return out;
}

/* Gives the result of a graph whose one named input is `other`. `in` may be NULL. */
static const frame *run_with(tfcap_device *device, const char *text, const frame *in,
                             const frame *other, const char *format) {
  const tfcap_named_media input = NAMED("other", &other->media);
  const tfcap_media wanted = media_of(format, 0, 0);
  const tfcap_filter_config config = {
      .input = in ? &in->media : NULL, &wanted, .inputs = &input, .num_inputs = 1};
  const frame *out = frame_new(describe(text, config, NULL), 0, 0);
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_filter(device, text, config, &filter));
  const tfcap_frame named = frame_pair(other, out);
  tfcap_frame pair = frame_pair(in ? in : other, out);
  pair.inputs = (const tfcap_frame *[]){&named};
  run_frame(filter, &pair);
  return out;
}

/* The planes of the two can be mixed as they are only if their matrices and chroma grids are the same. */
static void test_inputs_of_different_codings(tfcap_device *device) {
  const frame *in = frame_new(*camera_kind(0), 0, 1);
  tfcap_media others[] = {*camera_kind(1), media_of("Y444", 48, 28), in->media, in->media};
  others[2].matrix = TFCAP_MATRIX_BT601, others[3].range = TFCAP_RANGE_FULL;
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
    const frame *other = frame_new(others[i], 4, 2);
    assert_picture(run_with(device, "input other; mix(in, other, 0.3)", in, other, "Y444"),
                   mixed(frame_decode(in), frame_decode(other), 0.3), 1);
  }
}

static void test_input_without_in(tfcap_device *device) {
  const frame *other = frame_new(*camera_kind(2), 0, 2);
  assert_picture(run_with(device, "input other; other | blur(1)", NULL, other, "RGBA"),
                 reference_blur(frame_decode(other), 1), 1);
}

static void test_inputs_get_one_light(tfcap_device *device) {
  tfcap_media hdr = media_of("P010_10LE", 48, 28);
  hdr.transfer = TFCAP_TRANSFER_PQ, hdr.primaries = TFCAP_PRIMARIES_BT2020;
  const frame *in = frame_new(*camera_kind(0), 0, 1), *other = frame_new(hdr, 0, 2);
  const frame *out = run_with(device, "input other; overlay(in, other)", in, other, "RGBA");
  assert_same_at(out, 0, 0, run_alone(device, "tonemap", other, out->media));

  tfcap_media dim = hdr, bright = hdr;
  dim.peak = 400, bright.peak = 4000;
  const frame *brighter = frame_new(bright, 0, 2);
  out = run_with(device, "input other; overlay(in, other) | tonemap", frame_new(dim, 0, 1),
                 brighter, "RGBA");
  assert_same_at(out, 0, 0, run_alone(device, "tonemap", brighter, out->media));
}

static void test_items_over_one_background(tfcap_device *device) {
  static const char text[] = "input other; mix(other | blur(1), in, 0.3) | grid(2)";
  const batch_config items = {"in", NULL, 2, 1};
  const frame *other = frame_new(*camera_kind(0), 0, 9);
  const tfcap_named_media input = NAMED("other", &other->media);
  const tfcap_media wanted = media_of("RGBA", 96, 28);
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_filter(
      device, text,
      (tfcap_filter_config){
          .input = camera_kind(0), &wanted, .inputs = &input, .num_inputs = 1, .batch_size = 2},
      &filter));
  batch_frame *launch = batch_frame_new(items, "00", 1);
  const frame *out = frame_new(wanted, 0, 0);
  const tfcap_frame named = frame_pair(other, out);
  memcpy(launch->frame.out, out->planes, sizeof out->planes);
  launch->frame.inputs = (const tfcap_frame *[]){&named};
  run_frame(filter, &launch->frame);
  const image *background = reference_blur(frame_decode(other), 1);
  image *expected = reference_place(mixed(background, frame_decode(launch->in[1]), 0.3), 96, 28, 48,
                                    0, (double[4]){0});
  const image *left = mixed(background, frame_decode(launch->in[0]), 0.3);
  FOR_PIXELS(left, x, y) {
    memcpy(image_at(expected, x, y), image_at(left, x, y), 4 * sizeof(double));
  }
  assert_picture(out, expected, 1);
  g_assert_cmpstr(tfcap_filter_results(filter)->items[1]->source, ==, "other");
}

static void test_ladder(tfcap_device *device) {
  static const char text[] =
      "output mid = scale(0, 14, multiple=2); output unwanted = median | sobel\n"
      "output low = mid | scale(12, 6); output free = scale; output t = low | tensor; output same "
      "= t; in";
  const frame *in = frame_new(*camera_kind(0), 0, 1), *outs[5];
  const tfcap_media rgba = media_of("RGBA", 0, 0), sized = media_of("I420", 10, 8);
  const tfcap_named_media outputs[] = {NAMED("low", &rgba), NAMED("mid", NULL),
                                       NAMED("free", &sized), NAMED("t", NULL),
                                       NAMED("same", NULL)};
  static const char *const alone[] = {"scale(24, 14) | scale(12, 6)", "scale(24, 14)",
                                      "scale(10, 8)"};
  for (int with_main = 0; with_main < 2; with_main++) {
    const tfcap_filter_config config = {
        .input = &in->media, .reports_only = !with_main, .outputs = outputs, .num_outputs = 5};
    g_autoptr(tfcap_filter) filter = NULL;
    assert_ok(try_filter(device, text, config, &filter));
    const frame *main = frame_new(in->media, 0, 0);
    tfcap_frame named[5], pair = frame_pair(in, main);
    size_t bytes = with_main ? main->bytes : 0;
    for (guint i = 0; i < 5; i++) {
      named[i] = frame_pair(in, outs[i] = frame_new(describe(text, config, outputs[i].name), 0, i));
      bytes += outs[i]->bytes;
    }
    pair.outputs = (const tfcap_frame *[]){&named[0], &named[1], &named[2], &named[3], &named[4]};
    run_frame(filter, &pair);
    for (int i = 0; i < 3; i++)
      assert_same_at(outs[i], 0, 0, run_alone(device, alone[i], in, outs[i]->media));
    g_assert_cmpmem(outs[3]->data, outs[3]->bytes, outs[4]->data, outs[4]->bytes);
    g_assert_cmpfloat_with_epsilon(CLAMP(255 * *(const float *)outs[3]->data, 0, 255),
                                   frame_code(outs[0], 0, 0, 0), 0.51);
    if (with_main) g_assert_cmpmem(main->data, main->bytes, in->data, in->bytes);

    const tfcap_filter_stats stats = stats_of(filter);
    g_assert_cmpuint(stats.launches, ==, 1);
    g_assert_cmpuint(stats.uploaded_bytes, <=, in->bytes);
    g_assert_cmpuint(stats.downloaded_bytes, <=, bytes);
    g_assert_cmpfloat(tfcap_filter_results(filter)->outputs[0]->to_source[0], ==, 4);
    g_assert_cmpfloat(tfcap_filter_results(filter)->outputs[1]->to_source[0], ==, 2);
    char *dot = NULL;
    assert_ok(tfcap_filter_dump(filter, &dot));
    g_assert_null(strstr(dot, "median"));
    tfcap_text_free(dot);
  }
}

static void test_port_list(void) {
  g_autoptr(tfcap_program) program = NULL;
  static const tfcap_port expected[] = {{0, TFCAP_PORT_INPUT},
                                        {0, TFCAP_PORT_OUTPUT, NULL, "bg"},
                                        {0, TFCAP_PORT_INPUT, "bg"},
                                        {0, TFCAP_PORT_REPORT, "level"},
                                        {0, TFCAP_PORT_OUTPUT, "third", NULL, 2}};
  tfcap_port port = {sizeof port};
  assert_ok(tfcap_program_parse(
      "input bg; output third = in[2] | scale; mean | report@level; overlay(bg, third)", &program));
  for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
    g_assert_true(tfcap_program_port(program, i, &port));
    g_assert_true(port.kind == expected[i].kind && port.follows_item == expected[i].follows_item &&
                  !port.is_unread);
    g_assert_cmpstr(port.name, ==, expected[i].name);
    g_assert_cmpstr(port.follows, ==, expected[i].follows);
  }
  g_assert_false(tfcap_program_port(program, G_N_ELEMENTS(expected), &port));
  g_assert_true(tfcap_program_picks(program, 2) && !tfcap_program_picks(program, 0));

  g_assert_false(tfcap_program_keeps_items(program));

  /* The `scale` follows the first output that uses it. */
  tfcap_sizing sizing = {sizeof sizing};
  assert_ok(tfcap_program_sizing(program, NULL, &sizing));
  g_assert_cmpint(sizing.width.rule, ==, TFCAP_SIDE_INPUT);
  assert_ok(tfcap_program_sizing(program, "third", &sizing));
  g_assert_cmpint(sizing.width.rule, ==, TFCAP_SIDE_DERIVED);
}

static void test_both_words_are_still_names(tfcap_device *device) {
  const frame *in = frame_new(*camera_kind(1), 0, 1);
  assert_picture(run_alone(device, "input = invert; grid = input | invert\noutput = grid; output",
                           in, in->media),
                 frame_decode(in), 0.51);
}

static void test_errors(tfcap_device *device) {
  static const struct {
    const char *text, *input, *output, *error;
  } cases[] = {
      {"input bg; mix(in, bg)", NULL, NULL,
       "graph, line 1, column 7: nothing feeds the input 'bg'"},
      {"blur", "bg", NULL, "the graph has no input called 'bg'"},
      {"bg = blur; bg", "bg", NULL, "the graph has no input called 'bg'"},
      {"low = blur; low", NULL, "low", "the graph has no output called 'low'"},
      {"input bg; in", "bg", NULL, "graph, line 1, column 7: the input 'bg' is never used"},
      {"input blur; blur", NULL, NULL,
       "graph, line 1, column 7: 'blur' is a stage, so it cannot name a result"},
      {"input a; input a; a", NULL, NULL, "graph, line 1, column 16: 'a' already names a result"},
      {"input a b", NULL, NULL,
       "graph, line 1, column 9: expected '|', ';' or the end of the line, but found 'b'"},
      {"output low; in", NULL, NULL, "graph, line 1, column 8: expected 'output NAME = ...'"},
      {"output t = tiles(8, 8); in", NULL, "t", "the output 't' is a batch of pictures*"},
      {"input bg; mix(scale(8, 8), bg)", "bg", NULL, "*its inputs differ in size*"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const tfcap_named_media input = NAMED(cases[i].input, camera_kind(0)),
                            output = NAMED(cases[i].output, NULL);
    const tfcap_filter_config config = {.input = camera_kind(0),
                                        .inputs = &input,
                                        &output,
                                        input.name != NULL,
                                        output.name != NULL};
    tfcap_filter *filter = NULL;
    assert_fails(try_filter(device, cases[i].text, config, &filter), TFCAP_ERROR_INVALID,
                 cases[i].error);
  }
}

static void test_interlaced_inputs_do_not_meet(tfcap_device *device) {
  tfcap_media interlaced = *camera_kind(0);
  interlaced.interlaced = true;
  const tfcap_named_media input = NAMED("other", &interlaced);
  tfcap_filter *filter = NULL;
  assert_fails(
      try_filter(device, "input other; mix(in, other)",
                 (tfcap_filter_config){.input = &interlaced, .inputs = &input, .num_inputs = 1},
                 &filter),
      TFCAP_ERROR_INVALID,
      "*an interlaced input cannot be combined with another; deinterlace it first");
  const frame *in = frame_new(*camera_kind(0), 0, 1), *other = frame_new(interlaced, 0, 2);
  const frame *out =
      run_with(device, "input other; overlay(in, other | deinterlace(bob))", in, other, "RGBA");
  assert_same_at(out, 0, 0, run_alone(device, "deinterlace(bob)", other, out->media));
}

static void test_limits(void) {
  g_autoptr(GString) outputs = g_string_new(NULL), inputs = g_string_new(NULL);
  tfcap_program *program = NULL;
  for (int i = 0; i < TFCAP_MAX_OUTPUTS; i++)
    g_string_append_printf(outputs, "output o%d = blur\n", i);
  for (int i = 0; i <= TFCAP_MAX_INPUTS; i++) g_string_append_printf(inputs, "input i%d\n", i);
  assert_fails(tfcap_program_parse(outputs->str, &program), TFCAP_ERROR_LIMIT,
               "graph, line 16,*limit of 16 outputs*");
  assert_fails(tfcap_program_parse(inputs->str, &program), TFCAP_ERROR_LIMIT,
               "graph, line 65,*limit of 64 inputs");
}

/* A copy on another stream sees the output, though the host has not waited for the frame. */
static void test_signal(tfcap_device *device) {
  const frame *in = frame_new(media_of("RGBA", 1024, 512), 0, 1), *out = frame_new(in->media, 0, 2);
  g_autoptr(tfcap_filter) filter = filter_between(device, "blur(20)", in->media, out->media, true);
  g_autoptr(tfcap_graph) consumer = tfcap_graph_new(device);
  void *seen = test_alloc(device, TFCAP_MEMORY_PINNED, out->bytes);
  tfcap_frame pair = frame_pair(in, out);
  tfcap_stream stream = NULL;
  move_plane(device, pair.out, TFCAP_MEMORY_DEVICE);
  assert_ok(tfcap_memcpy(tfcap_add(consumer, NULL), seen, pair.out->data, out->bytes));
  assert_ok(tfcap_graph_stream(consumer, &stream));
  assert_ok(tfcap_prepare(consumer));
  pair.signal = &stream, pair.num_signal = 1;
  assert_ok(tfcap_filter_submit(filter, &pair));
  assert_ok(tfcap_run(consumer, stream));
  assert_ok(tfcap_wait(consumer));
  memcpy(out->data, seen, out->bytes);
  assert_ok(tfcap_filter_receive(filter, true, NULL));
  assert_picture(out, reference_blur(frame_decode(in), 20), 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("inputs-of-different-codings", test_inputs_of_different_codings);
  add_test("input-without-in", test_input_without_in);
  add_test("inputs-get-one-light", test_inputs_get_one_light);
  add_test("items-over-one-background", test_items_over_one_background);
  add_test("interlaced-inputs-do-not-meet", test_interlaced_inputs_do_not_meet);
  add_test("ladder", test_ladder);
  add_gpu_test("signal", test_signal);
  add_cpu_test("both-words-are-still-names", test_both_words_are_still_names);
  add_cpu_test("errors", test_errors);
  g_test_add_func("/port-list", test_port_list);
  g_test_add_func("/limits", test_limits);
  return g_test_run();
}
