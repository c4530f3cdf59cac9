/* Arrays from .npy, PNG and JPEG files. */
#include "files/array_file.h"
#include "files/npy.h"
#include "files/orientation.h"
#include "filter/frame.h"
#include "media/media.h"

#include <png.h>
#include <sys/stat.h>
#include <turbojpeg.h>
#include <unistd.h>

#define HEADER(type, shape) "{'descr': " type ", 'fortran_order': False, 'shape': " shape ", }"

enum { WIDTH = 13, HEIGHT = 9 };

/* The name has no suffix, so only the content can tell the format. */
static const char *save(const void *content, size_t bytes) {
  const char *path = test_file("mon tableau à lire", "");
  g_assert_true(g_file_set_contents_full(path, content, (gssize)bytes, 0, 0600, NULL));
  return path;
}

/* `expected` is the type and shape, as in "uint8 2 3". The data lasts until the end of the test. */
static array_file load(const char *path, const char *expected) {
  array_file array;
  size_t bytes = 0;
  assert_ok(array_file_load(path, &array));
  g_test_queue_destroy((GDestroyNotify)g_bytes_unref, array.data);
  g_assert_true(array.type == array_type_find(array.type, &bytes));
  g_autoptr(GString) found = g_string_new(array.type);
  for (int i = 0; i < array.rank; i++) {
    g_string_append_printf(found, " %zu", array.shape[i]);
    bytes *= array.shape[i];
  }
  g_assert_cmpstr(found->str, ==, expected);
  g_assert_cmpuint(g_bytes_get_size(array.data), ==, bytes);
  return array;
}

static guint64 bits_at(const array_file *array, size_t index) {
  size_t bytes = 0;
  const void *data = g_bytes_get_data(array->data, NULL);
  array_type_find(array->type, &bytes);
  switch (bytes) {
  case 1: return ((const guint8 *)data)[index];
  case 2: return ((const guint16 *)data)[index];
  case 4: return ((const guint32 *)data)[index];
  default: return ((const guint64 *)data)[index];
  }
}

static void assert_refused(const char *path, tfcap_status status, const char *cause) {
  g_autofree char *pattern = g_strconcat(path, ": ", cause, NULL);
  array_file array = {0};
  assert_fails(array_file_load(path, &array), status, pattern);
  g_assert_true(!array.type && !array.data);
}

static void assert_refused_when_cut(const void *content, size_t bytes) {
  for (size_t kept = 0; kept < bytes; kept++)
    assert_refused(save(content, kept), TFCAP_ERROR_INVALID, "?*");
}

/* A number of `bits` bits that has little in common with its neighbours. */
static guint64 noise(size_t index, size_t bits) {
  return (index + 1) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> (64 - bits);
}

static void append_number(GString *file, guint64 number, size_t bytes, bool big_endian) {
  for (size_t i = 0; i < bytes; i++)
    g_string_append_c(file, (char)(number >> 8 * (big_endian ? bytes - 1 - i : i)));
}

/* The data is `count` bytes that count up from 0. */
static GString *npy_new(int version, const char *header, size_t count) {
  GString *file = g_string_new("\x93NUMPY");
  append_number(file, version, 2, false);
  append_number(file, strlen(header) + 1, version == 1 ? 2 : 4, false);
  g_string_append_printf(file, "%s\n", header);
  for (size_t i = 0; i < count; i++) g_string_append_c(file, (char)i);
  return file;
}

static void check_npy_layout(const char *code, const char *type, int version, bool big_endian,
                             bool fortran) {
  size_t bytes = 0, parts = *code == 'c' ? 2 : 1;
  array_type_find(type, &bytes);
  g_autofree char *header =
      g_strdup_printf("{'descr': '%c%s', 'fortran_order': %s, 'shape': (2, 3, 4), }%300s",
                      big_endian ? '>' : '<', code, fortran ? "True" : "False", "");
  g_autoptr(GString) file = npy_new(version, header, 0);
  for (size_t i = 0; i < 24; i++) {
    size_t index = fortran ? i % 2 * 12 + i / 2 % 3 * 4 + i / 6 : i;
    for (size_t part = 0; part < parts; part++)
      append_number(file, noise(index * parts + part, 8 * bytes), bytes, big_endian);
  }
  g_autofree char *expected = g_strconcat(type, parts == 2 ? " 2 3 4 2" : " 2 3 4", NULL);
  array_file array = load(save(file->str, file->len), expected);
  for (size_t i = 0; i < 24 * parts; i++)
    g_assert_cmphex(bits_at(&array, i), ==, noise(i, 8 * bytes));
}

