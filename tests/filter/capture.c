/* A library's calls as part of each frame's graph. */
#include "filter/frame.h"

#include <gmodule.h>

static const tfcap_media any_bytes = {sizeof any_bytes, "uint8", .rank = 1};

static const char *graph_of(const char *before, const char *arguments) {
  char *text =
      g_strdup_printf("%scapture('%s', %s", before, g_getenv("TFCAP_TEST_LIBRARY"), arguments);
  g_test_queue_free(text);
  return text;
}

/* Gives the count since the last call. */
static int count_of(const char *name) {
  GModule *library = g_module_open(g_getenv("TFCAP_TEST_LIBRARY"), G_MODULE_BIND_LOCAL);
  void *counter = NULL;
  g_assert_true(g_module_symbol(library, name, &counter));
  return g_atomic_int_exchange((int *)counter, 0);
}

static void wrong_libraries_are_refused(void) {
  static const char *const cases[][2] = {
      {"name=absent)", "*exports no symbol 'absent'*"},
      {"name=too_small)", "*'too_small' is no tfcap_capture_calls*size 8, not 32"},
      {"name=a_function)", "*'a_function' is no tfcap_capture_calls*"},
      {"name=idle)", "*enqueue of 'idle' is NULL"},
      {"format=RGBA)", "*'name'*"}};
  tfcap_program *program = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_fails(tfcap_program_parse(graph_of("", cases[i][0]), &program), TFCAP_ERROR_INVALID,
                 cases[i][1]);
  assert_fails(tfcap_program_parse("capture('absent.so', f)", &program), TFCAP_ERROR_FILE,
               "*column 9*no file*absent.so'");
  g_autofree char *text =
      g_strdup_printf("capture('%s', f)", test_file("text.so", "not a library"));
  assert_fails(tfcap_program_parse(text, &program), TFCAP_ERROR_FILE, "*text.so*");
}

static void needs_a_gpu(tfcap_device *device) {
  tfcap_filter *filter = NULL;
  assert_fails(try_filter(device, graph_of("", "swap, format=uint8)"),
                          (tfcap_filter_config){.input = &any_bytes}, &filter),
               TFCAP_ERROR_UNSUPPORTED, "*capture needs a GPU*");
}

static void runs_between_stages(tfcap_device *device) {
  enum { FRAMES = 20, DEPTH = 3 };
  tfcap_media media = media_of("RGBA", 13, 6);
  g_autoptr(tfcap_filter) filter = NULL;
  count_of("creations"), count_of("enqueues"), count_of("destructions");
  assert_ok(try_filter(device, graph_of("flip | ", "swap) | flip"),
                       (tfcap_filter_config){.input = &media, .frames_in_flight = DEPTH}, &filter));
  for (guint n = 0; n < FRAMES; n++) {
    const frame *in = frame_new(media, (int)n, n), *out = frame_new(media, 1, 0);
    tfcap_frame pair = frame_pair(in, out);
    run_frame(filter, &pair);
    for (int i = 0; i < 4 * 13 * 6; i++)
      g_assert_cmpint(frame_code(out, i % 4, i / 4 % 13, i / 52), ==,
                      frame_code(in, i % 4, i / 4 % 13, (i / 52 + 3) % 6));
  }
  g_assert_cmpuint(stats_of(filter).launches, ==, FRAMES);
  g_assert_cmpuint(stats_of(filter).instantiations, ==, DEPTH);
  g_clear_pointer(&filter, tfcap_filter_free);
  g_assert_cmpint(count_of("creations"), ==, DEPTH);
  g_assert_cmpint(count_of("enqueues"), ==, DEPTH);
  g_assert_cmpint(count_of("destructions"), ==, DEPTH);
}

static int creations_for_sizes(tfcap_device *device, const char *arguments) {
  static const size_t sizes[] = {1000, 1000, 10, 500, 0, 500, 2};
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(tfcap_program_parse(graph_of("", arguments), &program));
  assert_ok(tfcap_filter_new(
      device, program, &(tfcap_filter_config){sizeof(tfcap_filter_config), &any_bytes, NULL, 1},
      &filter));
  count_of("creations"), count_of("destructions");
  for (guint n = 0; n < G_N_ELEMENTS(sizes); n++) {
    tfcap_media sized = {sizeof sized, "uint8", .rank = 1, {sizes[n]}};
    const frame *in = frame_new(sized, 0, n), *out = frame_new(sized, 0, 99);
    tfcap_frame pair = frame_pair(in, out);
    assert_ok(tfcap_program_set(program, "capture", "mark", &(double){n}, 1));
    run_frame(filter, &pair);
    for (size_t i = 0; i < sizes[n]; i++)
      g_assert_cmpint(out->data[i], ==, i ? in->data[(i + sizes[n] / 2) % sizes[n]] : n);
    if (n == 3) g_assert_cmpuint(stats_of(filter).instantiations, ==, 1);
  }
  g_clear_pointer(&filter, tfcap_filter_free);
  int creations = count_of("creations");
  g_assert_cmpint(count_of("destructions"), ==, creations);
  return creations;
}

