#include "media/format.h"

// clang-format off
#define PLANAR(a, b, c, step)        {{a, 0, step}, {b, 0, step}, {c, 0, step}}
#define SEMI_PLANAR(cb, cr, step)    {{0, 0, step}, {1, cb, 2 * (step)}, {1, cr, 2 * (step)}}
#define PACKED_422(y, cb, cr, step)  {{0, y, step}, {0, cb, 2 * (step)}, {0, cr, 2 * (step)}}
#define PACKED_3(r, g, b)            {{0, r, 3}, {0, g, 3}, {0, b, 3}}
#define PACKED_4(r, g, b, a, step)   {{0, r, step}, {0, g, step}, {0, b, step}, {0, a, step}}
#define BAYER(suffix, bits, step)                                                       \
  {"rggb" suffix, FAMILY_GRAY, bits, 0, 1, 1, {{0, 0, step}}, .mosaic = 1},             \
  {"grbg" suffix, FAMILY_GRAY, bits, 0, 1, 1, {{0, 0, step}}, .mosaic = 2},             \
  {"gbrg" suffix, FAMILY_GRAY, bits, 0, 1, 1, {{0, 0, step}}, .mosaic = 3},             \
  {"bggr" suffix, FAMILY_GRAY, bits, 0, 1, 1, {{0, 0, step}}, .mosaic = 4}

static const pixel_format formats[] = {
  /* name       family    bits shift sub  components                alpha */
  {"NV12",      FAMILY_YUV,   8, 0, 2, 2, SEMI_PLANAR(0, 1, 1)},
  {"NV21",      FAMILY_YUV,   8, 0, 2, 2, SEMI_PLANAR(1, 0, 1)},
  {"NV16",      FAMILY_YUV,   8, 0, 2, 1, SEMI_PLANAR(0, 1, 1)},
  {"I420",      FAMILY_YUV,   8, 0, 2, 2, PLANAR(0, 1, 2, 1)},
  {"YV12",      FAMILY_YUV,   8, 0, 2, 2, PLANAR(0, 2, 1, 1)},
  {"Y42B",      FAMILY_YUV,   8, 0, 2, 1, PLANAR(0, 1, 2, 1)},
  {"Y444",      FAMILY_YUV,   8, 0, 1, 1, PLANAR(0, 1, 2, 1)},
  {"YUY2",      FAMILY_YUV,   8, 0, 2, 1, PACKED_422(0, 1, 3, 2)},
  {"UYVY",      FAMILY_YUV,   8, 0, 2, 1, PACKED_422(1, 0, 2, 2)},
  {"NV61",      FAMILY_YUV,   8, 0, 2, 1, SEMI_PLANAR(1, 0, 1)},
  {"NV24",      FAMILY_YUV,   8, 0, 1, 1, SEMI_PLANAR(0, 1, 1)},
  {"YVYU",      FAMILY_YUV,   8, 0, 2, 1, PACKED_422(0, 3, 1, 2)},
  {"VYUY",      FAMILY_YUV,   8, 0, 2, 1, PACKED_422(1, 2, 0, 2)},
  {"v308",      FAMILY_YUV,   8, 0, 1, 1, PACKED_3(0, 1, 2)},
  {"IYU2",      FAMILY_YUV,   8, 0, 1, 1, PACKED_3(1, 0, 2)},
  {"v210",      FAMILY_YUV,  10, 0, 2, 1, PACKED_422(1, 0, 2, 2)},
  {"P010_10LE", FAMILY_YUV,  10, 6, 2, 2, SEMI_PLANAR(0, 2, 2)},
  {"I420_10LE", FAMILY_YUV,  10, 0, 2, 2, PLANAR(0, 1, 2, 2)},
  {"I422_10LE", FAMILY_YUV,  10, 0, 2, 1, PLANAR(0, 1, 2, 2)},
  {"Y444_10LE", FAMILY_YUV,  10, 0, 1, 1, PLANAR(0, 1, 2, 2)},
  {"Y210",      FAMILY_YUV,  10, 6, 2, 1, PACKED_422(0, 2, 6, 4)},
  {"P012_LE",   FAMILY_YUV,  12, 4, 2, 2, SEMI_PLANAR(0, 2, 2)},
  {"I420_12LE", FAMILY_YUV,  12, 0, 2, 2, PLANAR(0, 1, 2, 2)},
  {"I422_12LE", FAMILY_YUV,  12, 0, 2, 1, PLANAR(0, 1, 2, 2)},
  {"Y444_12LE", FAMILY_YUV,  12, 0, 1, 1, PLANAR(0, 1, 2, 2)},
  {"Y212_LE",   FAMILY_YUV,  12, 4, 2, 1, PACKED_422(0, 2, 6, 4)},
  {"P016_LE",   FAMILY_YUV,  16, 0, 2, 2, SEMI_PLANAR(0, 2, 2)},
  {"Y444_16LE", FAMILY_YUV,  16, 0, 1, 1, PLANAR(0, 1, 2, 2)},
  {"v216",      FAMILY_YUV,  16, 0, 2, 1, PACKED_422(2, 0, 4, 4)},
  {"RGBA",      FAMILY_RGB,   8, 0, 1, 1, PACKED_4(0, 1, 2, 3, 4), true},
  {"BGRA",      FAMILY_RGB,   8, 0, 1, 1, PACKED_4(2, 1, 0, 3, 4), true},
  {"ARGB",      FAMILY_RGB,   8, 0, 1, 1, PACKED_4(1, 2, 3, 0, 4), true},
  {"ABGR",      FAMILY_RGB,   8, 0, 1, 1, PACKED_4(3, 2, 1, 0, 4), true},
  {"RGBx",      FAMILY_RGB,   8, 0, 1, 1, PACKED_4(0, 1, 2, 3, 4)},
  {"BGRx",      FAMILY_RGB,   8, 0, 1, 1, PACKED_4(2, 1, 0, 3, 4)},
  {"xRGB",      FAMILY_RGB,   8, 0, 1, 1, PACKED_4(1, 2, 3, 0, 4)},
  {"xBGR",      FAMILY_RGB,   8, 0, 1, 1, PACKED_4(3, 2, 1, 0, 4)},
  {"RGB",       FAMILY_RGB,   8, 0, 1, 1, PACKED_3(0, 1, 2)},
  {"BGR",       FAMILY_RGB,   8, 0, 1, 1, PACKED_3(2, 1, 0)},
  {"RGBP",      FAMILY_RGB,   8, 0, 1, 1, PLANAR(0, 1, 2, 1)},
  {"BGRP",      FAMILY_RGB,   8, 0, 1, 1, PLANAR(2, 1, 0, 1)},
  {"GBR",       FAMILY_RGB,   8, 0, 1, 1, PLANAR(2, 0, 1, 1)},
  {"GBR_10LE",  FAMILY_RGB,  10, 0, 1, 1, PLANAR(2, 0, 1, 2)},
  {"GBR_12LE",  FAMILY_RGB,  12, 0, 1, 1, PLANAR(2, 0, 1, 2)},
  {"RGBA64_LE", FAMILY_RGB,  16, 0, 1, 1, PACKED_4(0, 2, 4, 6, 8), true},
  {"BGRA64_LE", FAMILY_RGB,  16, 0, 1, 1, PACKED_4(4, 2, 0, 6, 8), true},
  {"ARGB64_LE", FAMILY_RGB,  16, 0, 1, 1, PACKED_4(2, 4, 6, 0, 8), true},
  {"ABGR64_LE", FAMILY_RGB,  16, 0, 1, 1, PACKED_4(6, 4, 2, 0, 8), true},
  {"RGBA64_BE", FAMILY_RGB,  16, 0, 1, 1, PACKED_4(0, 2, 4, 6, 8), true, .big_endian = true},
  {"GBR_16LE",  FAMILY_RGB,  16, 0, 1, 1, PLANAR(2, 0, 1, 2)},
  {"GRAY8",     FAMILY_GRAY,  8, 0, 1, 1, {{0, 0, 1}}},
  {"GRAY16_LE", FAMILY_GRAY, 16, 0, 1, 1, {{0, 0, 2}}},
  {"GRAY16_BE", FAMILY_GRAY, 16, 0, 1, 1, {{0, 0, 2}}, .big_endian = true},
  BAYER("", 8, 1), BAYER("10le", 10, 2), BAYER("12le", 12, 2), BAYER("14le", 14, 2),
  BAYER("16le", 16, 2),
};
// clang-format on

