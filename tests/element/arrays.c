/* Audio, tensors and other caps as arrays. */
#include "element/support.h"

#include <gst/audio/audio.h>

#define MONO "audio/x-raw,format=F32LE,layout=interleaved,channels=1,rate=48000"

static const char source[] =
    "#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return\n"
    "__global__ void negate(const float *in, float *out, int n) { INDEX; out[i] = -in[i]; }\n"
    "__global__ void narrow(const float *in, short *out, int n) { INDEX; out[i] = in[i]; }\n"
    "__global__ void fill(unsigned char *out, int n, int value) { INDEX; out[i] = value; }\n"
    "__global__ void same(uchar4 *) {}\n";
#define NEGATE(more) \
  "tfcap graph=\"kernel(FILE, negate, [in, out, i32(out.count)], float32" more ")\""
#define FILL(more) "tfcap graph=\"kernel(FILE, fill, [out, i32(out.bytes), i32(count)], " more ")\""

static GstBuffer *ramp(size_t count) {
  float *values = g_new(float, count);
  for (size_t i = 0; i < count; i++) values[i] = (float)i + 1;
  return count ? gst_buffer_new_wrapped(values, count * sizeof *values) : gst_buffer_new();
}

static void caps_follow_the_array(tfcap_device *device) {
  static const struct {
    const char *input, *element, *output;
    gsize bytes;
    float first; /* Unless 0. */
  } cases[] = {
      {MONO, NEGATE(""), MONO, 32, -1},
      {MONO, "tfcap graph=\"kernel(FILE, narrow, [in, out, i32(count)], float32, int16)\"",
       "audio/x-raw,format=S16LE,rate=48000,channels=1", 16},
      {MONO, NEGATE(", float32[count / 2]"), "application/octet-stream", 16, -1},
      {MONO, NEGATE(", float32[count / 2]") " output-caps=audio/x-raw,rate=24000",
       "audio/x-raw,format=F32LE,layout=interleaved,channels=1,rate=24000", 16, -1},
      {MONO, NEGATE("") " output-caps=application/x-mine,size=3", "application/x-mine,size=3", 32,
       -1},
      {MONO, NEGATE(", float32[2, 3]"),
       "other/tensors,types=float32,dimensions=(string)3:2,framerate=0/1", 24, -1},
      {MONO, FILL("float32, GRAY8, size=[4, 4], grid=1, block=16"),
       "video/x-raw,format=GRAY8,width=4,height=4", 16},
      {"video/x-raw,format=GRAY16_BE,width=4,height=4,framerate=5/1", FILL("uint16"),
       "video/x-raw,format=GRAY16_BE,width=4", 32},
      {"application/x-mine,size=3", NEGATE(""), "application/x-mine,size=3", 32, -1},
      {"other/tensors,format=static,num_tensors=1,types=float32,dimensions=(string)4:2,framerate=5/"
       "1",
       NEGATE(""), "other/tensors,dimensions=(string)4:2,framerate=5/1", 32, -1},
      {"video/x-raw,format=RGBA,width=4,height=2,framerate=5/1",
       FILL("RGBA, uint8[5], block=8") " output-caps=application/x-mine", "application/x-mine", 5},
      {"video/x-raw,format=RGBA,width=4,height=2,framerate=5/1", FILL("RGBA, GRAY8, block=8"),
       "video/x-raw,format=GRAY8,framerate=5/1", 8}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_test_message("%s", cases[i].element);
    g_autoptr(GstHarness) harness =
        harness_new(device, with_source(cases[i].element, source), cases[i].input);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, ramp(8));
    float first = 0;
    assert_output_caps(harness, cases[i].output);
    g_assert_cmpuint(gst_buffer_get_size(out), ==, cases[i].bytes);
    gst_buffer_extract(out, 0, &first, sizeof first);
    if (cases[i].first != 0) g_assert_cmpfloat(first, ==, cases[i].first);
  }
}

static void tensors_are_read_in_every_spelling(tfcap_device *device) {
  static const char *const spellings[] = {
      "other/tensor,type=float32,dimension=(string)4:2",
      "other/tensor,type=float32,dimension=(string)4:2:1:1",
      "other/tensors,num_tensors=1,types=float32,dimensions=(string)4:2",
      "other/tensors,format=static,types=FLOAT32,dimensions=(string)\" 4:2:1:1:1:1:1:1 \"",
      "other/tensors,types=float32,dimensions=(string)4:2:0:0"};
  for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
    g_autoptr(GstHarness) harness =
        harness_new(device, with_source(NEGATE(""), source), spellings[i]);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, ramp(8));
    const guint rank = gst_value_array_get_size(gst_structure_get_value(meta_of(out), "shape"));
    g_assert_true(number_in(meta_of(out), "shape", rank - 1) == 4 &&
                  number_in(meta_of(out), "shape", rank - 2) == 2);
    g_assert_cmpint(gst_buffer_memcmp(out, 28, &(float){-8}, sizeof(float)), ==, 0);
  }
}

