/* JPEG through the TurboJPEG calls that versions 2 and 3 of libjpeg-turbo share. */
#include "files/picture.h"

#include <turbojpeg.h>

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(tjhandle, tjDestroy, NULL)

/* After a mere warning, such as for a file that is cut short, the decoder would invent pixels. */
enum { DECODER_FLAGS = TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS };

static tfcap_status check(tjhandle decoder, int result) {
  if (result == 0) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "the JPEG file cannot be decoded: %s", tjGetErrorStr2(decoder));
}

tfcap_status picture_parse_jpeg(GBytes *content, array_file *out) {
  size_t file_bytes = 0, bytes = 0;
  const guint8 *file = g_bytes_get_data(content, &file_bytes);
  int width = 0, height = 0, subsampling = 0, colors = 0;
  g_auto(tjhandle) decoder = tjInitDecompress();
  if (!decoder) return FAIL(TFCAP_ERROR_FILE, "libjpeg-turbo could not start");
  TRY(check(decoder, tjDecompressHeader3(decoder, file, file_bytes, &width, &height, &subsampling,
                                         &colors)));
  if (width < 1 || height < 1) return FAIL(TFCAP_ERROR_INVALID, "the JPEG file has no picture");
  if (colors == TJCS_CMYK || colors == TJCS_YCCK)
    return FAIL(TFCAP_ERROR_INVALID, "CMYK pictures are not supported");

  bool grey = colors == TJCS_GRAY;
  array_file array;
  TRY(picture_describe((size_t)width, (size_t)height, grey ? 1 : 3, 8, &array, &bytes));
  g_autofree guint8 *pixels = g_malloc(bytes);
  TRY(check(decoder, tjDecompress2(decoder, file, file_bytes, pixels, width, 0, height,
                                   grey ? TJPF_GRAY : TJPF_RGB, DECODER_FLAGS)));
  *out = array;
  out->data = g_bytes_new_take(g_steal_pointer(&pixels), bytes);
  return TFCAP_OK;
}
