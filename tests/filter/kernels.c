/* `kernel` on pictures. */
#include "filter/frame.h"

#include <math.h>

static const char source[] =
    "#define PLACE int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + "
    "threadIdx.y; \\\n"
    "  if (x >= w || y >= h) return\n"
    "typedef unsigned char byte;\n"
    "__global__ void mirror(const uchar4 *in, uchar4 *out, int w, int h) { PLACE; out[y * w + x] = "
    "in[y * w + w - 1 - x]; }\n"
    "__global__ void pitched(const byte *in, byte *out, int w, int h, size_t from, size_t to) {\n"
    "  PLACE; ((uchar4 *)(out + y * to))[x] = ((uchar4 *)(in + y * from))[w - 1 - x]; }\n"
    "__global__ void swap(uchar4 *both, int w, int h) {\n"
    "  PLACE; uchar4 *row = both + y * w, held = row[x];\n"
    "  if (x < w / 2) row[x] = row[w - 1 - x], row[w - 1 - x] = held; }\n"
    "__global__ void second(const uchar4 *, const uchar4 *in, uchar4 *out, int2 size) {\n"
    "  int w = size.x, h = size.y; PLACE; out[y * w + x] = in[y * w + x]; }\n"
    "__global__ void luma(const byte *nv12, byte *out, int w, int h, int from) { PLACE; out[y * w "
    "+ x] = nv12[2 * y * from + 2 * x]; }\n"
    "__global__ void count(const byte *in, unsigned *bins, int w, int h) { PLACE; atomicAdd(bins + "
    "in[y * w + x] / 64, 1); }\n"
    "__global__ void where(const byte *in, unsigned long long *out) { *out = (size_t)in; }\n"
    "__global__ void types(double *out, bool a, signed char b, unsigned short c, long long d, "
    "double e, float f) {\n"
    "  out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f; }\n";

static void mirrors_in_any_layout(tfcap_device *device) {
  static const char *const graphs[] = {
      "kernel(FILE, mirror, [in, out, i32(width), i32(height)])",
      "kernel(FILE, mirror, [in, out, i32(width), i32(height)], block=[8, 2], grid=[ceil(width / "
      "8), height])",
      "kernel(FILE, pitched, [in, out, i32(width), i32(height), usize(in.pitch), "
      "usize(out.pitch)])",
      "kernel(FILE, pitched, [in, out, i32(width), i32(height), usize(pitch), usize(pitch)])",
      "kernel(FILE, pitched, [in, out, i32(width), i32(height), usize(out.pitch), "
      "usize(out.pitch)])",
      "kernel(FILE, swap, [inout, i32(width), i32(height)], format=BGRA)",
      "kernel(FILE, second, [in, flip, out, i32(width, height)])",
      "m = flip | invert; blur | kernel(FILE, second, [in, m, out, i32(m.width, m.height)]) | "
      "invert",
      "flip | kernel(FILE, swap, [inout, i32(width), i32(height)]) | kernel(FILE, mirror, [in, "
      "out, i32(width), i32(height)])"};
  static const struct {
    const char *format;
    int width, padding;
  } inputs[] = {{"RGBA", 36, 0}, {"RGBA", 36, 16}, {"RGBA", 35, 3}, {"RGB", 1, 0}};
  for (size_t g = 0; g < G_N_ELEMENTS(graphs); g++) {
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
      const frame *in =
          frame_new(media_of(inputs[i].format, inputs[i].width, 20), inputs[i].padding, 1);
      const image *seen = frame_decode(in);
      image *expected = image_new(seen->width, seen->height);
      FOR_PIXELS(seen, x, y) {
        memcpy(image_at(expected, x, y), image_at(seen, seen->width - 1 - x, y),
               4 * sizeof(double));
      }
      const frame *out =
          run_graph(device, with_source(graphs[g], source), in, (tfcap_media){0}, DEFAULTS);
      assert_picture(out, expected, 0.01);
      assert_picture(in, seen, 0.01);
    }
  }
}

