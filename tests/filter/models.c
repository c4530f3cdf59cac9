/* Models inside the frame's graph: ONNX files that the tests write, and one of the application's. */
#include "filter/batch.h"
#include "filter/boxed.h"
#include "filter/onnx.h"
#include "support/heap.h"

#include <glib/gstdio.h>
#include <tfcap/model.h>

/* Gives the mean of each channel, and twice its input plus `shift`. */
static const char *two_by_two(void) {
  return onnx_file("two é.onnx", "input shift float32 1; input x float32 batch 3 h w;"
                                 "output means float32 batch 3; output twice float32 batch 3 a b;"
                                 "ReduceMean x > means axes=2,3 keepdims=0;"
                                 "Add x x > t; Add t shift > twice");
}

static const char *means_model(void) {
  return onnx_file("means.onnx", "input x float32 batch 3 h w; output y float32 batch 3;"
                                 "ReduceMean x > y axes=2,3 keepdims=0");
}

static void assert_means(const float *actual, const frame *in) {
  const image *picture = frame_decode(in);
  for (int c = 0; c < 3; c++) {
    double sum = 0;
    FOR_PIXELS(picture, x, y) sum += image_at(picture, x, y)[c];
    g_assert_cmpfloat_with_epsilon(actual[c], sum / picture->width / picture->height, 1e-4);
  }
}

static void has_several_inputs_and_outputs(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  const frame *in = frame_new(media_of("RGB", 9, 5), 0, 1);
  const tfcap_array shift = floats("s", (float[]){0.25F}, 1);
  const outcome made = run_with(
      device,
      text_of("m = tensor | model('%s', shift=extra@s(float32[1])); m | report@a; m.0 | report@b; "
              "m.1 | attach(id='x-y'); m.twice",
              two_by_two()),
      in, NULL, &shift, 1);
  const image *picture = frame_decode(in);
  g_assert_true(made.out->media.rank == 4 && made.out->media.shape[3] == 9);
  FOR_PIXELS(picture, x, y) {
    for (int c = 0; c < 3; c++)
      g_assert_cmpfloat_with_epsilon(((const float *)made.out->data)[(c * 5 + y) * 9 + x],
                                     2 * image_at(picture, x, y)[c] + 0.25, 1e-5);
  }
  for (int i = 0; i < 2; i++) assert_means(made.results->reports[i]->data, in);
  const tfcap_attachment *attached = made.results->attachments[0];
  g_assert_true(attached->kind == TFCAP_ATTACHMENT_ARRAY && attached->origin->to_source);
  g_assert_cmpstr(attached->id, ==, "x-y");
  g_assert_cmpmem(attached->array->data, made.out->bytes, made.out->data, made.out->bytes);
}

static void takes_inputs_of_any_name(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  const char *path = onnx_file(
      "names.onnx", "input onnx::Sub_1 float32 1; input 0 float32 1; input file float32 1;"
                    "input input.1 float32 1; output y float32 1;"
                    "Sub input.1 onnx::Sub_1 > a; Mul a 0 > b; Add b file > y");
  const tfcap_array given[] = {floats("a", (float[]){9}, 1), floats("b", (float[]){2}, 1),
                               floats("c", (float[]){3}, 1), floats("d", (float[]){0.5F}, 1)};
  const char *text = text_of("extra@a(float32[1]) | model('%s', onnx__Sub_1=extra@b(float32[1]), "
                             "_0=extra@c(float32[1]), _file=extra@d(float32[1]))",
                             path);
  const frame *in = frame_new(media_of("RGB", 2, 2), 0, 1);
  const frame *out = run_with(device, text, in, NULL, given, G_N_ELEMENTS(given)).out;
  g_assert_cmpfloat(*(const float *)out->data, ==, 21.5F);
}

