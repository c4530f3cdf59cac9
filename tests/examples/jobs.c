/* Runs the examples of docs/your-own-cuda.md and docs/results.md as their users do. */
#include "filter/frame.h"

#include <gio/gio.h>
#include <math.h>
#include <png.h>

static char *path_of(const char *name) {
  char *path = g_test_build_filename(G_TEST_DIST, "..", "docs", "examples", name, NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_free(path);
    path = g_build_filename(g_getenv("TFCAP_EXAMPLES"), name, NULL);
  }
  g_test_queue_free(path);
  return path;
}

static void *content_of(const char *path, gsize *bytes) {
  char *data = NULL;
  g_assert_true(g_file_get_contents(path, &data, bytes, NULL));
  g_test_queue_free(data);
  return data;
}

static void save(const char *name, const void *data, size_t bytes) {
  g_assert_true(g_file_set_contents(test_file(name, ""), data, (gssize)bytes, NULL));
}

static void bring(const char *name) {
  gsize bytes = 0;
  const void *data = content_of(path_of(name), &bytes);
  save(name, data, bytes);
}

static void *output(size_t expected_bytes) {
  g_autofree char *path = g_build_filename(test_folder(), "out", NULL);
  gsize bytes = 0;
  void *data = content_of(path, &bytes);
  g_assert_cmpuint(bytes, ==, expected_bytes);
  return data;
}

/* gst-launch prints an error that comes before its main loop has started, and then never ends. */
static char *read_refusal(GSubprocess *process, const char *refusal) {
  g_autoptr(GDataInputStream) lines =
      g_data_input_stream_new(g_subprocess_get_stdout_pipe(process));
  GString *printed = g_string_new(NULL);
  while (!strstr(printed->str, "ERROR") || !g_pattern_match_simple(refusal, printed->str)) {
    g_autofree char *line = g_data_input_stream_read_line(lines, NULL, NULL, NULL);
    if (!line) g_error("'%s' is no error like '%s'", printed->str, refusal);
    g_string_append_printf(printed, "%s\n", line);
  }
  g_subprocess_force_exit(process);
  g_assert_true(g_subprocess_wait(process, NULL, NULL));
  return g_string_free(printed, FALSE);
}

/* In the test's folder. Gives what it printed, which has to match `refusal` if that is not NULL. */
static const char *run(tfcap_device *device, const char *command, const char *refusal) {
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autofree char *plugins = g_path_get_dirname(g_getenv("TFCAP_PLUGIN")),
                  *registry = g_build_filename(test_folder(), "registry", NULL);
  g_autofree char *path = g_strjoin(":", g_getenv("TFCAP_EXAMPLES"), g_getenv("PATH"), NULL);
  char *printed = NULL;
  g_subprocess_launcher_set_cwd(launcher, test_folder());
  g_subprocess_launcher_setenv(launcher, "PATH", path, TRUE);
  g_subprocess_launcher_setenv(launcher, "GST_PLUGIN_PATH", plugins, TRUE);
  g_subprocess_launcher_setenv(launcher, "GST_REGISTRY", registry, FALSE);
  g_subprocess_launcher_unsetenv(launcher, "G_DEBUG");
  if (!on_gpu(device)) g_subprocess_launcher_setenv(launcher, "CUDA_VISIBLE_DEVICES", "", TRUE);
  g_autofree char *script = g_strconcat(refusal ? "exec " : "", command, NULL);
  g_autoptr(GSubprocess) process =
      g_subprocess_launcher_spawn(launcher, NULL, "sh", "-c", script, NULL);
  if (refusal)
    printed = read_refusal(process, refusal);
  else
    g_assert_true(g_subprocess_communicate_utf8(process, NULL, NULL, &printed, NULL, NULL));
  g_test_queue_free(printed);
  if (!refusal && !g_subprocess_get_successful(process)) g_error("%s: %s", command, printed);
  if (!refusal) g_assert_cmpint(strstr(printed, "CPU") == NULL, ==, on_gpu(device));
  return printed;
}

/* Frames of noise, one after another in the file "in". */
typedef struct {
  tfcap_media media;
  GstVideoInfo layout;
  guint8 *data;
} clip;