static void changes_format_and_size(tfcap_device *device) {
  const frame *in = frame_new(media_of("I420", 34, 18), 5, 1);
  const frame *out = run_graph(
      device,
      with_source("kernel(FILE, luma, format=NV12, output=GRAY8, size=[width / 2, height / 2], "
                  "args=[in, out, i32(out.width), i32(out.height), i32(width)])",
                  source),
      in, (tfcap_media){0}, DEFAULTS);
  g_assert_cmpstr(out->media.format, ==, "GRAY8");
  g_assert_true(out->media.width == 17 && out->media.height == 9);
  for (int i = 0; i < 17 * 9; i++)
    g_assert_cmpint(frame_code(out, 0, i % 17, i / 17), ==,
                    frame_code(in, 0, i % 17 * 2, i / 17 * 2));
}

static void finds_its_output_zeroed(tfcap_device *device) {
  tfcap_media media = media_of("GRAY8", 70, 33);
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_filter(
      device,
      with_source("kernel(FILE, count, [in, out, i32(width), i32(height)], GRAY8, uint32[4])",
                  source),
      (tfcap_filter_config){.input = &media, .frames_in_flight = 1}, &filter));
  for (guint n = 0; n < 3; n++) {
    const frame *in = frame_new(media, 2, n),
                *out = frame_new((tfcap_media){sizeof media, "uint32", .rank = 1, {4}}, 0, n);
    guint32 expected[4] = {0};
    tfcap_frame pair = frame_pair(in, out);
    run_frame(filter, &pair);
    for (int i = 0; i < 70 * 33; i++) expected[frame_code(in, 0, i % 70, i / 70) / 64]++;
    g_assert_cmpmem(out->data, out->bytes, expected, sizeof expected);
  }
}

static void named_arguments_are_live(tfcap_device *device) {
  tfcap_media media = media_of("RGBA", 8, 8);
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(tfcap_program_parse(
      with_source(
          "kernel@mine(FILE, types, output=float64[6], grid=1, block=1, args=[out, "
          "bool(frame > 1), i8(-frame), u16(bytes), i64(1e12), gain=f64(0), f32(time + gain)])",
          source),
      &program));
  assert_ok(tfcap_filter_new(device, program,
                             &(tfcap_filter_config){sizeof(tfcap_filter_config), &media, NULL, 2},
                             &filter));
  for (int n = 0; n < 9; n++) {
    const frame *out = frame_new((tfcap_media){sizeof media, "float64", .rank = 1, {6}}, 0, 0);
    const double expected[] = {n > 1, -n, 256, 1e12, n / 4.0, 0.5 + n / 4.0};
    tfcap_frame pair = frame_pair(frame_new(media, 0, 0), out);
    pair.number = n, pair.time = 0.5;
    assert_ok(tfcap_program_set(program, "mine", "gain", &expected[4], 1));
    run_frame(filter, &pair);
    for (int i = 0; i < 6; i++) g_assert_cmpfloat(((double *)out->data)[i], ==, expected[i]);
  }
  g_assert_cmpuint(stats_of(filter).instantiations, ==, 2);
}

/* The kernel reads the very array that is the output, which the caller keeps moving. */
static void never_reads_the_frames_output(tfcap_device *device) {
  enum { BYTES = 8 * 8 * 3 };
  const tfcap_media media = media_of("RGB", 8, 8);
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_filter(device,
                       with_source("t = tensor(nhwc, uint8); t | kernel(FILE, where, [in, out], "
                                   "uint8, uint64[1], grid=1, block=1) | report; t",
                                   source),
                       (tfcap_filter_config){.input = &media, .frames_in_flight = 1}, &filter));
  char *memory = test_alloc(device, TFCAP_MEMORY_DEVICE, 2 * (size_t)BYTES), result[BYTES];
  guint64 first = 0;
  for (guint n = 0; n < 5; n++) {
    const frame *in = frame_new(media, 0, n);
    tfcap_frame pair = frame_pair(in, in);
    pair.out[0] = (tfcap_plane){memory + (size_t)n * 13, 0, BYTES, TFCAP_MEMORY_DEVICE};
    run_frame(filter, &pair);
    const guint64 address = *(const guint64 *)tfcap_filter_results(filter)->reports[0]->data;
    if (n == 0) first = address;
    g_assert_true(address % 256 == 0 && address == first);
    copy_now(device, result, pair.out->data, BYTES);
    g_assert_cmpmem(result, BYTES, in->data, BYTES);
  }
}