/* On zeros the output has one element, so the mistake shows only with a picture. */
static void a_shape_that_depends_on_the_data_fails_its_frame(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  const char *path =
      onnx_file("unique.onnx", "input x float32 1 3 4 4; output y float32 n; Unique x > y");
  const tfcap_media media = media_of("RGB", 4, 4), made = {sizeof made, "float32", .rank = 1, {1}};
  const tfcap_frame pair = frame_pair(frame_new(media, 0, 1), frame_new(made, 0, 0));
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_filter(device, text_of("tensor | model('%s')", path),
                       (tfcap_filter_config){.input = &media}, &filter));
  assert_ok(tfcap_filter_submit(filter, &pair));
  assert_fails(tfcap_filter_receive(filter, true, NULL), TFCAP_ERROR_CALLBACK,
               "*the shape of an output depends on the data*");
}

/* The file gives the output the name of the input's height, though it is half as high. */
static void finds_open_dimensions(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  const char *path =
      onnx_file("pool.onnx", "input x float16 n 3 h w; output y float32 n 3 h w;"
                             "Cast x > f to=1; MaxPool f > y kernel_shape=2,2 strides=2,2");
  const frame *in = frame_new(media_of("RGB", 8, 6), 0, 1);
  const frame *out =
      run_with(device, text_of("model(tensor(type=float16), '%s')", path), in, NULL, NULL, 0).out;
  g_assert_true(out->media.shape[2] == 3 && out->media.shape[3] == 4);
  for (int i = 0; i < 12; i++) {
    int most = 0;
    for (int k = 0; k < 4; k++)
      most = MAX(most, frame_code(in, 0, i % 4 * 2 + k % 2, i / 4 * 2 + k / 2));
    g_assert_cmpfloat_with_epsilon(((const float *)out->data)[i], most / 255.0, 1e-3);
  }
}

static void takes_a_batch_of_cameras(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  const batch_config config = {text_of("tensor | model('%s')", means_model()), NULL, 3, 2};
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_batch_filter(device, config, &filter));
  const batch_frame *launch = batch_frame_new(config, "1-0", 1);
  run_frame(filter, &launch->frame);
  const float *means = (const float *)launch->out[0]->data;
  assert_means(means, launch->in[0]);
  g_assert_cmpfloat(means[3], ==, 0);
  assert_means(means + 6, launch->in[2]);
}

static void count_loads(const tfcap_log_entry *entry, void *count) {
  *(int *)count += g_str_has_prefix(entry->text, "loading '");
}

/* With `capture=false`, a frame is the graph before the model and the one after it. */
static void frames_in_flight_share_one_session(tfcap_device *device) {
  enum { FRAMES = 20, DEPTH = 4 };
  if (!needs_onnx(device)) return;
  for (guint launches = 1; launches <= 2; launches++) {
    const tfcap_media media = media_of("NV12", 32, 16),
                      made = {sizeof made, "float32", .rank = 2, {1, 3}};
    const frame *ins[FRAMES], *outs[FRAMES];
    g_autoptr(tfcap_filter) filter = NULL;
    int loads = 0;
    assert_ok(tfcap_add_logger(TFCAP_LOG_INFO, count_loads, &loads));
    assert_ok(try_filter(device,
                         text_of("tensor | model('%s', capture=%s)", means_model(),
                                 launches == 1 ? "true" : "false"),
                         (tfcap_filter_config){.input = &media, NULL, DEPTH}, &filter));
    for (guint i = 0; i < FRAMES; i++) {
      tfcap_frame pair =
          frame_pair(ins[i] = frame_new(media, 0, i), outs[i] = frame_new(made, 0, 0));
      pair.flags = i == 7 ? TFCAP_FRAME_PROFILE : 0;
      if (i >= DEPTH) assert_ok(tfcap_filter_receive(filter, true, NULL));
      assert_ok(tfcap_filter_submit(filter, &pair));
    }
    while (tfcap_filter_receive(filter, true, NULL) == TFCAP_OK) continue;
    tfcap_remove_logger(count_loads, &loads);
    for (int i = 0; i < FRAMES; i++) assert_means((const float *)outs[i]->data, ins[i]);
    g_assert_cmpint(loads, ==, 1 + on_gpu(device));
    g_assert_cmpuint(stats_of(filter).frames, ==, FRAMES);
    g_assert_cmpuint(stats_of(filter).launches, ==, (guint64)launches * FRAMES);
    /* The profiled frame has executables of its own. */
    g_assert_cmpuint(stats_of(filter).instantiations, ==, (guint64)launches * (DEPTH + 1));
  }
}

