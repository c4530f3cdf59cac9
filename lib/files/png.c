/* PNG through libpng's full interface: its simplified one applies gamma, and premultiplies 16-bit
 * samples. */
#include "files/orientation.h"
#include "files/picture.h"

#include <png.h>
#include <string.h>

typedef struct {
  png_struct *png;
  png_info *info;
  const guint8 *next;
  size_t bytes_left;
  guint8 *pixels;
} png_reader;

static void png_reader_clear(png_reader *self) {
  png_destroy_read_struct(&self->png, &self->info, NULL);
  g_free(self->pixels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(png_reader, png_reader_clear)

static void on_error(png_struct *png, const char *message) {
  error_set("the PNG file is damaged: %s", message);
  png_longjmp(png, 1);
}

static void on_warning(png_struct *png G_GNUC_UNUSED, const char *message) {
  g_debug("libpng: %s", message);
}

static void on_read(png_struct *png, png_byte *to, size_t bytes) {
  png_reader *self = png_get_io_ptr(png);
  if (bytes > self->bytes_left) png_error(png, "it is cut short");
  memcpy(to, self->next, bytes);
  self->next += bytes;
  self->bytes_left -= bytes;
}

/* libpng's errors jump out of this function, so all that it allocates belongs to `self`. */
static tfcap_status decode(png_reader *self, array_file *out) {
  png_struct *png = self->png;
  png_set_read_fn(png, self, on_read);
  /* Skips text and profiles, which may be compressed and of any size. */
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (const png_byte *)"eXIf", 1);
  png_read_info(png, self->info);

  png_byte type = png_get_color_type(png, self->info);
  bool alpha = type & PNG_COLOR_MASK_ALPHA || png_get_valid(png, self->info, PNG_INFO_tRNS);
  size_t channels = alpha ? 4 : type & PNG_COLOR_MASK_COLOR ? 3 : 1;
  size_t height = png_get_image_height(png, self->info), bytes = 0;
  array_file array;
  TRY(picture_describe(png_get_image_width(png, self->info), height, channels,
                       png_get_bit_depth(png, self->info), &array, &bytes));

  png_set_expand(png);
  if (alpha) png_set_gray_to_rgb(png);
  if (G_BYTE_ORDER == G_LITTLE_ENDIAN) png_set_swap(png);
  int passes = png_set_interlace_handling(png);
  png_read_update_info(png, self->info);
  size_t row_bytes = png_get_rowbytes(png, self->info);
  g_assert(row_bytes * height == bytes);

  self->pixels = g_malloc(bytes);
  for (int pass = 0; pass < passes; pass++)
    for (size_t y = 0; y < height; y++) png_read_row(png, self->pixels + y * row_bytes, NULL);
  png_read_end(png, NULL);
  png_byte *exif = NULL;
  png_uint_32 exif_bytes = 0;
  png_get_eXIf_1(png, self->info, &exif_bytes, &exif);
  array.orientation = orientation_from_exif(exif, exif_bytes);
  *out = array;
  out->data = g_bytes_new_take(g_steal_pointer(&self->pixels), bytes);
  return TFCAP_OK;
}

static tfcap_status catch_errors(png_reader *self, array_file *out) {
  if (setjmp(png_jmpbuf(self->png))) return TFCAP_ERROR_INVALID;
  return decode(self, out);
}

tfcap_status picture_parse_png(GBytes *content, array_file *out) {
  g_auto(png_reader) self = {0};
  self.next = g_bytes_get_data(content, &self.bytes_left);
  self.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
  self.info = png_create_info_struct(self.png);
  if (!self.info) return FAIL(TFCAP_ERROR_FILE, "libpng could not start");
  return catch_errors(&self, out);
}
