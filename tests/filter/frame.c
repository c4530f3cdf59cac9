#include "filter/frame.h"

#include <math.h>

static bool is_bayer(const char *name) { return strspn(name, "rgb") == 4; }

bool has_reference(const char *format) {
  return is_bayer(format) || gst_video_format_from_string(format);
}

static bool lie_alike(const GstVideoFormatInfo *a, const GstVideoFormatInfo *b) {
  const guint ignored = a->n_planes > 1 ? GST_VIDEO_FORMAT_FLAG_LE : 0;
  bool alike = (a->flags | ignored) == (b->flags | ignored) && a->n_components == b->n_components &&
               a->bits == b->bits;
  for (guint c = 0; c < a->n_components; c++)
    alike = alike && a->plane[c] == b->plane[c] && a->poffset[c] == b->poffset[c] &&
            a->pixel_stride[c] == b->pixel_stride[c] && a->w_sub[c] == b->w_sub[c] &&
            a->h_sub[c] == b->h_sub[c];
  return alike;
}

GPtrArray *distinct_formats(void) {
  GPtrArray *names = g_ptr_array_new();
  for (size_t i = 0; tfcap_format_name(i); i++) {
    const GstVideoFormat own = gst_video_format_from_string(tfcap_format_name(i));
    bool is_new = own != GST_VIDEO_FORMAT_UNKNOWN;
    for (guint k = 0; is_new && k < names->len; k++)
      is_new = !lie_alike(gst_video_format_get_info(own),
                          gst_video_format_get_info(gst_video_format_from_string(names->pdata[k])));
    if (is_new) g_ptr_array_add(names, (void *)tfcap_format_name(i));
  }
  return names;
}

static const GstVideoFormatInfo *layout_of(const char *name, int *bits) {
  GstVideoFormat format = gst_video_format_from_string(name);
  bool bayer = is_bayer(name);
  g_assert_true(has_reference(name));
  if (bayer) format = name[4] ? GST_VIDEO_FORMAT_GRAY16_LE : GST_VIDEO_FORMAT_GRAY8;
  const GstVideoFormatInfo *layout = gst_video_format_get_info(format);
  *bits = bayer && name[4] ? (int)g_ascii_strtoll(name + 4, NULL, 10) : (int)layout->depth[0];
  return layout;
}

static bool is_yuv(const frame *self) { return GST_VIDEO_FORMAT_INFO_IS_YUV(self->layout); }

tfcap_media media_of(const char *format, int width, int height) {
  int bits = 0;
  bool yuv = GST_VIDEO_FORMAT_INFO_IS_YUV(layout_of(format, &bits));
  return (tfcap_media){sizeof(tfcap_media),
                       format,
                       width,
                       height,
                       TFCAP_MATRIX_BT709,
                       yuv ? TFCAP_RANGE_LIMITED : TFCAP_RANGE_FULL,
                       TFCAP_SITING_LEFT};
}

frame frame_wrap(tfcap_media media, const GstVideoInfo *info, void *data) {
  frame self = {media, .data = data, .bytes = info->size};
  self.layout = layout_of(media.format, &self.bits);
  for (guint i = 0; i < self.layout->n_planes; i++)
    self.planes[i] = (tfcap_plane){self.data + info->offset[i], (size_t)info->stride[i],
                                   info->size - info->offset[i]};
  return self;
}

static GstVideoInfo padded_layout(const tfcap_media *media, int padding) {
  GstVideoInfo info;
  int bits = 0;
  gst_video_info_set_interlaced_format(&info, layout_of(media->format, &bits)->format,
                                       media->interlaced ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED
                                                         : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
                                       (guint)media->width, (guint)media->height);
  GstVideoInfo tight = info;
  info.size = 0;
  for (guint i = 0; i < info.finfo->n_planes; i++) {
    gsize end = i + 1 < info.finfo->n_planes ? tight.offset[i + 1] : tight.size;
    gsize rows = (end - tight.offset[i]) / (gsize)tight.stride[i];
    /* Each field has chroma rows of its own. GStreamer leaves room for them only in some formats. */
    if (media->interlaced && rows < (gsize)media->height) rows = GST_ROUND_UP_2(rows);
    info.offset[i] = info.size;
    info.stride[i] += padding;
    info.size += rows * (gsize)info.stride[i];
  }
  return info;
}

frame *frame_new(tfcap_media media, int padding, guint seed) {
  GstVideoInfo info = {.size = media.rank ? tfcap_media_bytes(&media) : 0};
  if (!media.rank) info = padded_layout(&media, padding);
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  guint8 *data = g_malloc(info.size);
  frame *self = g_new(frame, 1);
  g_test_queue_free(data);
  g_test_queue_free(self);
  for (size_t i = 0; i < info.size; i++) data[i] = (guint8)g_rand_int(random);
  *self = media.rank ? (frame){media, .data = data, info.size, {{data, 0, info.size}}}
                     : frame_wrap(media, &info, data);
  return self;
}