/* The detector's box is the picture's mean colour, so it differs from frame to frame. */
static void detects_crops_classifies_and_draws_in_one_launch(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  const char *detector = onnx_file(
      "detector.onnx",
      "input x float32 1 3 8 8; output y float32 1 6; const w float32 3 6 = 4 0 4 0 0 0  0 4 0 4 0 "
      "0  0 0 0 0 1 0;"
      "const b float32 6 = 0 0 2 2 0 0; ReduceMean x > m axes=2,3 keepdims=0; Gemm m w b > y");
  const tfcap_media media = media_of("RGB", 64, 64);
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_filter(device,
                       text_of("d = scale(8, 8) | tensor | model('%s') | detections(rows)\n"
                               "who = crops(in, d, 4, 4, max=3) | tensor | model('%s') | top\n"
                               "d | attach; who | attach; draw(d) | draw(who)",
                               detector, means_model()),
                       (tfcap_filter_config){.input = &media}, &filter));
  const frame *in = frame_new(media, 0, 0);
  const tfcap_frame pair = frame_pair(in, frame_new(media, 0, 0));
  const int frames = g_test_thorough() ? 100000 : 200;
  size_t before = 0;
  for (int i = 0; i < frames; i++) {
    const guint8 color[] = {(guint8)(i % 2 * 255), 51, (guint8)(i % 3 ? 204 : 0)};
    for (size_t k = 0; k < in->bytes; k++) in->data[k] = color[k % 3];
    run_frame(filter, &pair);
    const tfcap_attachment *const *found = tfcap_filter_results(filter)->attachments;
    g_assert_true(found[0]->num_boxes == (i % 3 != 0) && found[1]->num_boxes == (i % 3 != 0));
    if (i == 100) before = heap_in_use();
    if (i % 3 == 0) continue;
    assert_box(found[0]->boxes[0], (double[]){i % 2 * 32, 6.4, 16, 16, 0.8, 0});
    g_assert_cmpint(found[1]->boxes[0]->class_index, ==, i % 2 ? 0 : 2);
    g_assert_cmpstr(found[1]->found_by, ==, "detections");
  }
  g_assert_cmpuint(heap_in_use(), <, before + 50000);
  g_assert_cmpuint(stats_of(filter).launches, ==, frames);
}