static void follows_sizes_and_parameters(tfcap_device *device) {
  g_assert_cmpint(creations_for_sizes(device, "swap, format=uint8, args=[mark=i32(0)])"), ==, 4);
  g_assert_cmpint(
      creations_for_sizes(device, "swap, format=uint8, args=[mark=i32(0)], options='any-size')"),
      ==, 1);
}

static void failures_are_explained(tfcap_device *device) {
  tfcap_media media = media_of("RGBA", 8, 8);
  tfcap_filter_config config = {.input = &media};
  tfcap_frame pair = frame_pair(frame_new(media, 0, 0), frame_new(media, 0, 0));
  g_autoptr(tfcap_filter) refused = NULL, failing = NULL, blocking = NULL, escaping = NULL;
  assert_fails(try_filter(device, graph_of("", "swap, options='refuse')"), config, &refused),
               TFCAP_ERROR_CALLBACK, "*create returned 7: no licence");
  assert_ok(try_filter(device, graph_of("", "swap, options='fail')"), config, &failing));
  assert_fails(tfcap_filter_submit(failing, &pair), TFCAP_ERROR_CALLBACK, "*capture*out of tune");
  assert_ok(try_filter(device, graph_of("", "swap, options='synchronize')"), config, &blocking));
  g_assert_cmpint(tfcap_filter_submit(blocking, &pair), !=, TFCAP_OK);
  assert_ok(try_filter(device, graph_of("", "swap, options='stream-0')"), config, &escaping));
  assert_fails(tfcap_filter_submit(escaping, &pair), TFCAP_ERROR_CALLBACK,
               "*capture*default stream*");
  g_assert_cmpuint(stats_of(failing).launches + stats_of(blocking).launches, ==, 0);
}

static void lists_of_outputs_are_checked(void) {
  static const char *const cases[][2] = {
      {"two, output=[a=uint8[1], a=uint8[2]])", "*'a' is given twice"},
      {"two, output=[RGBA])", "*expected an array such as*"},
      {"two, output=[])", "*expected 1 to 16 outputs"},
      {"two, output=[uint8[1], uint8[time]])", "*cannot depend on 'time'"},
      {"two, output=[uint8[1], rest=uint8[2]]); m.other", "*the outputs are 0, 1 ('rest')"}};
  const tfcap_media input = media_of("GRAY8", 8, 4);
  tfcap_media made = {sizeof made};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(tfcap_program) program = NULL;
    const tfcap_status parsed = tfcap_program_parse(graph_of("m = ", cases[i][0]), &program);
    assert_fails(parsed ? parsed : tfcap_program_output(program, &input, &made),
                 TFCAP_ERROR_INVALID, cases[i][1]);
  }
  g_autoptr(tfcap_program) program = NULL;
  assert_ok(tfcap_program_parse(
      graph_of("m = ", "two, output=[uint8[1], rest=int16[2, width]]); m.rest"), &program));
  assert_ok(tfcap_program_output(program, &input, &made));
  g_assert_true(g_str_equal(made.format, "int16") && made.rank == 2 && made.shape[1] == 8);
}

static void has_several_outputs(tfcap_device *device) {
  const frame *in = frame_new(media_of("GRAY8", 8, 4), 0, 1);
  const char *call = "two, format=GRAY8, output=[uint8[count], rest=uint8[5]]); m";
  const frame *first = run_graph(device, graph_of("m = ", call), in, (tfcap_media){0}, DEFAULTS);
  g_autofree char *picked = g_strconcat(call, ".rest", NULL);
  const frame *second = run_graph(device, graph_of("m = ", picked), in, (tfcap_media){0}, DEFAULTS);
  g_assert_cmpmem(first->data, first->bytes, in->data, in->bytes);
  g_assert_cmpmem(second->data, second->bytes, ((guint8[]){0, 7, 7, 7, 7}), 5);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/capture/wrong-libraries-are-refused", wrong_libraries_are_refused);
  g_test_add_func("/capture/lists-of-outputs-are-checked", lists_of_outputs_are_checked);
  add_gpu_test("has-several-outputs", has_several_outputs);
  add_cpu_test("needs-a-gpu", needs_a_gpu);
  add_gpu_test("runs-between-stages", runs_between_stages);
  add_gpu_test("follows-sizes-and-parameters", follows_sizes_and_parameters);
  add_gpu_test("failures-are-explained", failures_are_explained);
  return g_test_run();
}