static void npy_of_every_type_and_order(void) {
  static const char *const types[][2] = {
      {"u1", "uint8"},   {"u2", "uint16"},  {"u4", "uint32"},  {"u8", "uint64"},  {"i1", "int8"},
      {"i2", "int16"},   {"i4", "int32"},   {"i8", "int64"},   {"f2", "float16"}, {"f4", "float32"},
      {"f8", "float64"}, {"c8", "float32"}, {"c16", "float64"}};
  for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
    for (int way = 0; way < 12; way++)
      check_npy_layout(types[i][0], types[i][1], 1 + way / 4, way & 1, way & 2);
}

static void npy_of_every_rank_and_spelling(void) {
  static const char *const cases[][2] = {
      {HEADER("'|u1'", "()"), "uint8 1"},
      {HEADER("'=c8'", "()"), "float32 1 2"},
      {HEADER("'|u1'", "(5,)"), "uint8 5"},
      {HEADER("'u2'", "(2L, 3L)"), "uint16 2 3"},
      {HEADER("'|i1'", "(1, 2, 1, 2, 1, 2, 1, 3)"), "int8 1 2 1 2 1 2 1 3"},
      {"{\"shape\":(),\"fortran_order\":True,\"descr\":\"f8\"}", "float64 1"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GString) file = npy_new(1, cases[i][0], 24);
    array_file array = load(save(file->str, file->len), cases[i][1]);
    const guint8 *data = g_bytes_get_data(array.data, NULL);
    for (size_t at = 0; at < g_bytes_get_size(array.data); at++) g_assert_cmpuint(data[at], ==, at);
  }
}

static void npy_true_is_one(void) {
  enum { COUNT = 70000 };
  g_autoptr(GString) file = npy_new(1, HEADER("'|b1'", "(70000,)"), COUNT);
  array_file array = load(save(file->str, file->len), "uint8 70000");
  for (size_t i = 0; i < COUNT; i++) g_assert_cmpuint(bits_at(&array, i), ==, i % 256 != 0);
}

static void npy_bad_headers_are_refused(void) {
  static const struct {
    const char *header, *cause;
    bool past_limit;
  } cases[] = {
      {HEADER("[('a', '<f4')]", "(1,)"), "structured arrays are not supported"},
      {HEADER("'|O'", "(1,)"), "arrays of Python objects are not supported"},
      {HEADER("'<U2'", "(1,)"), "arrays of strings are not supported"},
      {HEADER("'|S2'", "(1,)"), "arrays of strings are not supported"},
      {HEADER("'<f16'", "(1,)"), "numpy's type 'f16' is not supported"},
      {HEADER("''", "(1,)"), "numpy's type '' is not supported"},
      {HEADER("'<f4'", "(3, 0)"), "the array has no elements"},
      {HEADER("'<f4'", "(5,)"), "the data is cut short, at 16 of its 20 bytes"},
      {HEADER("'<f4'", "(268435457,)"), "*past the limit of 1024 MiB", true},
      {HEADER("'<f4'", "(4, 4611686018427387905)"), "*past the limit of 1024 MiB", true},
      {HEADER("'|u1'", "(18446744073709551617,)"), "*past the limit of 1024 MiB", true},
      {HEADER("'|u1'", "(1,1,1,1,1,1,1,1,1)"), "*past the limit of 8 dimensions", true},
      {HEADER("'<c8'", "(1,1,1,1,1,1,1,1)"), "*complex*past the limit of 8 dimensions", true},
      {HEADER("'<f4'", "(-1,)"), "*damaged: expected a length in the shape"},
      {HEADER("'<f4'", "(1 2)"), "*damaged: expected ',' or ')'"},
      {HEADER("'<f4'", "1"), "*damaged: expected a shape"},
      {HEADER("'<f4'", "(1,), 'more': 1"), "*damaged: expected '}'"},
      {HEADER("'<f4'", "(1,)") "x", "*damaged: expected nothing after '}'"},
      {"", "*damaged: expected '{'"},
      {"{'descr': '<f4", "*damaged: expected a type"},
      {"{'descr' '<f4'", "*damaged: expected ':'"},
      {"{'descr': '<f4' 'shape'", "*damaged: expected ',' or '}'"},
      {"{'fortran_order': 1}", "*damaged: expected True or False"},
      {"{'descr': '<f4', 'shape': (1,)}", "*damaged: expected descr, fortran_order and shape*"},
      {"{'shape': (1,), 'shape': (1,), 'shape': (1,)}", "*damaged: expected*once each"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GString) file = npy_new(1, cases[i].header, 16);
    assert_refused(save(file->str, file->len),
                   cases[i].past_limit ? TFCAP_ERROR_LIMIT : TFCAP_ERROR_INVALID, cases[i].cause);
  }
}