static const struct {
  const char *name;
  size_t bytes;
  const char *in_code;
} array_types[] = {{"uint8", 1, "uint8_t"},
                   {"int8", 1, "int8_t"},
                   {"uint16", 2, "uint16_t"},
                   {"int16", 2, "int16_t"},
                   {"uint32", 4, "uint32_t"},
                   {"int32", 4, "int32_t"},
                   {"uint64", 8, "unsigned long long"},
                   {"int64", 8, "int64_t"},
                   {"float16", 2, "tfcap::Half"},
                   {"float32", 4, "float"},
                   {"float64", 8, "double"}};

const char *tfcap_format_name(size_t index) {
  return index < G_N_ELEMENTS(formats) ? formats[index].name : NULL;
}

const pixel_format *format_find(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
    if (g_str_equal(formats[i].name, name)) return &formats[i];
  return NULL;
}

bool format_is_grouped(const pixel_format *format) {
  return format->family == FAMILY_YUV && format->bits == 10 && format->components[1].plane == 0 &&
         format->shift == 0;
}

bool format_has_padding(const pixel_format *format) {
  return format->components[3].step && !format->alpha;
}

const char *array_type_find(const char *name, size_t *bytes) {
  for (size_t i = 0; i < G_N_ELEMENTS(array_types); i++) {
    if (!g_str_equal(array_types[i].name, name)) continue;
    *bytes = array_types[i].bytes;
    return array_types[i].name;
  }
  return NULL;
}

const char *array_type_name(size_t index) {
  return index < G_N_ELEMENTS(array_types) ? array_types[index].name : NULL;
}

const char *array_type_in_code(const char *name) {
  size_t i = 0;
  while (!g_str_equal(array_types[i].name, name)) i++;
  return array_types[i].in_code;
}