#define SIZES "i32(width), i32(height)"

static void mistakes_are_refused_before_any_frame(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"kernel(FILE, mirror, [in, out, i32(width)])", "*line 1*takes 4 arguments*3*"},
      {"kernel(FILE, mirror, [in, out, " SIZES ", f32(1)])", "*takes 4 arguments*5*"},
      {"kernel(FILE, mirror, [in, out, usize(width), i32(height)])", "*argument 3*8*4*"},
      {"kernel(FILE, mirror, [in, out, width, height])", "*i32(width)*"},
      {"kernel(FILE, mirror, [in, in, " SIZES "])", "*lack 'out'*"},
      {"kernel(FILE, mirror, [in, out, i32(widht), i32(height)])", "*'widht'*"},
      {"kernel(FILE, mirror, [in, out, i32(1e10), i32(height)])", "*argument 3*"},
      {"kernel(FILE, mirror, [in, out, a=i32(1), a=i32(2)])", "*'a' is taken"},
      {"kernel(FILE, mirorr, [in, out])", "*no kernel 'mirorr'*mirror*"},
      {"kernel(FILE, args=[in, out])", "*name one of its kernels*"},
      {"kernel('absent.cu', args=[in, out])", "*absent.cu*"},
      {"kernel(FILE, mirror, [in, out, " SIZES "], format=RGBAA)", "*'RGBAA'*'RGBA'*"},
      {"kernel(FILE, mirror, [in, out, " SIZES "], format=float32)",
       "*array of float32, and gets a picture"},
      {"kernel(FILE, mirror, [in, out, " SIZES "], block=[64, 64])", "*1024*"},
      {"kernel(FILE, mirror, [in, out, " SIZES "], block=0)", "*no threads"},
      {"kernel(FILE, mirror, [in, out, " SIZES "], shared=1e9)", "*shared*"},
      {"kernel(FILE, mirror, [in, out, " SIZES "], size=[99999, 1])", "*size*16384*"},
      {"kernel(FILE, mirror, [in, out, " SIZES "], output=float32[0])", "*would be empty"},
      {"kernel(FILE, mirror, [in, out, " SIZES "], output=float32[frame])", "*'frame'*"},
      {"kernel(FILE, swap, [inout, " SIZES "], output=GRAY8)", "*as many bytes*"},
      {"state(uint8[8, 8, 4]) | kernel(FILE, swap, [inout, " SIZES "])", "*a copy of the state*"},
      {"mean | blur", "*blur takes a picture, and mean gives an array"},
      {"blur | report; in", "*takes an array*"},
      {"overlay(in, load(FILE))", "*old.cu*"}};
  tfcap_media media = media_of("RGBA", 8, 8);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(tfcap_filter) filter = NULL;
    g_test_message("%s", cases[i][0]);
    g_assert_cmpint(try_filter(device, with_source(cases[i][0], source),
                               (tfcap_filter_config){.input = &media}, &filter),
                    !=, TFCAP_OK);
    assert_matches(tfcap_last_error(), cases[i][1]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_long_test("mirrors-in-any-layout", mirrors_in_any_layout);
  add_test("changes-format-and-size", changes_format_and_size);
  add_test("finds-its-output-zeroed", finds_its_output_zeroed);
  add_test("named-arguments-are-live", named_arguments_are_live);
  add_test("never-reads-the-frames-output", never_reads_the_frames_output);
  add_test("mistakes-are-refused-before-any-frame", mistakes_are_refused_before_any_frame);
  return g_test_run();
}