static void npy_bad_framing_is_refused(void) {
  g_autoptr(GString) file = npy_new(2, HEADER("'<f4'", "(2,)"), 8);
  assert_refused_when_cut(file->str, file->len);
  assert_refused(save(file->str, 30), TFCAP_ERROR_INVALID, "the .npy header is cut short");
  file->str[11] = 0x7f;
  assert_refused(save(file->str, file->len), TFCAP_ERROR_LIMIT, "*header is past the limit*");
  file->str[6] = 4;
  assert_refused(save(file->str, file->len), TFCAP_ERROR_INVALID, "version 4.0 *not supported");

  g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
  assert_fails(npy_parse(nothing, &(array_file){0}), TFCAP_ERROR_INVALID, "*not a .npy file");
}

typedef struct {
  int type, bits;
  bool keyed; /* Has a tRNS chunk: for a palette its alphas, otherwise the first pixel's colour. */
  const char *expected;
} png_kind;

static void on_png_write(png_struct *png, png_byte *data, size_t bytes) {
  g_string_append_len(png_get_io_ptr(png), (const char *)data, (gssize)bytes);
}

static void add_png_chunks(png_struct *png, png_info *info, png_kind kind) {
  png_color palette[256];
  png_byte alphas[256];
  for (int i = 0; i < 256; i++) palette[i] = (png_color){i, 255 - i, i / 2}, alphas[i] = i ^ 85;
  png_color_16 key = {.gray = noise(0, kind.bits),
                      .red = noise(0, kind.bits),
                      .green = noise(1, kind.bits),
                      .blue = noise(2, kind.bits)};
  bool indexed = kind.type == PNG_COLOR_TYPE_PALETTE;
  if (indexed) png_set_PLTE(png, info, palette, 1 << kind.bits);
  if (kind.keyed) png_set_tRNS(png, info, alphas, indexed ? 1 << kind.bits : 0, &key);
  png_set_gAMA(png, info, 0.7);
  png_byte turned[] = "MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0\6\0\0\0\0\0";
  png_set_eXIf_1(png, info, sizeof turned, turned);
}

/* Sample i is noise(i). A picture taller than HEIGHT stops where its pixels would begin. */
static GString *png_new(png_kind kind, size_t width, size_t height, bool interlaced) {
  GString *file = g_string_new(NULL);
  png_struct *png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_info *info = png_create_info_struct(png);
  png_set_write_fn(png, file, on_png_write, NULL);
  png_set_IHDR(png, info, width, height, kind.bits, kind.type, interlaced, 0, 0);
  add_png_chunks(png, info, kind);
  png_write_info(png, info);
  if (height > HEIGHT) {
    png_write_chunk(png, (const png_byte *)"IDAT", NULL, 0);
  } else {
    size_t samples = width * png_get_channels(png, info);
    png_set_packing(png);
    size_t rows = height * png_set_interlace_handling(png);
    for (size_t y = 0; y < rows; y++) {
      g_autoptr(GString) row = g_string_new(NULL);
      for (size_t x = 0; x < samples; x++)
        append_number(row, noise(y % height * samples + x, kind.bits), (kind.bits + 7) / 8, true);
      png_write_row(png, (const png_byte *)row->str);
    }
    png_write_end(png, NULL);
  }
  png_destroy_write_struct(&png, &info);
  return file;
}