static guint32 little_endian(const guint8 *bytes, int count) {
  return count ? *bytes | little_endian(bytes + 1, count - 1) << 8 : 0;
}

static int v210_code(const guint8 *row, int component, int x) {
  static const int luma[6][2] = {{0, 10}, {1, 0}, {1, 20}, {2, 10}, {3, 0}, {3, 20}};
  static const int chroma[2][3][2] = {{{0, 0}, {1, 10}, {2, 20}}, {{0, 20}, {2, 0}, {3, 10}}};
  const int *place = component ? chroma[component == 2][(guint)x % 3] : luma[(guint)x % 6];
  ptrdiff_t word = (component ? x / 3 : x / 6) * 4 + place[0];
  return (int)(little_endian(row + 4 * word, 4) >> place[1] & 1023);
}

/* Where a pixel is one word: the lowest bit of a component. -1 for the other formats. */
static int first_bit(const GstVideoFormatInfo *layout, int component) {
  static const struct {
    const char *prefix;
    int bits[4];
  } words[] = {{"Y410", {10, 0, 20, 30}}, {"RGB10", {0, 10, 20, 30}}, {"BGR10", {20, 10, 0, 30}},
               {"r210", {20, 10, 0}},     {"RGB16", {11, 5, 0}},      {"BGR16", {0, 5, 11}},
               {"RGB15", {10, 5, 0}},     {"BGR15", {0, 5, 10}}};
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
    if (g_str_has_prefix(layout->name, words[i].prefix)) return words[i].bits[component];
  return -1;
}

int frame_bits(const frame *self, int component) {
  return component ? (int)self->layout->depth[component] : self->bits;
}

/* In bytes. GStreamer's table needs three corrections: it swaps VYUY's chroma, has no offsets for the
 * formats like Y210 and Y412, and counts samples for P010's Cr. */
static guint offset_of(const GstVideoFormatInfo *layout, int component) {
  if (layout->format == GST_VIDEO_FORMAT_VYUY) return (guint[]){1, 2, 0}[(guint)component % 3];
  if (g_str_has_prefix(layout->name, "Y21")) return (guint[]){0, 2, 6}[(guint)component % 3];
  if (g_str_has_prefix(layout->name, "Y41") && layout->n_planes == 1)
    return (guint[]){2, 0, 4, 6}[(guint)component % 4];
  return layout->depth[0] > 8 ? GST_ROUND_UP_2(layout->poffset[component])
                              : layout->poffset[component];
}

int frame_code(const frame *self, int component, int x, int y) {
  const GstVideoFormatInfo *layout = self->layout;
  const tfcap_plane *plane = &self->planes[layout->plane[component]];
  const guint8 *row = (guint8 *)plane->data + (size_t)y * plane->stride;
  if (layout->format == GST_VIDEO_FORMAT_v210) return v210_code(row, component, x);
  if (first_bit(layout, component) >= 0) {
    const int bytes = layout->pixel_stride[0];
    guint32 pixel = little_endian(row + (ptrdiff_t)x * bytes, bytes);
    if (layout->format == GST_VIDEO_FORMAT_r210) pixel = GUINT32_SWAP_LE_BE(pixel);
    return (int)(pixel >> first_bit(layout, component)) & ((1 << frame_bits(self, component)) - 1);
  }
  const guint8 *at =
      row + offset_of(layout, component) + (ptrdiff_t)x * layout->pixel_stride[component];
  if (self->bits == 8) return *at;
  const int word = g_str_has_suffix(layout->name, "BE") ? at[0] << 8 | at[1] : at[1] << 8 | at[0];
  const guint shift = layout->format == GST_VIDEO_FORMAT_Y210 ? 6 : layout->shift[component];
  return word >> shift & ((1 << self->bits) - 1);
}

/* Where a component's samples lie along one axis, in pixels of the frame or of one field. */
typedef struct {
  int count, sub;
  double first;
} grid;

static grid grid_of(const frame *self, int component, bool vertical, int field) {
  tfcap_siting siting = self->media.siting;
  bool cosited = siting == TFCAP_SITING_TOP_LEFT ||
                 siting == (vertical ? TFCAP_SITING_TOP : TFCAP_SITING_LEFT);
  int sub = 1 << (vertical ? self->layout->h_sub : self->layout->w_sub)[component];
  int size = vertical ? self->media.height : self->media.width;
  double first = cosited ? 0 : (sub - 1) / 2.0;
  if (vertical && field >= 0) {
    size = (size + 1 - field) / 2;
    first = (field * sub + first - field) / 2;
  }
  return (grid){(size + sub - 1) / sub, sub, first};
}

