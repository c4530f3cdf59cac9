#include "filter/batch.h"

const tfcap_media *camera_kind(size_t index) {
  static tfcap_media kinds[MOST_KINDS];
  kinds[0] = media_of("NV12", 48, 28);
  kinds[1] = media_of("BGRA", 48, 28);
  kinds[2] = media_of("I420", 70, 30);
  kinds[2].matrix = TFCAP_MATRIX_BT601, kinds[2].siting = TFCAP_SITING_CENTER;
  kinds[3] = media_of("P010_10LE", 20, 36);
  return &kinds[index];
}

static const tfcap_media *kind_of(const batch_config *config, size_t index) {
  return config->kinds ? &config->kinds[index] : camera_kind(index);
}

static tfcap_filter_config describe(const batch_config *config, tfcap_media *output,
                                    tfcap_item_kind *kinds) {
  *output = config->format ? media_of(config->format, 0, 0) : (tfcap_media){sizeof *output};
  for (size_t i = 0; i < config->num_kinds; i++)
    kinds[i] = (tfcap_item_kind){sizeof *kinds, kind_of(config, i), output};
  return (tfcap_filter_config){sizeof(tfcap_filter_config),
                               .output = output,
                               config->depth,
                               .batch_size = config->size,
                               kinds,
                               config->num_kinds,
                               config->picked_kinds};
}

tfcap_status try_batch_filter(tfcap_device *device, batch_config config, tfcap_filter **out) {
  tfcap_item_kind kinds[MOST_KINDS];
  tfcap_media output;
  return try_filter(device, config.text, describe(&config, &output, kinds), out);
}

static tfcap_media output_of(const batch_config *config, size_t kind) {
  g_autoptr(tfcap_program) program = NULL;
  tfcap_item_kind kinds[MOST_KINDS];
  tfcap_media wanted, made = {sizeof made};
  const tfcap_filter_config whole = describe(config, &wanted, kinds);
  assert_ok(tfcap_program_parse(config->text, &program));
  assert_ok(tfcap_program_describe(program, &whole, NULL, kind, &made));
  return made;
}

batch_frame *batch_frame_new(batch_config config, const char *kinds, guint seed) {
  batch_frame *self = g_new0(batch_frame, 1);
  const tfcap_media first = output_of(&config, 0);
  g_test_queue_free(self);
  self->frame = (tfcap_frame){sizeof self->frame, .items = self->list, strlen(kinds)};
  if (!first.batch) self->out[0] = frame_new(first, 0, seed);
  if (!first.batch) memcpy(self->frame.out, self->out[0]->planes, sizeof self->frame.out);
  for (guint i = 0; kinds[i]; i++) {
    if (kinds[i] == '-') continue;
    const size_t kind = (size_t)(kinds[i] - '0');
    tfcap_frame *item = &self->items[i];
    self->in[i] = frame_new(*kind_of(&config, kind), 0, seed * TFCAP_MAX_INPUTS + i);
    *item = (tfcap_frame){sizeof *item, .kind = kind};
    memcpy(item->in, self->in[i]->planes, sizeof item->in);
    self->list[i] = item;
    if (!first.batch) continue;
    self->out[i] = frame_new(output_of(&config, kind), 0, seed);
    memcpy(item->out, self->out[i]->planes, sizeof item->out);
  }
  return self;
}

const frame *run_alone(tfcap_device *device, const char *text, const frame *in, tfcap_media like) {
  like.width = like.height = 0;
  return run_graph(device, text, in, like, DEFAULTS);
}

void assert_same_at(const frame *actual, int left, int top, const frame *expected) {
  const GstVideoFormatInfo *layout = expected->layout;
  for (int c = 0; c < (int)layout->n_components; c++) {
    const image *codes = frame_component(expected, c);
    FOR_PIXELS(codes, x, y) {
      const int own =
          frame_code(actual, c, x + (left >> layout->w_sub[c]), y + (top >> layout->h_sub[c]));
      if (ABS(own - *image_at(codes, x, y)) > 1)
        g_error("component %d at (%d, %d) of the cell at (%d, %d) is %d, and not %g", c, x, y, left,
                top, own, *image_at(codes, x, y));
    }
  }
}

void assert_tensor_item(const frame *tensor, size_t item, const image *expected, int channels,
                        double tolerance) {
  const float *slice =
      (const float *)tensor->data + item * (size_t)(channels * expected->width * expected->height);
  FOR_PIXELS(expected, x, y) {
    for (int c = 0; c < channels; c++)
      g_assert_cmpfloat_with_epsilon(slice[(y * expected->width + x) * channels + c],
                                     image_at(expected, x, y)[c], tolerance);
  }
}