static guint64 png_expected(png_kind kind, size_t pixel, size_t channel) {
  if (kind.type == PNG_COLOR_TYPE_PALETTE) {
    guint64 i = noise(pixel, kind.bits);
    return (guint64[]){i, 255 - i, i / 2, i ^ 85}[channel];
  }
  size_t colors = kind.type & PNG_COLOR_MASK_COLOR ? 3 : 1;
  size_t first = pixel * (colors + (kind.type & PNG_COLOR_MASK_ALPHA ? 1 : 0));
  guint64 full = kind.bits == 16 ? 65535 : 255;
  if (channel < 3)
    return noise(first + channel % colors, kind.bits) * full / ((1 << kind.bits) - 1);
  if (!kind.keyed) return noise(first + colors, kind.bits);
  for (size_t c = 0; c < colors; c++)
    if (noise(first + c, kind.bits) != noise(c, kind.bits)) return full;
  return 0;
}

static void png_is_exact(void) {
  static const png_kind kinds[] = {
      {PNG_COLOR_TYPE_GRAY, 1, false, "uint8 9 13"},
      {PNG_COLOR_TYPE_GRAY, 4, false, "uint8 9 13"},
      {PNG_COLOR_TYPE_GRAY, 8, false, "uint8 9 13"},
      {PNG_COLOR_TYPE_GRAY, 16, false, "uint16 9 13"},
      {PNG_COLOR_TYPE_GRAY, 2, true, "uint8 9 13 4"},
      {PNG_COLOR_TYPE_GRAY_ALPHA, 8, false, "uint8 9 13 4"},
      {PNG_COLOR_TYPE_GRAY_ALPHA, 16, false, "uint16 9 13 4"},
      {PNG_COLOR_TYPE_RGB, 8, false, "uint8 9 13 3"},
      {PNG_COLOR_TYPE_RGB, 16, false, "uint16 9 13 3"},
      {PNG_COLOR_TYPE_RGB, 16, true, "uint16 9 13 4"},
      {PNG_COLOR_TYPE_RGBA, 8, false, "uint8 9 13 4"},
      {PNG_COLOR_TYPE_RGBA, 16, false, "uint16 9 13 4"},
      {PNG_COLOR_TYPE_PALETTE, 4, false, "uint8 9 13 3"},
      {PNG_COLOR_TYPE_PALETTE, 8, true, "uint8 9 13 4"},
  };
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(kinds); i++) {
    g_autoptr(GString) file = png_new(kinds[i / 2], WIDTH, HEIGHT, i % 2);
    array_file array = load(save(file->str, file->len), kinds[i / 2].expected);
    g_assert_cmpint(array.orientation, ==, 6);
    size_t channels = array.rank == 3 ? array.shape[2] : 1;
    for (size_t at = 0; at < channels * WIDTH * HEIGHT; at++)
      g_assert_cmpuint(bits_at(&array, at), ==,
                       png_expected(kinds[i / 2], at / channels, at % channels));
  }
}

static void png_bad_ones_are_refused(void) {
  const png_kind grey = {PNG_COLOR_TYPE_GRAY, 8}, deep = {PNG_COLOR_TYPE_RGBA, 16};
  g_autoptr(GString) file = png_new(grey, WIDTH, HEIGHT, false);
  assert_refused_when_cut(file->str, file->len);
  assert_refused(save(file->str, file->len / 2), TFCAP_ERROR_INVALID, "*PNG*cut short");
  file->str[file->len - 30] ^= 1;
  assert_refused(save(file->str, file->len), TFCAP_ERROR_INVALID, "the PNG file is damaged: ?*");

  g_autoptr(GString) widest = png_new(grey, TFCAP_MAX_SIDE, 1, false);
  load(save(widest->str, widest->len), "uint8 1 16384");
  g_autoptr(GString) tall = png_new(grey, 1, TFCAP_MAX_SIDE + 1, false);
  assert_refused(save(tall->str, tall->len), TFCAP_ERROR_LIMIT, "*1x16385 is past the limit*");
  g_autoptr(GString) huge = png_new(deep, TFCAP_MAX_SIDE, TFCAP_MAX_SIDE, false);
  assert_refused(save(huge->str, huge->len), TFCAP_ERROR_LIMIT, "*past the limit of 1024 MiB");
}

static guint8 ramp(size_t index, size_t channels) {
  size_t pixel = index / channels;
  return 20 + 60 * (index % channels) + 2 * (pixel % WIDTH) + 7 * (pixel / WIDTH);
}