static clip clip_new(tfcap_media media, GstVideoFormat layout, int frames) {
  clip self = {media};
  gst_video_info_set_format(&self.layout, layout, (guint)media.width, (guint)media.height);
  const frame *noise =
      frame_new((tfcap_media){sizeof media, "uint8", .rank = 1, {self.layout.size * frames}}, 0, 1);
  save("in", self.data = noise->data, noise->bytes);
  return self;
}

static const frame *frame_in(const clip *self, guint8 *data, int number) {
  frame *found = g_new(frame, 1);
  g_test_queue_free(found);
  *found = frame_wrap(self->media, &self->layout, data + self->layout.size * number);
  return found;
}

static void privacy(tfcap_device *device) {
  enum { FRAMES = 30 };
  clip in = clip_new(media_of("RGB", 120, 72), GST_VIDEO_FORMAT_RGB, FRAMES);
  run(device,
      "privacy 'filesrc location=in ! rawvideoparse format=rgb width=120 height=72' 'filesink "
      "location=out'",
      NULL);
  guint8 *out = output(FRAMES * in.layout.size);
  for (int n = 0; n < FRAMES; n++) {
    image *expected = frame_decode(frame_in(&in, in.data, n));
    const image *hidden = reference_blur(expected, 12);
    FOR_PIXELS(expected, x, y) {
      if (x >= 3 * n - 5 && x < 3 * n + 45 && y >= 15 && y < 65)
        memcpy(image_at(expected, x, y), image_at(hidden, x, y), 4 * sizeof(double));
    }
    assert_picture(frame_in(&in, out, n), expected, 0.55);
  }
}

static double flat_at(int x, int y) { return 0.75 + x / 128.0 + y / 256.0; }

/* As numpy saves a float64 array that was transposed. */
static void save_flat(int width, int height) {
  g_autoptr(GString) file = g_string_new_len("\x93NUMPY\1\0\x76\0", 10);
  g_autofree char *header = g_strdup_printf(
      "{'descr': '<f8', 'fortran_order': True, 'shape': (%d, %d), }", height, width);
  g_string_append_printf(file, "%-117s\n", header);
  for (int x = 0; x < width; x++)
    for (int y = 0; y < height; y++) g_string_append_len(file, (char *)&(double){flat_at(x, y)}, 8);
  save("flat.npy", file->str, file->len);
}

static void check_scores(const char *line, const frame *in) {
  image *even = frame_decode(in);
  double focus = 0, levels[8] = {0};
  char *at = NULL;
  FOR_PIXELS(even, x, y) { levels[(int)fmin(8 * (*image_at(even, x, y) /= flat_at(x, y)), 7)]++; }
  FOR_PIXELS(even, x, y) {
    double across = 0, down = 0;
    for (int d = -1; d <= 1; d++) {
      across += (2 - abs(d)) * (*image_at(even, x + 1, y + d) - *image_at(even, x - 1, y + d));
      down += (2 - abs(d)) * (*image_at(even, x + d, y + 1) - *image_at(even, x + d, y - 1));
    }
    focus += hypot(across, down) / even->width / even->height;
  }
  g_assert_cmpfloat_with_epsilon(g_ascii_strtod(strstr(line, "focus") + 5, &at), focus, 1e-6);
  for (int i = 0; i < 8; i++)
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(strpbrk(at, "0123456789"), &at), levels[i], 1.5);
}

static void inspection(tfcap_device *device) {
  enum { FRAMES = 5 };
  static const struct {
    const char *format, *command;
    GstVideoFormat layout;
  } cameras[] = {
      {"GRAY16_LE",
       "inspection 'filesrc location=in ! rawvideoparse format=gray16-le width=64 height=48' "
       "'filesink location=out'",
       GST_VIDEO_FORMAT_GRAY16_LE},
      {"rggb16le",
       "inspection 'filesrc location=in blocksize=6144 ! "
       "video/x-bayer,format=rggb16le,width=64,height=48,framerate=25/1' 'filesink location=out'",
       GST_VIDEO_FORMAT_GRAY16_LE}};
  bring("flatfield.cu");
  save_flat(64, 48);
  for (size_t c = 0; c < G_N_ELEMENTS(cameras); c++) {
    clip in = clip_new(media_of(cameras[c].format, 64, 48), cameras[c].layout, FRAMES);
    g_auto(GStrv) lines = g_strsplit(run(device, cameras[c].command, NULL), "\n", 0);
    int on_buffers = 0, on_bus = 0;
    for (char **line = lines; *line; line++) {
      if (g_str_has_prefix(*line, "buffer"))
        check_scores(*line, frame_in(&in, in.data, on_buffers++));
      if (g_str_has_prefix(*line, "bus")) check_scores(*line, frame_in(&in, in.data, on_bus++));
    }
    g_assert_true(on_buffers == FRAMES && on_bus == FRAMES);
    g_assert_true(memcmp(output(FRAMES * in.layout.size), in.data, FRAMES * in.layout.size) == 0);
  }
}