static image *regrid_rows(const image *in, grid from, grid to) {
  image *out = image_new(to.count, in->height);
  FOR_PIXELS(out, x, y) {
    double at = (x * to.sub + to.first - from.first) / from.sub;
    double width = (double)to.sub / from.sub;
    for (int i = (int)at - 3; i <= at + 3; i++) {
      double overlap = fmin(at + width / 2, i + 0.5) - fmax(at - width / 2, i - 0.5);
      *image_at(out, x, y) +=
          *image_at(in, i, y) * fmax(0, to.sub > from.sub ? overlap / width : 1 - fabs(at - i));
    }
  }
  return image_transposed(out);
}

static image *regrid_field(const image *in, const frame *from, int from_component, const frame *to,
                           int to_component, int field) {
  grid rows = grid_of(from, from_component, true, field);
  image *part = field < 0 ? (image *)in : image_field(in, field);
  part->height = MIN(part->height, rows.count);
  part = regrid_rows(part, grid_of(from, from_component, false, field),
                     grid_of(to, to_component, false, field));
  return regrid_rows(part, rows, grid_of(to, to_component, true, field));
}

static image *regrid(const image *in, const frame *from, int from_component, const frame *to,
                     int to_component) {
  if (!from->media.interlaced) return regrid_field(in, from, from_component, to, to_component, -1);
  return image_weave(regrid_field(in, from, from_component, to, to_component, 0),
                     regrid_field(in, from, from_component, to, to_component, 1));
}

image *frame_component(const frame *self, int component) {
  int rows = self->media.interlaced
                 ? grid_of(self, component, true, 0).count + grid_of(self, component, true, 1).count
                 : grid_of(self, component, true, -1).count;
  image *codes = image_new(grid_of(self, component, false, -1).count, rows);
  FOR_PIXELS(codes, x, y) { *image_at(codes, x, y) = frame_code(self, component, x, y); }
  return codes;
}

/* The code value for `value`: 0 to 1, or -0.5 to 0.5 for chroma. */
static double to_code(const frame *self, int component, double value) {
  double most = pow(2, frame_bits(self, component)) - 1, unit = (most + 1) / 256;
  bool full = self->media.range == TFCAP_RANGE_FULL || component == 3;
  if (is_yuv(self) && (component == 1 || component == 2))
    return full ? value * most + 128 * unit : (224 * value + 128) * unit;
  return full ? value * most : (219 * value + 16) * unit;
}

static double from_code(const frame *self, int component, double code) {
  return (code - to_code(self, component, 0)) /
         (to_code(self, component, 1) - to_code(self, component, 0));
}

static void luma_weights(const frame *self, double *red, double *blue) {
  static const GstVideoColorMatrix matrices[] = {
      [TFCAP_MATRIX_BT601] = GST_VIDEO_COLOR_MATRIX_BT601,
      [TFCAP_MATRIX_BT709] = GST_VIDEO_COLOR_MATRIX_BT709,
      [TFCAP_MATRIX_BT2020] = GST_VIDEO_COLOR_MATRIX_BT2020,
      [TFCAP_MATRIX_FCC] = GST_VIDEO_COLOR_MATRIX_FCC,
      [TFCAP_MATRIX_SMPTE240M] = GST_VIDEO_COLOR_MATRIX_SMPTE240M};
  g_assert_true(gst_video_color_matrix_get_Kr_Kb(matrices[self->media.matrix], red, blue));
}

image *frame_decode(const frame *self) {
  image *picture = image_new(self->media.width, self->media.height);
  double red = 0, blue = 0;
  luma_weights(self, &red, &blue);
  for (int c = 0; c < (int)self->layout->n_components; c++) {
    const image *codes = regrid(frame_component(self, c), self, c, self, 0);
    FOR_PIXELS(picture, x, y) {
      image_at(picture, x, y)[c] = from_code(self, c, *image_at(codes, x, y));
    }
  }
  FOR_PIXELS(picture, x, y) {
    double *p = image_at(picture, x, y);
    if (self->layout->n_components < 4) p[3] = 1;
    if (GST_VIDEO_FORMAT_INFO_IS_RGB(self->layout)) continue;
    double r = p[0] + 2 * (1 - red) * p[2], b = p[0] + 2 * (1 - blue) * p[1];
    p[1] = (p[0] - red * r - blue * b) / (1 - red - blue);
    p[0] = r;
    p[2] = b;
  }
  return picture;
}