static GString *jpeg_new(int format, int subsampling, int width, int flags) {
  size_t channels = tjPixelSize[format], count = channels * width * HEIGHT;
  g_autofree guint8 *pixels = g_malloc(count);
  for (size_t i = 0; i < count; i++) pixels[i] = ramp(i, channels);
  unsigned char *data = NULL;
  unsigned long bytes = 0;
  tjhandle encoder = tjInitCompress();
  int result = tjCompress2(encoder, pixels, width, 0, HEIGHT, format, &data, &bytes, subsampling,
                           100, flags);
  g_assert_cmpint(result, ==, 0);
  GString *file = g_string_new_len((const char *)data, (gssize)bytes);
  tjFree(data);
  tjDestroy(encoder);
  return file;
}

static void jpeg_is_close(void) {
  static const struct {
    int format, subsampling, flags;
    const char *expected;
  } kinds[] = {{TJPF_GRAY, TJSAMP_GRAY, 0, "uint8 9 13"},
               {TJPF_RGB, TJSAMP_444, 0, "uint8 9 13 3"},
               {TJPF_RGB, TJSAMP_420, TJFLAG_PROGRESSIVE, "uint8 9 13 3"}};
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
    g_autoptr(GString) file =
        jpeg_new(kinds[i].format, kinds[i].subsampling, WIDTH, kinds[i].flags);
    array_file array = load(save(file->str, file->len), kinds[i].expected);
    size_t channels = tjPixelSize[kinds[i].format];
    for (size_t at = 0; at < channels * WIDTH * HEIGHT; at++)
      g_assert_cmpint(ABS((int)bits_at(&array, at) - ramp(at, channels)), <=, 2);
  }
}

static gssize find_marker(const GString *file, char marker) {
  const char *found = memmem(file->str, file->len, (char[]){'\xff', marker}, 2);
  g_assert_nonnull(found);
  return found - file->str;
}

static void jpeg_may_have_stray_bytes(void) {
  static const char markers[] = "\xdb\xc0\xc4\xda\xd9";
  g_autoptr(GString) clean = jpeg_new(TJPF_RGB, TJSAMP_420, WIDTH, 0);
  const array_file expected = load(save(clean->str, clean->len), "uint8 9 13 3");
  for (const char *marker = markers; *marker; marker++) {
    g_autoptr(GString) file = g_string_new_len(clean->str, (gssize)clean->len);
    g_string_insert_len(file, find_marker(file, *marker), "\0\1", 2);
    g_assert_true(
        g_bytes_equal(load(save(file->str, file->len), "uint8 9 13 3").data, expected.data));
    /* A harmless warning does not hide a later one. */
    assert_refused(save(file->str, file->len - 12), TFCAP_ERROR_INVALID, "*Premature end*");
  }
}

/* With another tag before the orientation. */
static GString *exif_new(int orientation, bool big_endian) {
  const int fields[][2] = {{42, 2}, {8, 4},           {2, 2}, {0x100, 2}, {3, 2},
                           {1, 4},  {WIDTH, 2},       {0, 2}, {0x112, 2}, {3, 2},
                           {1, 4},  {orientation, 2}, {0, 2}, {0, 4}};
  GString *exif = g_string_new(big_endian ? "MM" : "II");
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
    append_number(exif, fields[i][0], fields[i][1], big_endian);
  return exif;
}

static const char *save_with_exif(const GString *jpeg, const GString *exif) {
  g_autoptr(GString) file = g_string_new("\xff\xd8\xff\xe1");
  append_number(file, 8 + exif->len, 2, true);
  g_string_append_len(file, "Exif\0", 6);
  g_string_append_len(file, exif->str, (gssize)exif->len);
  g_string_append_len(file, jpeg->str + 2, (gssize)jpeg->len - 2);
  return save(file->str, file->len);
}

/* Exif names the sides of the upright picture on which the stored row 0 and column 0 lie. */
static int distance_from(char side, int x, int y, const tfcap_media *upright) {
  if (side == 't' || side == 'b') return side == 't' ? y : upright->height - 1 - y;
  return side == 'l' ? x : upright->width - 1 - x;
}