/* Through the corners of warm.cube, from black to white along the largest channel first. */
static void grade(double *pixel) {
  static const double corners[8][3] = {{0.1, 0.03, 0},   {1, 0.1, 0},      {0.35, 0.9, 0},
                                       {1, 0.92, 0.05},  {0.2, 0.1, 0.55}, {1, 0.15, 0.5},
                                       {0.45, 0.9, 0.6}, {1, 0.93, 0.72}};
  double graded[] = {corners[0][0], corners[0][1], corners[0][2]};
  for (int corner = 0; corner != 7;) {
    int next = -1;
    for (int c = 0; c < 3; c++)
      if (!(corner >> c & 1) && (next < 0 || pixel[c] > pixel[next])) next = c;
    for (int c = 0; c < 3; c++)
      graded[c] += CLAMP(pixel[next], 0, 1) * (corners[corner | 1 << next][c] - corners[corner][c]);
    corner |= 1 << next;
  }
  memcpy(pixel, graded, sizeof graded);
}

static void broadcast(tfcap_device *device) {
  enum { FRAMES = 7 };
  png_image logo = {.version = PNG_IMAGE_VERSION};
  g_assert_true(png_image_begin_read_from_file(&logo, path_of("logo.png")));
  logo.format = PNG_FORMAT_RGBA;
  g_autofree guint8 *drawn = g_malloc((size_t)4 * logo.width * logo.height);
  g_assert_true(png_image_finish_read(&logo, NULL, drawn, 0, NULL));
  tfcap_media media = media_of("v210", 96, 64);
  media.interlaced = true;
  clip in = clip_new(media, GST_VIDEO_FORMAT_v210, FRAMES);
  bring("warm.cube"), bring("logo.png");
  run(device,
      "broadcast 'filesrc location=in ! rawvideoparse format=v210 width=96 height=64 framerate=5/1 "
      "interlaced=true "
      "colorimetry=bt709 ! capssetter caps=video/x-raw,chroma-site=mpeg2' 'filesink location=out'",
      NULL);
  guint8 *out = output(FRAMES * in.layout.size);
  for (int n = 0; n < FRAMES; n++) {
    image *expected = frame_decode(frame_in(&in, in.data, n));
    FOR_PIXELS(expected, x, y) {
      double *pixel = image_at(expected, x, y);
      grade(pixel);
      if (x < 16 || y < 8 || x >= 16 + (int)logo.width || y >= 8 + (int)logo.height) continue;
      const guint8 *over = drawn + 4 * ((size_t)(y - 8) * logo.width + x - 16);
      for (int c = 0; c < 3; c++)
        pixel[c] += (over[c] / 255.0 - pixel[c]) * over[3] / 255 * fmin(n / 5.0, 1);
    }
    assert_picture(frame_in(&in, out, n), expected, 0.55);
  }
}

static void check_emboss(tfcap_device *device, const char *file, const char *refusal) {
  enum { FRAMES = 3 };
  g_autoptr(GString) graph = g_string_new(content_of(path_of("emboss.graph"), NULL));
  g_string_replace(graph, "emboss.cu", file, 0);
  test_file("emboss.graph", graph->str);
  bring(file);
  clip in = clip_new(media_of("RGBA", 100, 37), GST_VIDEO_FORMAT_RGBA, FRAMES);
  run(device,
      "gst-launch-1.0 filesrc location=in ! rawvideoparse format=rgba width=100 height=37 "
      "! tfcap graph-file=emboss.graph kernel::gain=0.3 ! filesink location=out",
      refusal);
  for (int n = 0; n < FRAMES && !refusal; n++) {
    const image *source = frame_decode(frame_in(&in, in.data, n));
    image *expected = image_new(source->width, source->height);
    FOR_PIXELS(expected, x, y) {
      for (int c = 0; c < 4; c++)
        image_at(expected, x, y)[c] = c == 3
                                          ? 1
                                          : 128 / 255.0 + 0.3 * (image_at(source, x + 1, y + 1)[c] -
                                                                 image_at(source, x - 1, y - 1)[c]);
    }
    assert_picture(frame_in(&in, output(FRAMES * in.layout.size), n), expected, 0.51);
  }
}

