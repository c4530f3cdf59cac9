#include "files/lettering.h"

#include "log.h"
#include "media/box_layout.h"

#include <pango/pangoft2.h>

/* The widest that a name may be, in multiples of the font size. A longer one ends in an
 * ellipsis. */
enum { MOST_SIZES_A_NAME = 24 };

typedef struct {
  PangoLayout *layout;
  int baseline;
  TextLayout header;
  GArray *strips;
  GByteArray *pixels;
  bool has_font; /* Without one, Pango would draw empty squares, and leak each of them. */
} lettering;

/* Renders one strip. The text is never read as markup, and glyphs from fallback fonts share the
 * baseline. */
static void add_strip(lettering *self, const char *text) {
  StripLayout strip = {(int)self->pixels->len};
  pango_layout_set_text(self->layout, text, -1);
  pango_layout_get_pixel_size(self->layout, &strip.width, NULL);
  const size_t bytes = (size_t)strip.width * (size_t)self->header.height;
  g_autofree guint8 *coverage = g_malloc0(bytes + 1);
  FT_Bitmap bitmap = {(unsigned)self->header.height,
                      (unsigned)strip.width,
                      strip.width,
                      coverage,
                      .num_grays = 256,
                      .pixel_mode = FT_PIXEL_MODE_GRAY};
  if (self->has_font)
    pango_ft2_render_layout_line(&bitmap, pango_layout_get_line_readonly(self->layout, 0), 0,
                                 self->baseline);
  g_byte_array_append(self->pixels, coverage, (guint)bytes);
  g_array_append_val(self->strips, strip);
}

static void add_numbers(lettering *self, int last, const char *unit) {
  for (int i = 0; i <= last; i++) {
    g_autofree char *text = g_strdup_printf("%d%s", i, unit);
    add_strip(self, text);
  }
}

static PangoLayout *new_layout(const char *font, int size) {
  g_autoptr(PangoFontMap) fonts = pango_ft2_font_map_new();
  PangoContext *context = pango_font_map_create_context(fonts);
  g_autoptr(PangoFontDescription) face =
      pango_font_description_from_string(font ? font : "Sans Bold");
  PangoLayout *layout = pango_layout_new(context);
  g_object_unref(context);
  pango_font_description_set_absolute_size(face, size * PANGO_SCALE);
  pango_layout_set_font_description(layout, face);
  pango_layout_set_single_paragraph_mode(layout, TRUE);
  pango_layout_set_width(layout, MOST_SIZES_A_NAME * size * PANGO_SCALE);
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
  return layout;
}

static GBytes *join(const lettering *self) {
  const guint list_bytes = self->strips->len * (guint)sizeof(StripLayout);
  GByteArray *table = g_byte_array_new();
  for (guint i = 0; i < self->strips->len; i++)
    g_array_index(self->strips, StripLayout, i).offset += (int)(sizeof self->header + list_bytes);
  g_byte_array_append(table, (const guint8 *)&self->header, sizeof self->header);
  g_byte_array_append(table, (const guint8 *)self->strips->data, list_bytes);
  g_byte_array_append(table, self->pixels->data, self->pixels->len);
  return g_byte_array_free_to_bytes(table);
}

GBytes *lettering_render(const char *font, int size, bool shows_names, const char *const *names) {
  g_autoptr(PangoLayout) layout = new_layout(font, size);
  g_autoptr(GArray) strips = g_array_new(FALSE, FALSE, sizeof(StripLayout));
  g_autoptr(GByteArray) pixels = g_byte_array_new();
  lettering self = {layout, .header = {.padding = (size + 3) / 4, shows_names}, strips, pixels};
  pango_layout_set_text(layout, "0", -1);
  self.has_font = pango_layout_get_unknown_glyphs_count(layout) == 0;
  if (!self.has_font)
    LOG(WARNING, "filter",
        "draw finds no font, so its labels are blank; install one, such as DejaVu");
  pango_layout_get_pixel_size(layout, NULL, &self.header.height);
  self.baseline = PANGO_PIXELS(pango_layout_get_baseline(layout));
  add_numbers(&self, 9, "");
  add_numbers(&self, 100, "%");
  add_strip(&self, " ");
  for (; shows_names && names && *names; names++, self.header.num_names++) add_strip(&self, *names);
  return join(&self);
}