static void audio_metas_stay_only_while_they_are_true(tfcap_device *device) {
  for (int halves = 0; halves < 2; halves++) {
    const char *element =
        halves ? NEGATE(", float32[count / 2]") " output-caps=audio/x-raw,rate=24000" : NEGATE("");
    g_autoptr(GstHarness) harness = harness_new(device, with_source(element, source), MONO);
    g_autoptr(GstCaps) caps = gst_caps_from_string(MONO);
    GstBuffer *in = ramp(8);
    GstAudioInfo info;
    g_assert_true(gst_audio_info_from_caps(&info, caps));
    gst_buffer_add_audio_meta(in, &info, 8, NULL);
    in->offset = 16;
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
    const GstAudioMeta *meta = gst_buffer_get_audio_meta(out);
    g_assert_true(halves ? !meta : meta && meta->samples == 8);
    g_assert_cmpuint(out->offset, ==, halves ? GST_BUFFER_OFFSET_NONE : 16);
  }
}

static void upstream_is_asked_for_the_format(tfcap_device *device) {
  static const char *const cases[][3] = {
      {"audiotestsrc num-buffers=3", NEGATE(""), "audio/x-raw,format=F32LE"},
      {"audiotestsrc num-buffers=3 ! audio/x-raw,format=S16LE ! audioconvert ! queue",
       NEGATE("") " ! audio/x-raw,rate=8000,channels=2",
       "audio/x-raw,format=F32LE,rate=8000,channels=2"},
      {"audiotestsrc num-buffers=3 ! audioconvert",
       NEGATE("") " ! " NEGATE("") " ! audio/x-raw,channels=2", "audio/x-raw,channels=2"},
      {"audiotestsrc num-buffers=3",
       "tfcap graph=\"report | kernel(FILE, negate, [in, out, i32(count)], float32)\"",
       "audio/x-raw,format=F32LE"},
      {"fakesrc num-buffers=3 sizetype=fixed filltype=zero", NEGATE(""),
       "application/octet-stream"},
      {"videotestsrc num-buffers=3", "tfcap graph=\"kernel(FILE, same, [inout], BGRA)\"",
       "video/x-raw,format=BGRA"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "%s ! %s ! fakesink", cases[i][0], with_source(cases[i][1], source));
    run_to_end(pipeline);
    g_autoptr(GstCaps) taken = gst_pad_get_current_caps(tfcap_in(pipeline)->sinkpads->data),
                       wanted = gst_caps_from_string(cases[i][2]);
    g_assert_true(gst_caps_is_subset(taken, wanted));
    g_assert_cmpuint(stat_of(tfcap_in(pipeline), "launches"), ==, 3);
  }
}

static void fir_equals_one_long_convolution(tfcap_device *device) {
  enum { BUFFERS = 60, TAPS = 127, NPY_HEADER = 128, MOST = 3000 };
  g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "..", "docs", "examples", NULL),
                  *file = NULL, *path = g_build_filename(folder, "lowpass.npy", NULL);
  g_autofree float *in = g_new(float, (size_t)BUFFERS *MOST);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_assert_true(g_file_get_contents(path, &file, NULL, NULL));
  const float *taps = (float *)(file + NPY_HEADER);
  for (int i = 0; i < BUFFERS * MOST; i++) in[i] = (float)g_rand_double_range(random, -1, 1);
  for (int depth = 1; depth <= TFCAP_MAX_FRAMES_IN_FLIGHT; depth++) {
    g_autofree char *text =
        g_strdup_printf("tfcap frames-in-flight=%d graph-file=\"%s/fir.graph\"", depth, folder);
    g_autoptr(GstHarness) harness = harness_new(device, text, MONO);
    int sent = 0, at = 0;
    for (int n = 0; n < BUFFERS; n++) {
      int count = n % 19 == 18 ? 0 : g_rand_int_range(random, 1, n % 2 ? 100 : MOST);
      g_assert_cmpint(
          gst_harness_push(harness, count ? gst_buffer_new_memdup(in + sent, count * sizeof *in)
                                          : gst_buffer_new()),
          ==, GST_FLOW_OK);
      sent += count;
    }
    for (int n = 0; n < BUFFERS; n++) {
      g_autoptr(GstBuffer) out = gst_harness_pull(harness);
      g_assert_cmpfloat(number_in(meta_of(out), "shape", 0) * sizeof *in, ==,
                        gst_buffer_get_size(out));
      for (gsize offset = 0; offset < gst_buffer_get_size(out); offset += sizeof *in, at++) {
        double sum = 0;
        float got = 0;
        gst_buffer_extract(out, offset, &got, sizeof got);
        for (int k = 0; k < TAPS && k <= at; k++) sum += (double)taps[k] * in[at - k];
        g_assert_cmpfloat_with_epsilon(got, sum, 1e-6);
      }
    }
    g_assert_cmpint(at, ==, sent);
    g_assert_cmpuint(stat_of(tfcap_in(harness->element), "launches"), ==, BUFFERS);
    g_assert_cmpuint(stat_of(tfcap_in(harness->element), "instantiations"), ==, depth);
  }
}

