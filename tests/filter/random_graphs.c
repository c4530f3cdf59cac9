/* On seeded random graphs, formats, sizes and strides: tuned kernels give what the plain ones do, and
 * the items of a batch what filters of their own do. */
#include "device/device.h"
#include "filter/batch.h"

typedef struct {
  GRand *random;
  GString *text;     /* Statements that end with the picture `v<count>`. */
  int count;         /* Of those. */
  int width, height; /* Of that picture. */
  bool interlaced;
} graph;

static int between(graph *self, int least, int most) {
  return g_rand_int_range(self->random, least, most + 1);
}

#define ONE_OF(self, list) ((list)[between(self, 0, (int)G_N_ELEMENTS(list) - 1)])

/* All of these stages are continuous. At a jump, a different rounding could give a different
 * picture. */
static void add_stage_in_place(graph *self) {
  static const char *const stages[] = {
      "blur(0.7)",
      "blur(2)",
      "blur(9)",
      "blur(20)",
      "sharpen(0.6)",
      "sobel(0.2)",
      "median",
      "median(2)",
      "erode(1)",
      "dilate(5)",
      "invert",
      "gray",
      "gamma(0.8)",
      "balance(0.1, 0.9, 1.1, 30)",
      "flip",
      "flip(both)",
      "pixel{ c.g = c.g * 0.5f + (x % 7 + y % 5) * 0.04f; }",
      "convolve([[0.1, 0, 0.2, 0, 0.1], [0, 0.3, 0, 0, 0], [0, 0, 0, 0.3, 0]])",
      "warp([1.05, 0.1, -2, -0.1, 0.95, 3, 0, 0, 1])"};
  g_string_append(self->text, ONE_OF(self, stages));
}

static void add_resize(graph *self) {
  static const char *const methods[] = {"nearest", "bilinear", "bicubic", "lanczos"};
  static const char *const fits[] = {"stretch", "stretch", "letterbox", "cover"};
  const int way = between(self, 0, 4);
  if (way == 0) {
    const int width = between(self, 1, self->width), height = between(self, 1, self->height);
    const int x = between(self, 0, self->width - width),
              y = between(self, 0, self->height - height);
    g_string_append_printf(self->text, "crop(%d, %d, %d, %d)", x, y, width, height);
    self->width = width, self->height = height;
  } else if (way == 1) {
    const int left = between(self, 0, 9), top = between(self, 1, 9);
    g_string_append_printf(self->text, "pad(%d, %d, 1, 4, 0x406080)", left, top);
    self->width += left + 1, self->height += top + 4;
  } else {
    const int most = between(self, 0, 2) ? 300 : 20;
    const char *method = ONE_OF(self, methods), *fit = ONE_OF(self, fits);
    self->width = between(self, 1, most), self->height = between(self, 1, most / 2);
    g_string_append_printf(self->text, "scale(%d, %d, %s, %s, %s)", self->width, self->height,
                           method, between(self, 0, 2) ? "true" : "false", fit);
  }
}

/* The picture meets a changed copy of itself. */
static void add_branch(graph *self, const char *name) {
  static const char *const joins[][2] = {
      {"mix", ", 0.3"},
      {"diff", ""},
      {"overlay", ", 37, 12, 0.7"},
      {"mask", ", V | pixel{ c = Color{} + (x > 50 && y % 40 < 9) * 0.8f; }"}};
  const char *const *join = ONE_OF(self, joins);
  g_string_append_printf(self->text, "%s(V, V | ", join[0]);
  add_stage_in_place(self);
  g_string_append_printf(self->text, "%s)", join[1]);
  g_string_replace(self->text, "V", name, 0);
}

static void add_statement(graph *self) {
  g_autofree char *last = g_strdup_printf("v%d", self->count);
  const int way = between(self, 0, 3);
  g_string_append_printf(self->text, "; v%d = ", ++self->count);
  if (way == 0) return add_branch(self, last);
  g_string_append_printf(self->text, "%s | ", last);
  (way == 1 ? add_resize : add_stage_in_place)(self);
}