static void mistakes_are_named(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  const char *two = two_by_two(), *means = means_model();
  const char *found =
      onnx_file("found.onnx", "input x float32 1 3 4 4; output y int64 4 n; NonZero x > y");
  const char *words =
      onnx_file("words.onnx", "input x string 1; output y string 1; Identity x > y");
  const char *through = onnx_file(
      "through.onnx", "input x float32 1; output y float32 1; output x float32 1; Neg x > y");
  const char *twice = onnx_file(
      "twice.onnx", "input x float32 1; output y float32 1; output y float32 1; Neg x > y");
  const struct {
    const char *text;
    tfcap_status status;
    const char *error;
  } cases[] = {
      {"tensor | model('absent.onnx')", TFCAP_ERROR_FILE, "*there is no file '*absent.onnx'"},
      {text_of("tensor | model('%s')", test_file("torn.onnx", "\x08\x08\x3a\x7f torn")),
       TFCAP_ERROR_INVALID, "*cannot load the model*torn.onnx*"},
      {text_of("tensor | model('%s')", test_file("empty.onnx", "")), TFCAP_ERROR_INVALID,
       "*cannot load the model*"},
      {text_of("model('%s')", means), TFCAP_ERROR_INVALID,
       "*takes an array, as from tensor, and gets a picture"},
      {text_of("tensor(nhwc) | model('%s')", means), TFCAP_ERROR_INVALID,
       "*its input 'x' takes float32[batch, 3, h, w], and gets float32[1, 4, 4, 3]"},
      {text_of("tensor(type=uint8) | model('%s')", means), TFCAP_ERROR_INVALID,
       "*takes float32[*gets uint8[*"},
      {text_of("tensor | model('%s')", two), TFCAP_ERROR_INVALID, "*also needs its input 'x'*"},
      {text_of("tensor | model('%s', shaft=mean)", two), TFCAP_ERROR_INVALID,
       "*no input 'shaft'; its inputs are 'shift', 'x'"},
      {text_of("tensor | model('%s', x=tensor)", means), TFCAP_ERROR_INVALID,
       "*none is left for the first"},
      {text_of("m = tensor | model('%s'); m.z", means), TFCAP_ERROR_INVALID,
       "*no output 'z'; the outputs are 0 ('y')"},
      {text_of("tensor | model('%s') | detections(detr)", means), TFCAP_ERROR_INVALID,
       "*no output '1'*"},
      {text_of("tensor | model('%s', 1)", means), TFCAP_ERROR_INVALID, "*too many arguments*"},
      {text_of("tensor | model('%s')", found), TFCAP_ERROR_UNSUPPORTED,
       "*'y': its size depends on what the model finds*"},
      {text_of("tensor | model('%s')", words), TFCAP_ERROR_UNSUPPORTED,
       "*its input 'x': no array has its element type*"},
      {text_of("tensor | model('%s')", through), TFCAP_ERROR_UNSUPPORTED,
       "*its output 'x' is also an input*"},
      {text_of("tensor | model('%s')", twice), TFCAP_ERROR_UNSUPPORTED,
       "*its output 'y' is listed twice*"},
      {"tensor | model(net)", TFCAP_ERROR_INVALID, "*has given no model 'net'*"},
      {"tensor | model", TFCAP_ERROR_INVALID, "*needs its parameter 'file'"}};
  const tfcap_media media = media_of("RGB", 4, 4);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(tfcap_filter) filter = NULL;
    g_test_message("%s", cases[i].text);
    assert_fails(try_filter(device, cases[i].text, (tfcap_filter_config){.input = &media}, &filter),
                 cases[i].status, cases[i].error);
  }
}

static void a_missing_runtime_is_named(void) {
  g_autoptr(tfcap_program) program = NULL;
  if (in_parent_of_subprocess()) return;
  const char *text = text_of("tensor | model('%s')", means_model());
  g_setenv("TFCAP_ONNXRUNTIME", "/nowhere/libonnxruntime.so", TRUE);
  assert_fails(tfcap_program_parse(text, &program), TFCAP_ERROR_UNSUPPORTED, "*ONNX Runtime*");
  g_setenv("TFCAP_ONNXRUNTIME", g_getenv("TFCAP_TEST_LIBRARY"), TRUE);
  assert_fails(tfcap_program_parse(text, &program), TFCAP_ERROR_UNSUPPORTED, "*ONNX Runtime*");
}

/* An application's model, which gives the first number of its input and fails if that is 1. */
typedef struct {
  int describes, opens, closes, releases, running;
} tally;

static int describe(void *data, tfcap_model_job *job) {
  ((tally *)data)->describes++;
  job->num_outputs = 1;
  job->outputs[0]->type = job->inputs[0]->type;
  return 0;
}

static int open_session(void *data, tfcap_model_job *job G_GNUC_UNUSED, void **session) {
  ((tally *)(*session = data))->opens++;
  return 0;
}

static int run(void *session, tfcap_model_job *job) {
  tally *self = session;
  g_assert_cmpint(g_atomic_int_add(&self->running, 1), ==, 0);
  g_usleep(200);
  const float first = *(float *)job->outputs[0]->data = *(const float *)job->inputs[0]->data;
  g_strlcpy(job->error, "too bright", sizeof job->error);
  g_atomic_int_add(&self->running, -1);
  return first == 1;
}