static void mistakes_give_one_error(tfcap_device *device) {
  static const char *const cases[][3] = {
      {"fakesrc sizetype=fixed sizemax=6 filltype=zero ! application/x-mine", NEGATE(""),
       "*6 bytes*multiples of 4"},
      {"fakesrc sizetype=fixed sizemax=8 filltype=zero ! application/x-mine", NEGATE("[4]"),
       "*takes 4 elements, and gets 2"},
      {"fakesrc sizetype=fixed sizemax=8 filltype=zero ! "
       "other/tensor,type=uint8,dimension=(string)4:2",
       NEGATE(""), "*float32*uint8*"},
      {"fakesrc sizetype=fixed sizemax=8 filltype=zero ! "
       "other/tensors,types=uint8,dimensions=(string)4:2",
       NEGATE(""), "*float32*uint8*"},
      {"videotestsrc",
       "tfcap graph=\"scale | tensor(nhwc, uint8)\" ! other/tensors,dimensions=16:9",
       "*as a set of flags*(string)*"},
      {"videotestsrc ! video/x-raw,format=GRAY8", FILL("uint8, uint8[count / 2]"),
       "*array of 38400 bytes, and the output's caps are video of 76800*"},
      {"audiotestsrc ! audio/x-raw,format=S16LE", NEGATE(""), "*samples of float32*S16LE*"},
      {"audiotestsrc ! capssetter caps=audio/x-raw,format=S24LE", NEGATE(""),
       "*samples of float32*S24LE*"},
      {"audiotestsrc", NEGATE("") " output-caps=audio/x-raw,format=S16LE",
       "*float32 array, which cannot be*S16LE*"},
      {"videotestsrc", "tfcap graph=\"tensor(nhwc, uint8)\" output-caps=video/x-raw,format=RGBA",
       "*230400 bytes, which cannot be*RGBA*"},
      {"fakesrc", "tfcap graph=invert", "*have no caps"},
      {"videotestsrc", NEGATE(""), "*array of float32, and gets a picture*"},
      {"audiotestsrc", NEGATE(", float32[3]") " ! audio/x-raw",
       "*gives other/tensors*takes only audio*"},
      {"audiotestsrc", "tfcap graph=\"kernel(FILE, negate, [in, out], float32)\"",
       "*takes 3 arguments*"},
      {"audiotestsrc", "tfcap graph=\"kernel('absent.cu', args=[in, out])\"", "*absent.cu*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_test_message("%s", cases[i][1]);
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "%s ! %s ! fakesink", cases[i][0], with_source(cases[i][1], source));
    assert_one_error(pipeline, cases[i][2]);
    g_assert_cmpuint(stat_of(tfcap_in(pipeline), "launches"), ==, 0);
  }
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("caps-follow-the-array", caps_follow_the_array);
  add_test("tensors-are-read-in-every-spelling", tensors_are_read_in_every_spelling);
  add_test("audio-metas-stay-only-while-they-are-true", audio_metas_stay_only_while_they_are_true);
  add_test("upstream-is-asked-for-the-format", upstream_is_asked_for_the_format);
  add_test("fir-equals-one-long-convolution", fir_equals_one_long_convolution);
  add_test("mistakes-give-one-error", mistakes_give_one_error);
  return g_test_run();
}