image *frame_encode(const frame *self, const image *picture, int component) {
  image *codes = image_new(picture->width, picture->height);
  double red = 0, blue = 0;
  luma_weights(self, &red, &blue);
  FOR_PIXELS(picture, x, y) {
    const double *p = image_at(picture, x, y);
    double luma = red * p[0] + (1 - red - blue) * p[1] + blue * p[2];
    const double yuv[] = {luma, (p[2] - luma) / (2 * (1 - blue)), (p[0] - luma) / (2 * (1 - red)),
                          p[3]};
    *image_at(codes, x, y) =
        to_code(self, component, (GST_VIDEO_FORMAT_INFO_IS_RGB(self->layout) ? p : yuv)[component]);
  }
  return regrid(codes, self, 0, self, component);
}

image *frame_regrid(const frame *from, const image *codes, const frame *to, int component) {
  frame resized = *from;
  resized.media.width = to->media.width;
  resized.media.height = to->media.height;
  image *moved = regrid(codes, &resized, component, to, component);
  FOR_PIXELS(moved, x, y) {
    *image_at(moved, x, y) =
        to_code(to, component, from_code(from, component, *image_at(moved, x, y)));
  }
  return moved;
}

void assert_component(const frame *actual, int component, const image *expected, double tolerance) {
  const image *codes = frame_component(actual, component);
  g_assert_cmpint(codes->width, ==, expected->width);
  g_assert_cmpint(codes->height, ==, expected->height);
  FOR_PIXELS(codes, x, y) {
    double exact =
        fmin(fmax(*image_at(expected, x, y), 0), pow(2, frame_bits(actual, component)) - 1);
    if (!(fabs(*image_at(codes, x, y) - exact) <= tolerance))
      g_error("%s %dx%d, component %d at (%d, %d): %g instead of %g", actual->media.format,
              actual->media.width, actual->media.height, component, x, y, *image_at(codes, x, y),
              exact);
  }
}

void assert_picture(const frame *actual, const image *expected, double tolerance) {
  g_assert_cmpint(actual->media.width, ==, expected->width);
  g_assert_cmpint(actual->media.height, ==, expected->height);
  for (int c = 0; c < (int)actual->layout->n_components; c++)
    assert_component(actual, c, frame_encode(actual, expected, c), tolerance);
}

tfcap_frame frame_pair(const frame *in, const frame *out) {
  tfcap_frame pair = {sizeof pair};
  memcpy(pair.in, in->planes, sizeof pair.in);
  memcpy(pair.out, out->planes, sizeof pair.out);
  return pair;
}

tfcap_status try_filter(tfcap_device *device, const char *text, tfcap_filter_config config,
                        tfcap_filter **out) {
  g_autoptr(tfcap_program) program = NULL;
  tfcap_status status = tfcap_program_parse(text, &program);
  config.size = sizeof config;
  return status == TFCAP_OK ? tfcap_filter_new(device, program, &config, out) : status;
}

void move_plane(tfcap_device *device, tfcap_plane *plane, tfcap_memory kind) {
  void *moved = kind == TFCAP_MEMORY_PAGEABLE ? g_malloc(plane->bytes)
                                              : test_alloc(device, kind, plane->bytes);
  if (kind == TFCAP_MEMORY_PAGEABLE) g_test_queue_free(moved);
  copy_now(device, moved, plane->data, plane->bytes);
  *plane = (tfcap_plane){moved, plane->stride, plane->bytes, kind};
}

tfcap_filter *filter_between(tfcap_device *device, const char *text, tfcap_media from,
                             tfcap_media to, bool tuned) {
  tfcap_filter *filter = NULL;
  g_setenv("TFCAP_TUNED_KERNELS", tuned ? "1" : "0", TRUE);
  assert_ok(try_filter(device, text, (tfcap_filter_config){.input = &from, &to, 1}, &filter));
  g_unsetenv("TFCAP_TUNED_KERNELS");
  return filter;
}

void run_frame(tfcap_filter *filter, const tfcap_frame *pair) {
  assert_ok(tfcap_filter_submit(filter, pair));
  assert_ok(tfcap_filter_receive(filter, true, NULL));
}

frame *run_graph(tfcap_device *device, const char *text, const frame *in, tfcap_media out,
                 tfcap_filter_config config) {
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) filter = NULL;
  g_test_message("%s %dx%d to %s: %s", in->media.format, in->media.width, in->media.height,
                 out.format ? out.format : "the same", text ? text : "");
  out.size = sizeof out;
  assert_ok(tfcap_program_parse(text, &program));
  assert_ok(tfcap_program_output(program, &in->media, &out));
  config.input = &in->media;
  config.output = &out;
  assert_ok(try_filter(device, text, config, &filter));
  frame *result = frame_new(out, (in->media.width + in->media.height) % 4, 99);
  tfcap_frame pair = frame_pair(in, result);
  run_frame(filter, &pair);
  return result;
}

tfcap_filter_stats stats_of(tfcap_filter *filter) {
  tfcap_filter_stats stats = {sizeof stats};
  assert_ok(tfcap_filter_get_stats(filter, &stats));
  return stats;
}
