/* What users wrote for a release still works. The files in 1.0/ and 1.1/ are never edited. */
#include "filter/frame.h"

/* Each stage there undoes the one before or adds nothing, so the picture only loses two columns. */
static void files_of_1_0(tfcap_device *device) {
  g_autofree char *path = g_test_build_filename(G_TEST_DIST, "interface", "1.0", "all.graph", NULL);
  const frame *in = frame_new(media_of("RGB", 10, 6), 0, 1),
              *out = frame_new(media_of("RGB", 8, 6), 0, 2);
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) filter = NULL;
  tfcap_filter_config config = {sizeof config, &in->media, &out->media};
  tfcap_frame pair = frame_pair(in, out);
  assert_ok(tfcap_program_load(path, &program));
  assert_ok(tfcap_filter_new(device, program, &config, &filter));
  pair.flags = 64;
  assert_fails(tfcap_filter_submit(filter, &pair), TFCAP_ERROR_INVALID, "*unknown flag");
  pair.flags = 0;
  run_frame(filter, &pair);
  assert_picture(out, reference_place(frame_decode(in), 8, 6, -2, 0, (double[4]){0}), 0.01);

  const tfcap_results *results = tfcap_filter_results(filter);
  g_assert_cmpstr(results->reports[0]->name, ==, "count");
  g_assert_cmpuint(*(const uint32_t *)results->reports[0]->data, ==, 60);
  g_assert_cmpstr(results->reports[1]->name, ==, "columns");
  g_assert_cmpfloat(((const float *)results->reports[1]->data)[19], ==, 9);
  g_assert_cmpfloat(results->to_source[2], ==, 2);
}

static void files_of_1_1(tfcap_device *device) {
  g_autofree char *path = g_test_build_filename(G_TEST_DIST, "interface", "1.1", "all.graph", NULL);
  const frame *in = frame_new(media_of("RGB", 10, 6), 0, 1),
              *out = frame_new(media_of("RGB", 10, 6), 0, 2),
              *other = frame_new(media_of("RGB", 8, 4), 0, 3),
              *left = frame_new(media_of("RGB", 4, 4), 0, 4);
  const tfcap_named_media input = {sizeof input, "other", &other->media},
                          output = {sizeof output, "left", &left->media};
  const tfcap_filter_config config = {sizeof config,    &in->media,         &out->media,
                                      .inputs = &input, .outputs = &output, .num_inputs = 1,
                                      .num_outputs = 1};
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(tfcap_program_load(path, &program));
  assert_ok(tfcap_filter_new(device, program, &config, &filter));

  const tfcap_frame named = frame_pair(other, left), *const ports[] = {&named};
  tfcap_frame pair = frame_pair(in, out);
  pair.inputs = pair.outputs = ports;
  run_frame(filter, &pair);
  assert_picture(out, frame_decode(in), 0.01);
  assert_picture(left, reference_place(frame_decode(other), 4, 4, 0, 0, (double[4]){0}), 0.01);
  g_assert_cmpuint(tfcap_filter_results(filter)->num_attachments, ==, 1);
}

/* Callers that were built with fewer fields, and with more. */
static void structs_may_have_other_sizes(tfcap_device *device) {
  struct {
    tfcap_arg known;
    char later[24];
  } args[] = {{TFCAP_ARG(int *, out, test_alloc(device, TFCAP_MEMORY_PINNED, sizeof(int)))},
              {TFCAP_ARG(int, value, 7)}};
  args[0].known.size = args[1].known.size = sizeof *args;
  tfcap_body body = {offsetof(tfcap_body, declarations), "*out = value;", &args[0].known, 2,
                     "not read"};
  tfcap_counters counters = {offsetof(tfcap_counters, node_updates), .node_updates = 99};
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  assert_ok(tfcap_single_task(tfcap_add(graph, NULL), &body));
  run_and_wait(graph);
  assert_ok(tfcap_get_counters(graph, &counters));
  g_assert_cmpint(**(int *const *)args[0].known.value, ==, 7);
  g_assert_cmpuint(counters.launches, ==, 1);
  g_assert_cmpuint(counters.node_updates, ==, 99);
}

/* A graph may have named a result as a later built-in stage is named. */
static void no_more_names_are_reserved(void) {
  static const char reserved[] =
      " balance blur capture convolve crop demosaic diff dilate erode extra flip gamma gray "
      "histogram invert kernel load lut3d mask mean median mix normalize overlay pad pixel "
      "previous "
      "regions remap report rotate scale sharpen sobel state tensor threshold warp ";
  const tfcap_stage *stage = NULL;
  for (size_t i = 0; (stage = tfcap_builtin_stage(i)); i++) {
    g_autofree char *word = g_strdup_printf(" %s ", stage->name),
                    *text = g_strdup_printf("%s = invert; mix(in, %s)", stage->name, stage->name);
    g_autoptr(tfcap_program) program = NULL;
    g_assert_cmpint(tfcap_program_parse(text, &program), ==,
                    strstr(reserved, word) ? TFCAP_ERROR_INVALID : TFCAP_OK);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("files-of-1-0", files_of_1_0);
  add_test("files-of-1-1", files_of_1_1);
  add_test("structs-may-have-other-sizes", structs_may_have_other_sizes);
  g_test_add_func("/stored/no-more-names-are-reserved", no_more_names_are_reserved);
  return g_test_run();
}
