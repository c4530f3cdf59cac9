/* JPEG through libjpeg's own interface: TurboJPEG cannot tell harmless warnings from the others. */
#include "files/orientation.h"
#include "files/picture.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>
/* This has to come after jpeglib.h. */
#include <jerror.h>

/* The limit on scans keeps a crafted progressive file from holding up the decoder. */
enum { MAX_SCANS = 500, EXIF_MARKER = JPEG_APP0 + 1 };

typedef struct {
  struct jpeg_decompress_struct jpeg;
  struct jpeg_error_mgr errors;
  struct jpeg_progress_mgr progress;
  jmp_buf on_failure;
  guint8 *pixels;
} jpeg_reader;

static void jpeg_reader_clear(jpeg_reader *self) {
  jpeg_destroy_decompress(&self->jpeg);
  g_free(self->pixels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(jpeg_reader, jpeg_reader_clear)

G_NORETURN static void give_up(jpeg_reader *self, const char *cause) {
  error_set("the JPEG file cannot be decoded: %s", cause);
  longjmp(self->on_failure, 1);
}

static void on_error(j_common_ptr jpeg) {
  char message[JMSG_LENGTH_MAX];
  jpeg->err->format_message(jpeg, message);
  give_up(jpeg->client_data, message);
}

/* Three warnings leave the pixels intact, and are let through. Any other is an error, because the
 * decoder would go on and invent pixels, as it does for a file that is cut short. */
static void on_message(j_common_ptr jpeg, int level) {
  const int code = jpeg->err->msg_code;
  const bool is_warning = level < 0;
  if (is_warning && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
      code != JWRN_NOT_SEQUENTIAL)
    on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg) {
  jpeg_reader *self = jpeg->client_data;
  if (self->jpeg.input_scan_number > MAX_SCANS) give_up(self, "it has too many scans");
}

static int find_orientation(const struct jpeg_marker_struct *marker) {
  static const char label[] = "Exif\0";
  for (; marker; marker = marker->next)
    if (marker->data_length > sizeof label && memcmp(marker->data, label, sizeof label) == 0)
      return orientation_from_exif(marker->data + sizeof label, marker->data_length - sizeof label);
  return 0;
}

/* libjpeg's errors jump out of this function, so all that it allocates belongs to `self`. */
static tfcap_status decode(jpeg_reader *self, GBytes *content, array_file *out) {
  struct jpeg_decompress_struct *jpeg = &self->jpeg;
  jpeg_create_decompress(jpeg);
  jpeg->progress = &self->progress;
  jpeg_mem_src(jpeg, g_bytes_get_data(content, NULL), g_bytes_get_size(content));
  jpeg_save_markers(jpeg, EXIF_MARKER, G_MAXUINT16);
  jpeg_read_header(jpeg, TRUE);
  if (jpeg->out_color_space == JCS_CMYK)
    return FAIL(TFCAP_ERROR_INVALID, "CMYK pictures are not supported");
  if (jpeg->out_color_space != JCS_GRAYSCALE) jpeg->out_color_space = JCS_EXT_RGB;

  array_file array;
  size_t bytes = 0;
  TRY(picture_describe(jpeg->image_width, jpeg->image_height,
                       jpeg->out_color_space == JCS_GRAYSCALE ? 1 : 3, 8, &array, &bytes));
  array.orientation = find_orientation(jpeg->marker_list);
  self->pixels = g_malloc(bytes);
  jpeg_start_decompress(jpeg);
  for (size_t y = 0; y < jpeg->image_height; y++)
    jpeg_read_scanlines(jpeg, &(JSAMPROW){self->pixels + bytes / jpeg->image_height * y}, 1);
  jpeg_finish_decompress(jpeg);
  *out = array;
  out->data = g_bytes_new_take(g_steal_pointer(&self->pixels), bytes);
  return TFCAP_OK;
}

static tfcap_status catch_errors(jpeg_reader *self, GBytes *content, array_file *out) {
  if (setjmp(self->on_failure)) return TFCAP_ERROR_INVALID;
  return decode(self, content, out);
}

tfcap_status picture_parse_jpeg(GBytes *content, array_file *out) {
  g_auto(jpeg_reader) self = {.progress.progress_monitor = on_progress};
  self.jpeg.client_data = &self;
  self.jpeg.err = jpeg_std_error(&self.errors);
  self.errors.error_exit = on_error;
  self.errors.emit_message = on_message;
  return catch_errors(&self, content, out);
}