static void load_turns_upright(tfcap_device *device) {
  static const char *const sides[] = {"tl", "tl", "tr", "br", "bl", "lt", "rt", "rb", "lb", "tl"};
  g_autoptr(GString) jpeg = jpeg_new(TJPF_RGB, TJSAMP_444, WIDTH, 0);
  const frame *in = frame_new(media_of("RGB", 2, 2), 0, 0);
  for (int i = 0; i < 2 * (int)G_N_ELEMENTS(sides); i++) {
    g_autoptr(GString) exif = exif_new(i / 2, i & 2);
    g_autofree char *text =
        g_strdup_printf("load('%s'%s)", save_with_exif(jpeg, exif), i % 2 ? ", orient=true" : "");
    const frame *out = run_graph(device, text, in, (tfcap_media){.format = "RGB"}, DEFAULTS);
    const char *first = sides[i % 2 ? i / 2 : 1];
    g_assert_cmpint(out->media.width, ==, strchr("tb", *first) ? WIDTH : HEIGHT);
    FOR_PIXELS(&out->media, x, y) {
      const size_t pixel = distance_from(first[0], x, y, &out->media) * WIDTH +
                           distance_from(first[1], x, y, &out->media);
      for (int c = 0; c < 3; c++)
        g_assert_cmpint(ABS(frame_code(out, c, x, y) - ramp(3 * pixel + c, 3)), <=, 2);
    }
  }
}

static void exif_that_is_cut_says_nothing(void) {
  g_autoptr(GString) exif = exif_new(6, true);
  for (size_t kept = 0; kept <= exif->len; kept++) {
    g_autofree guint8 *part = g_memdup2(exif->str, kept);
    g_assert_cmpint(orientation_from_exif(part, kept), ==, kept + 6 < exif->len ? 0 : 6);
  }
}

static void jpeg_bad_ones_are_refused(void) {
  g_autoptr(GString) file = jpeg_new(TJPF_RGB, TJSAMP_420, WIDTH, 0);
  assert_refused_when_cut(file->str, file->len);
  assert_refused(save(file->str, file->len - 9), TFCAP_ERROR_INVALID, "*Premature end*");
  assert_refused(save("\xff\xd8\xff\xd9", 4), TFCAP_ERROR_INVALID, "the JPEG file *");
  g_autoptr(GString) inks = jpeg_new(TJPF_CMYK, TJSAMP_444, WIDTH, 0);
  assert_refused(save(inks->str, inks->len), TFCAP_ERROR_INVALID, "CMYK *not supported");
  g_autoptr(GString) wide = jpeg_new(TJPF_GRAY, TJSAMP_GRAY, TFCAP_MAX_SIDE + 1, 0);
  assert_refused(save(wide->str, wide->len), TFCAP_ERROR_LIMIT, "*16385x9 is past the limit*");
}

static void other_files_are_refused(void) {
  assert_refused(test_file("a.npz", "PK\3\4-"), TFCAP_ERROR_INVALID, "*.npz*numpy.save");
  assert_refused(test_file("a.png", "GIF89a"), TFCAP_ERROR_INVALID, "*not a .npy, PNG or JPEG*");
  assert_refused(test_folder(), TFCAP_ERROR_FILE, "*not a regular file");

  const char *path = test_file("a.npy", "");
  g_assert_no_errno(truncate(path, ((off_t)MAX_ARRAY_MEBIBYTES << 20) + 1));
  assert_refused(path, TFCAP_ERROR_LIMIT, "the file is past the limit of 1024 MiB");
  g_assert_no_errno(unlink(path));
  assert_refused(path, TFCAP_ERROR_FILE, "No such file*");
  g_assert_no_errno(mkfifo(path, 0600));
  assert_refused(path, TFCAP_ERROR_FILE, "*not a regular file");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/npy/every-type-and-order", npy_of_every_type_and_order);
  g_test_add_func("/npy/every-rank-and-spelling", npy_of_every_rank_and_spelling);
  g_test_add_func("/npy/true-is-one", npy_true_is_one);
  g_test_add_func("/npy/bad-headers-are-refused", npy_bad_headers_are_refused);
  g_test_add_func("/npy/bad-framing-is-refused", npy_bad_framing_is_refused);
  g_test_add_func("/png/is-exact", png_is_exact);
  g_test_add_func("/png/bad-ones-are-refused", png_bad_ones_are_refused);
  g_test_add_func("/jpeg/is-close", jpeg_is_close);
  g_test_add_func("/jpeg/may-have-stray-bytes", jpeg_may_have_stray_bytes);
  add_test("load-turns-upright", load_turns_upright);
  g_test_add_func("/exif/that-is-cut-says-nothing", exif_that_is_cut_says_nothing);
  g_test_add_func("/jpeg/bad-ones-are-refused", jpeg_bad_ones_are_refused);
  g_test_add_func("/files/others-are-refused", other_files_are_refused);
  return g_test_run();
}