static tfcap_media random_media(graph *self, const char *format) {
  tfcap_media media = media_of(format, self->width, self->height);
  media.siting = (tfcap_siting)between(self, TFCAP_SITING_CENTER, TFCAP_SITING_TOP_LEFT);
  media.interlaced = self->interlaced;
  return media;
}

static const char *const formats[] = {"NV12", "NV12", "NV12", "I420", "P010_10LE", "YUY2",
                                      "v210", "Y444", "RGBA", "BGRx", "RGB",       "GRAY8"};

static void check_graph(tfcap_device *device, guint seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  g_autoptr(GString) text = g_string_new("v0 = in");
  graph made = {random, text, .interlaced = seed % 4 == 3};
  made.width = between(&made, 1, 400), made.height = between(&made, 1, 150);
  const tfcap_media from = random_media(&made, ONE_OF(&made, formats));
  for (int left = between(&made, 1, 4); left > 0; left--) add_statement(&made);
  g_string_append_printf(text, "; v%d", made.count);
  tfcap_media to = random_media(&made, between(&made, 0, 1) ? from.format : ONE_OF(&made, formats));
  if (between(&made, 0, 3)) to.siting = from.siting;
  g_test_message("seed %u, %s %dx%d to %s: %s", seed, from.format, from.width, from.height,
                 to.format, text->str);

  /* The blocks follow the shared memory, so half of the graphs get that of a large GPU. */
  if (!on_gpu(device)) device->shared_bytes = seed % 2 ? 228 << 10 : 0;
  const frame *in = frame_new(from, between(&made, 0, 16), seed), *outs[2];
  for (int tuned = 0; tuned < 2; tuned++) {
    outs[tuned] = frame_new(to, between(&made, 0, 16), seed);
    g_autoptr(tfcap_filter) filter = filter_between(device, text->str, from, to, tuned);
    const tfcap_frame pair = frame_pair(in, outs[tuned]);
    run_frame(filter, &pair);
  }
  for (int c = 0; c < (int)outs[0]->layout->n_components; c++)
    assert_component(outs[1], c, frame_component(outs[0], c), 1);
}

static void tuned_is_plain(tfcap_device *device) {
  for (int seed = 0; seed < rounds(device, 16, 60); seed++) check_graph(device, (guint)seed);
}

static void check_batch(tfcap_device *device, guint seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  g_autoptr(GString) text = g_string_new("v0 = in");
  graph made = {random, text, .interlaced = seed % 4 == 3};
  made.width = between(&made, 1, 200), made.height = between(&made, 1, 80);
  tfcap_media kinds[] = {random_media(&made, ONE_OF(&made, formats)),
                         random_media(&made, ONE_OF(&made, formats))};
  kinds[1].width += between(&made, 0, 50);
  for (int left = between(&made, 1, 3); left > 0; left--) add_statement(&made);
  g_string_append_printf(text, "; v%d", made.count);
  const batch_config config = {text->str, ONE_OF(&made, formats), 4, 2, .kinds = kinds};
  g_test_message("seed %u, %s and %s to %s: %s", seed, kinds[0].format, kinds[1].format,
                 config.format, text->str);

  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(try_batch_filter(device, config, &filter));
  const batch_frame *launch = batch_frame_new(config, "1-01", seed);
  run_frame(filter, &launch->frame);
  for (size_t i = 0; i < config.size; i++)
    if (launch->in[i])
      assert_same_at(launch->out[i], 0, 0,
                     run_alone(device, text->str, launch->in[i], launch->out[i]->media));
}

static void items_are_as_alone(tfcap_device *device) {
  for (int seed = 0; seed < rounds(device, 6, 24); seed++) check_batch(device, (guint)seed);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_long_test("tuned-is-plain", tuned_is_plain);
  add_long_test("items-are-as-alone", items_are_as_alone);
  return g_test_run();
}