static bool was_built(const char *name) {
  if (g_file_test(path_of(name), G_FILE_TEST_EXISTS)) return true;
  g_test_skip_printf("%s needs nvcc and cuFFT", name);
  return false;
}

static void emboss(tfcap_device *device) {
  check_emboss(device, "emboss.cu", on_gpu(device) ? NULL : "*emboss.cu:*__shared__ needs a GPU*");
}

static void emboss_from_nvcc(tfcap_device *device) {
  if (!was_built("emboss.ptx")) return;
  check_emboss(device, "emboss.ptx", on_gpu(device) ? NULL : "*emboss.ptx*GPU*");
  check_emboss(device, "emboss.fatbin", on_gpu(device) ? NULL : "*emboss.fatbin*GPU*");
}

#define AUDIO_IN                                         \
  "gst-launch-1.0 filesrc location=in blocksize=4000 ! " \
  "audio/x-raw,format=F32LE,layout=interleaved,channels=1,rate=48000 "
enum { SAMPLES = 3300, IN_A_BUFFER = 1000 };

static const float *save_noise(void) {
  static float samples[SAMPLES];
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < SAMPLES; i++) samples[i] = (float)g_rand_double_range(random, -1, 1);
  save("in", samples, sizeof samples);
  return samples;
}

static void spectrum(tfcap_device *device) {
  if (!was_built("libspectrum.so")) return;
  const float *in = save_noise();
  bring("spectrum.graph"), bring("libspectrum.so");
  run(device, AUDIO_IN "! tfcap graph-file=spectrum.graph ! filesink location=out",
      on_gpu(device) ? NULL : "*capture needs a GPU*");
  if (!on_gpu(device)) return;
  const float *out = output((3 * 501 + 151) * sizeof *out);
  for (int first = 0; first < SAMPLES; first += IN_A_BUFFER) {
    int count = MIN(IN_A_BUFFER, SAMPLES - first);
    for (int bin = 0; bin <= count / 2; bin++, out++) {
      double real = 0, imaginary = 0;
      for (int i = 0; i < count; i++) {
        real += in[first + i] * cos(2 * G_PI * bin * i / count);
        imaginary += in[first + i] * sin(2 * G_PI * bin * i / count);
      }
      g_assert_cmpfloat_with_epsilon(*out, hypot(real, imaginary), 1e-4);
    }
  }
}

static void fir(tfcap_device *device) {
  enum { TAPS = 127, NPY_HEADER = 128 };
  const float *in = save_noise(),
              *taps = (float *)((char *)content_of(path_of("lowpass.npy"), NULL) + NPY_HEADER);
  bring("fir.graph"), bring("fir.cu"), bring("lowpass.npy");
  run(device,
      AUDIO_IN "! tfcap graph-file=fir.graph ! audio/x-raw,rate=48000 ! filesink location=out",
      NULL);
  const float *out = output(SAMPLES * sizeof *out);
  for (int i = 0; i < SAMPLES; i++) {
    double sum = 0;
    for (int k = 0; k < TAPS && k <= i; k++) sum += (double)taps[k] * in[i - k];
    g_assert_cmpfloat_with_epsilon(out[i], sum, 1e-6);
  }
}

static void frames(tfcap_device *device) {
  enum { FRAMES = 6 };
  clip in = clip_new(media_of("RGB", 640, 360), GST_VIDEO_FORMAT_RGB, FRAMES);
  run(device, "frames 'blur(1)' <in >out", NULL);
  guint8 *out = output(FRAMES * in.layout.size);
  for (int n = 0; n < FRAMES; n++)
    assert_picture(frame_in(&in, out, n),
                   reference_blur(frame_decode(frame_in(&in, in.data, n)), 1), 0.55);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("privacy", privacy);
  add_test("inspection", inspection);
  add_test("broadcast", broadcast);
  add_test("emboss", emboss);
  add_test("emboss-from-nvcc", emboss_from_nvcc);
  add_test("spectrum", spectrum);
  add_test("fir", fir);
  add_test("frames", frames);
  return g_test_run();
}
