#include "sheet.h"

#include <gst/video/video.h>
#include <pango/pangocairo.h>

enum { WIDTH = 480, HEIGHT = 270, GAP = 16, TITLE_HEIGHT = 30, CAPTION_HEIGHT = 42 };
enum { COLUMN = WIDTH + GAP, ROW = HEIGHT + TITLE_HEIGHT + CAPTION_HEIGHT + GAP };

struct Sheet {
  cairo_t *cairo;
  int columns, panels;
};

Sheet *sheet_new(int columns, int rows) {
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, GAP + columns * COLUMN, GAP + rows * ROW);
  Sheet *self = g_new(Sheet, 1);
  *self = (Sheet){cairo_create(surface), columns, 0};
  cairo_surface_destroy(surface);
  cairo_set_source_rgb(self->cairo, 0.08, 0.09, 0.11);
  cairo_paint(self->cairo);
  return self;
}

void sheet_free(Sheet *self) {
  cairo_destroy(self->cairo);
  g_free(self);
}

/* Text that needs more than two lines ends in an ellipsis. */
static void draw_text(cairo_t *cairo, const char *text, const char *font_name, int x, int y) {
  g_autoptr(PangoLayout) layout = pango_cairo_create_layout(cairo);
  g_autoptr(PangoFontDescription) font = pango_font_description_from_string(font_name);
  pango_layout_set_font_description(layout, font);
  pango_layout_set_width(layout, WIDTH * PANGO_SCALE);
  pango_layout_set_height(layout, CAPTION_HEIGHT * PANGO_SCALE);
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_text(layout, text, -1);
  cairo_move_to(cairo, x, y);
  pango_cairo_show_layout(cairo, layout);
}

/* Moves the origin to the next panel, and writes its words. */
static void begin_panel(Sheet *self, const char *title, const char *caption) {
  const int column = self->panels % self->columns, row = self->panels / self->columns;
  self->panels++;
  cairo_identity_matrix(self->cairo);
  cairo_translate(self->cairo, GAP + column * COLUMN, GAP + row * ROW);
  cairo_set_source_rgb(self->cairo, 1, 1, 1);
  draw_text(self->cairo, title, "Sans Bold 17px", 0, HEIGHT + 7);
  cairo_set_source_rgb(self->cairo, 0.66, 0.75, 0.85);
  draw_text(self->cairo, caption, "Monospace 14px", 0, HEIGHT + TITLE_HEIGHT + 2);
}

/* Stretches the image over the rectangle, and frees it. */
static void draw_image(cairo_t *cairo, cairo_surface_t *image, cairo_rectangle_t area) {
  cairo_surface_mark_dirty(image);
  cairo_save(cairo);
  cairo_rectangle(cairo, area.x, area.y, area.width, area.height);
  cairo_translate(cairo, area.x, area.y);
  cairo_scale(cairo, area.width / cairo_image_surface_get_width(image),
              area.height / cairo_image_surface_get_height(image));
  cairo_set_source_surface(cairo, image, 0, 0);
  cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
  cairo_fill(cairo);
  cairo_restore(cairo);
  cairo_surface_destroy(image);
}

static guint32 *row_of(cairo_surface_t *image, int y) {
  return (void *)(cairo_image_surface_get_data(image) +
                  (gsize)y * (gsize)cairo_image_surface_get_stride(image));
}

void sheet_add_picture(Sheet *self, const char *title, const char *caption, GstSample *picture) {
  GstVideoInfo info;
  GstVideoFrame frame;
  if (!gst_video_info_from_caps(&info, gst_sample_get_caps(picture)) ||
      !gst_video_frame_map(&frame, &info, gst_sample_get_buffer(picture), GST_MAP_READ))
    g_error("the picture for '%s' cannot be read", title);
  cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, info.width, info.height);
  for (int y = 0; y < info.height; y++) {
    const guint8 *from = (guint8 *)frame.data[0] + (gssize)y * frame.info.stride[0];
    guint32 *to = row_of(image, y);
    /* Cairo's colours are multiplied by their alpha. */
    for (int x = 0; x < info.width; x++, from += 4) {
      const guint32 alpha = from[3];
      to[x] = alpha << 24 | from[0] * alpha / 255 << 16 | from[1] * alpha / 255 << 8 |
              from[2] * alpha / 255;
    }
  }
  gst_video_frame_unmap(&frame);

  const double shape = (double)info.width * info.par_n / info.par_d / info.height;
  const double width = MIN(WIDTH, HEIGHT * shape), height = width / shape;
  begin_panel(self, title, caption);
  draw_image(self->cairo, image,
             (cairo_rectangle_t){(WIDTH - width) / 2, (HEIGHT - height) / 2, width, height});
}

void sheet_add_tensor(Sheet *self, const char *title, const char *caption, GstSample *tensor,
                      int side) {
  enum { SHOWN = 210, ACROSS = (WIDTH - SHOWN) / 2, DOWN = (HEIGHT - SHOWN) / 2 };
  static const guint32 tints[3][3] = {{255, 110, 110}, {110, 255, 130}, {120, 160, 255}};
  GstBuffer *buffer = gst_sample_get_buffer(tensor);
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, GST_MAP_READ) || map.size < 3 * (gsize)side * (gsize)side)
    g_error("the tensor for '%s' cannot be read", title);
  begin_panel(self, title, caption);
  const guint8 *from = map.data;
  for (int plane = 0; plane < 3; plane++) {
    const guint32 *tint = tints[plane];
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, side, side);
    for (int y = 0; y < side; y++)
      for (int x = 0; x < side; x++, from++)
        row_of(image, y)[x] =
            *from * tint[0] / 255 << 16 | *from * tint[1] / 255 << 8 | *from * tint[2] / 255;
    draw_image(self->cairo, image, (cairo_rectangle_t){plane * ACROSS, plane * DOWN, SHOWN, SHOWN});
  }
  gst_buffer_unmap(buffer, &map);
}

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned length) {
  g_byte_array_append(bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

/* Cairo could write the file itself, but would not say why that failed. */
gboolean sheet_save(const Sheet *self, const char *path, GError **error) {
  g_autoptr(GByteArray) png = g_byte_array_new();
  const cairo_status_t status =
      cairo_surface_write_to_png_stream(cairo_get_target(self->cairo), append_bytes, png);
  if (status != CAIRO_STATUS_SUCCESS) g_error("%s", cairo_status_to_string(status));
  return g_file_set_contents_full(path, (char *)png->data, png->len, G_FILE_SET_CONTENTS_NONE, 0666,
                                  error);
}