static void close_session(void *session) { ((tally *)session)->closes++; }
static void release(void *data) { ((tally *)data)->releases++; }

static tfcap_status parse_with(tally *counts, const char *text, tfcap_program **out) {
  const tfcap_model net = {sizeof net,   "net", counts,        describe,
                           open_session, run,   close_session, release};
  return tfcap_program_new(&(tfcap_program_config){sizeof(tfcap_program_config), text, NULL,
                                                   (const tfcap_model *[]){&net}, 1},
                           out);
}

static void runs_the_applications_model(tfcap_device *device) {
  for (int apart = 0; apart < 2; apart++) {
    const tfcap_media media = media_of("GRAY8", 2, 2),
                      made = {sizeof made, "float32", .rank = 1, {1}};
    tally counts = {0};
    tfcap_program *program = NULL;
    tfcap_filter *filter = NULL;
    assert_ok(parse_with(
        &counts, apart ? "tensor | model(net, capture=false)" : "model(tensor, net)", &program));
    assert_ok(tfcap_program_output(program, &media, &(tfcap_media){sizeof media}));
    assert_ok(tfcap_filter_new(device, program,
                               &(tfcap_filter_config){sizeof(tfcap_filter_config), &media, NULL, 3},
                               &filter));
    tfcap_program_unref(program);
    const frame *outs[3];
    for (guint i = 0; i < 3; i++) {
      const frame *in = frame_new(media, 0, 0);
      *in->data = i == 1 ? 255 : 51;
      const tfcap_frame pair = frame_pair(in, outs[i] = frame_new(made, 0, 0));
      if (apart && i == 1)
        assert_fails(tfcap_filter_submit(filter, &pair), TFCAP_ERROR_CALLBACK,
                     "*model: 'net' failed: too bright");
      else
        assert_ok(tfcap_filter_submit(filter, &pair));
    }
    assert_ok(tfcap_filter_receive(filter, true, NULL));
    if (!apart)
      assert_fails(tfcap_filter_receive(filter, true, NULL), TFCAP_ERROR_CALLBACK,
                   "*model: 'net' failed: too bright");
    assert_ok(tfcap_filter_receive(filter, true, NULL));
    g_assert_cmpfloat_with_epsilon(*(const float *)outs[2]->data, 0.2, 1e-6);
    g_assert_cmpint(counts.releases, ==, 0);
    tfcap_filter_free(filter);
    g_assert_true(counts.describes == 1 && counts.opens == 1 && counts.closes == 1 &&
                  counts.releases == 1);
  }
}

static void a_model_is_released_after_an_error(void) {
  tally counts = {0};
  tfcap_program *program = NULL;
  assert_fails(parse_with(&counts, "tensor | model(nett)", &program), TFCAP_ERROR_INVALID,
               "*unknown model 'nett'*net*");
  g_assert_cmpint(counts.releases, ==, 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("has-several-inputs-and-outputs", has_several_inputs_and_outputs);
  add_test("takes-inputs-of-any-name", takes_inputs_of_any_name);
  add_cpu_test("a-shape-that-depends-on-the-data-fails-its-frame",
               a_shape_that_depends_on_the_data_fails_its_frame);
  add_test("finds-open-dimensions", finds_open_dimensions);
  add_test("takes-a-batch-of-cameras", takes_a_batch_of_cameras);
  add_test("frames-in-flight-share-one-session", frames_in_flight_share_one_session);
  add_test("detects-crops-classifies-and-draws-in-one-launch",
           detects_crops_classifies_and_draws_in_one_launch);
  add_cpu_test("mistakes-are-named", mistakes_are_named);
  add_cpu_test("runs-the-applications-model", runs_the_applications_model);
  g_test_add_func("/models/a-missing-runtime-is-named", a_missing_runtime_is_named);
  g_test_add_func("/models/a-model-is-released-after-an-error", a_model_is_released_after_an_error);
  return g_test_run();
}
