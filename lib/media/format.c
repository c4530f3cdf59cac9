#include "media/format.h"

// clang-format off
#define PLANAR(a, b, c, step)        {{a, 0, step}, {b, 0, step}, {c, 0, step}}
#define PLANAR_4(a, b, c, step)      {{a, 0, step}, {b, 0, step}, {c, 0, step}, {3, 0, step}}
#define SEMI_PLANAR(cb, cr, step)    {{0, 0, step}, {1, cb, 2 * (step)}, {1, cr, 2 * (step)}}
#define PACKED_422(y, cb, cr, step)  {{0, y, step}, {0, cb, 2 * (step)}, {0, cr, 2 * (step)}}
#define PACKED_3(r, g, b)            {{0, r, 3}, {0, g, 3}, {0, b, 3}}
#define PACKED_4(r, g, b, a, step)   {{0, r, step}, {0, g, step}, {0, b, step}, {0, a, step}}
#define FIELDS_3(r, g, b, green_bits, step) \
  {{0, r, step}, {0, g, step, green_bits}, {0, b, step}}, .packing = PACKING_FIELDS
#define FIELDS_4(a, b, c) \
  {{0, a, 4}, {0, b, 4}, {0, c, 4}, {0, 30, 4, 2}}, .packing = PACKING_FIELDS
#define BIG .big_endian = true
#define BAYER(suffix, bits, step)                                                       \
  {"rggb" suffix, 0, FAMILY_GRAY, bits, 0, 1, 1, {{0, 0, step}}, .mosaic = 1},          \
  {"grbg" suffix, 0, FAMILY_GRAY, bits, 0, 1, 1, {{0, 0, step}}, .mosaic = 2},          \
  {"gbrg" suffix, 0, FAMILY_GRAY, bits, 0, 1, 1, {{0, 0, step}}, .mosaic = 3},          \
  {"bggr" suffix, 0, FAMILY_GRAY, bits, 0, 1, 1, {{0, 0, step}}, .mosaic = 4}

static const pixel_format formats[] = {
  /* name      CUDA  family    bits shift sub components               alpha */
  {"NV12",        24, FAMILY_YUV,   8, 0, 2, 2, SEMI_PLANAR(0, 1, 1)},
  {"NV21",        24, FAMILY_YUV,   8, 0, 2, 2, SEMI_PLANAR(1, 0, 1)},
  {"NV16",         0, FAMILY_YUV,   8, 0, 2, 1, SEMI_PLANAR(0, 1, 1)},
  {"I420",        24, FAMILY_YUV,   8, 0, 2, 2, PLANAR(0, 1, 2, 1)},
  {"YV12",        24, FAMILY_YUV,   8, 0, 2, 2, PLANAR(0, 2, 1, 1)},
  {"Y42B",        24, FAMILY_YUV,   8, 0, 2, 1, PLANAR(0, 1, 2, 1)},
  {"Y444",        24, FAMILY_YUV,   8, 0, 1, 1, PLANAR(0, 1, 2, 1)},
  {"YUY2",        24, FAMILY_YUV,   8, 0, 2, 1, PACKED_422(0, 1, 3, 2)},
  {"UYVY",        24, FAMILY_YUV,   8, 0, 2, 1, PACKED_422(1, 0, 2, 2)},
  {"NV61",         0, FAMILY_YUV,   8, 0, 2, 1, SEMI_PLANAR(1, 0, 1)},
  {"NV24",         0, FAMILY_YUV,   8, 0, 1, 1, SEMI_PLANAR(0, 1, 1)},
  {"YVYU",         0, FAMILY_YUV,   8, 0, 2, 1, PACKED_422(0, 3, 1, 2)},
  {"VYUY",         0, FAMILY_YUV,   8, 0, 2, 1, PACKED_422(1, 2, 0, 2)},
  {"v308",         0, FAMILY_YUV,   8, 0, 1, 1, PACKED_3(0, 1, 2)},
  {"IYU2",         0, FAMILY_YUV,   8, 0, 1, 1, PACKED_3(1, 0, 2)},
  {"v210",         0, FAMILY_YUV,  10, 0, 2, 1, PACKED_422(1, 0, 2, 2), .packing = PACKING_GROUPS},
  {"P010_10LE",   24, FAMILY_YUV,  10, 6, 2, 2, SEMI_PLANAR(0, 2, 2)},
  {"I420_10LE",   24, FAMILY_YUV,  10, 0, 2, 2, PLANAR(0, 1, 2, 2)},
  {"I422_10LE",   24, FAMILY_YUV,  10, 0, 2, 1, PLANAR(0, 1, 2, 2)},
  {"Y444_10LE",   24, FAMILY_YUV,  10, 0, 1, 1, PLANAR(0, 1, 2, 2)},
  {"Y210",         0, FAMILY_YUV,  10, 6, 2, 1, PACKED_422(0, 2, 6, 4)},
  {"P012_LE",     24, FAMILY_YUV,  12, 4, 2, 2, SEMI_PLANAR(0, 2, 2)},
  {"I420_12LE",   24, FAMILY_YUV,  12, 0, 2, 2, PLANAR(0, 1, 2, 2)},
  {"I422_12LE",   24, FAMILY_YUV,  12, 0, 2, 1, PLANAR(0, 1, 2, 2)},
  {"Y444_12LE",   24, FAMILY_YUV,  12, 0, 1, 1, PLANAR(0, 1, 2, 2)},
  {"Y212_LE",      0, FAMILY_YUV,  12, 4, 2, 1, PACKED_422(0, 2, 6, 4)},
  {"P016_LE",     24, FAMILY_YUV,  16, 0, 2, 2, SEMI_PLANAR(0, 2, 2)},
  {"Y444_16LE",   24, FAMILY_YUV,  16, 0, 1, 1, PLANAR(0, 1, 2, 2)},
  {"v216",         0, FAMILY_YUV,  16, 0, 2, 1, PACKED_422(2, 0, 4, 4)},
  {"Y41B",         0, FAMILY_YUV,   8, 0, 4, 1, PLANAR(0, 1, 2, 1)},
  {"Y216_LE",      0, FAMILY_YUV,  16, 0, 2, 1, PACKED_422(0, 2, 6, 4)},
  {"I420_10BE",    0, FAMILY_YUV,  10, 0, 2, 2, PLANAR(0, 1, 2, 2), BIG},
  {"I422_10BE",    0, FAMILY_YUV,  10, 0, 2, 1, PLANAR(0, 1, 2, 2), BIG},
  {"Y444_10BE",    0, FAMILY_YUV,  10, 0, 1, 1, PLANAR(0, 1, 2, 2), BIG},
  {"I420_12BE",    0, FAMILY_YUV,  12, 0, 2, 2, PLANAR(0, 1, 2, 2), BIG},
  {"I422_12BE",    0, FAMILY_YUV,  12, 0, 2, 1, PLANAR(0, 1, 2, 2), BIG},
  {"Y444_12BE",    0, FAMILY_YUV,  12, 0, 1, 1, PLANAR(0, 1, 2, 2), BIG},
  {"Y444_16BE",    0, FAMILY_YUV,  16, 0, 1, 1, PLANAR(0, 1, 2, 2), BIG},
  {"A420",         0, FAMILY_YUV,   8, 0, 2, 2, PLANAR_4(0, 1, 2, 1), true},
  {"A422",         0, FAMILY_YUV,   8, 0, 2, 1, PLANAR_4(0, 1, 2, 1), true},
  {"A444",         0, FAMILY_YUV,   8, 0, 1, 1, PLANAR_4(0, 1, 2, 1), true},
  {"A420_10LE",    0, FAMILY_YUV,  10, 0, 2, 2, PLANAR_4(0, 1, 2, 2), true},
  {"A422_10LE",    0, FAMILY_YUV,  10, 0, 2, 1, PLANAR_4(0, 1, 2, 2), true},
  {"A444_10LE",    0, FAMILY_YUV,  10, 0, 1, 1, PLANAR_4(0, 1, 2, 2), true},
  {"A420_12LE",    0, FAMILY_YUV,  12, 0, 2, 2, PLANAR_4(0, 1, 2, 2), true},
  {"A422_12LE",    0, FAMILY_YUV,  12, 0, 2, 1, PLANAR_4(0, 1, 2, 2), true},
  {"A444_12LE",    0, FAMILY_YUV,  12, 0, 1, 1, PLANAR_4(0, 1, 2, 2), true},
  {"A420_16LE",    0, FAMILY_YUV,  16, 0, 2, 2, PLANAR_4(0, 1, 2, 2), true},
  {"A422_16LE",    0, FAMILY_YUV,  16, 0, 2, 1, PLANAR_4(0, 1, 2, 2), true},
  {"A444_16LE",    0, FAMILY_YUV,  16, 0, 1, 1, PLANAR_4(0, 1, 2, 2), true},
  {"A420_10BE",    0, FAMILY_YUV,  10, 0, 2, 2, PLANAR_4(0, 1, 2, 2), true, BIG},
  {"A422_10BE",    0, FAMILY_YUV,  10, 0, 2, 1, PLANAR_4(0, 1, 2, 2), true, BIG},
  {"A444_10BE",    0, FAMILY_YUV,  10, 0, 1, 1, PLANAR_4(0, 1, 2, 2), true, BIG},
  {"AV12",         0, FAMILY_YUV,   8, 0, 2, 2, {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}, {2, 0, 1}}, true},
  {"AYUV",         0, FAMILY_YUV,   8, 0, 1, 1, PACKED_4(1, 2, 3, 0, 4), true},
  {"VUYA",        26, FAMILY_YUV,   8, 0, 1, 1, PACKED_4(2, 1, 0, 3, 4), true},
  {"AYUV64",       0, FAMILY_YUV,  16, 0, 1, 1, PACKED_4(2, 4, 6, 0, 8), true},
  {"Y410",         0, FAMILY_YUV,  10, 0, 1, 1, FIELDS_4(10, 0, 20), .alpha = true},
  {"Y412_LE",      0, FAMILY_YUV,  12, 4, 1, 1, PACKED_4(2, 0, 4, 6, 8), true},
  {"Y416_LE",      0, FAMILY_YUV,  16, 0, 1, 1, PACKED_4(2, 0, 4, 6, 8), true},
  {"RGBA",        24, FAMILY_RGB,   8, 0, 1, 1, PACKED_4(0, 1, 2, 3, 4), true},
  {"BGRA",        24, FAMILY_RGB,   8, 0, 1, 1, PACKED_4(2, 1, 0, 3, 4), true},
  {"ARGB",        24, FAMILY_RGB,   8, 0, 1, 1, PACKED_4(1, 2, 3, 0, 4), true},
  {"ABGR",        24, FAMILY_RGB,   8, 0, 1, 1, PACKED_4(3, 2, 1, 0, 4), true},
  {"RGBx",        24, FAMILY_RGB,   8, 0, 1, 1, PACKED_4(0, 1, 2, 3, 4)},
  {"BGRx",        24, FAMILY_RGB,   8, 0, 1, 1, PACKED_4(2, 1, 0, 3, 4)},
  {"xRGB",         0, FAMILY_RGB,   8, 0, 1, 1, PACKED_4(1, 2, 3, 0, 4)},
  {"xBGR",         0, FAMILY_RGB,   8, 0, 1, 1, PACKED_4(3, 2, 1, 0, 4)},
  {"RGB",         24, FAMILY_RGB,   8, 0, 1, 1, PACKED_3(0, 1, 2)},
  {"BGR",         24, FAMILY_RGB,   8, 0, 1, 1, PACKED_3(2, 1, 0)},
  {"RGBP",        24, FAMILY_RGB,   8, 0, 1, 1, PLANAR(0, 1, 2, 1)},
  {"BGRP",        24, FAMILY_RGB,   8, 0, 1, 1, PLANAR(2, 1, 0, 1)},
  {"GBR",         24, FAMILY_RGB,   8, 0, 1, 1, PLANAR(2, 0, 1, 1)},
  {"GBR_10LE",    24, FAMILY_RGB,  10, 0, 1, 1, PLANAR(2, 0, 1, 2)},
  {"GBR_12LE",    24, FAMILY_RGB,  12, 0, 1, 1, PLANAR(2, 0, 1, 2)},
  {"RGBA64_LE",    0, FAMILY_RGB,  16, 0, 1, 1, PACKED_4(0, 2, 4, 6, 8), true},
  {"BGRA64_LE",    0, FAMILY_RGB,  16, 0, 1, 1, PACKED_4(4, 2, 0, 6, 8), true},
  {"ARGB64_LE",    0, FAMILY_RGB,  16, 0, 1, 1, PACKED_4(2, 4, 6, 0, 8), true},
  {"ABGR64_LE",    0, FAMILY_RGB,  16, 0, 1, 1, PACKED_4(6, 4, 2, 0, 8), true},
  {"RGBA64_BE",    0, FAMILY_RGB,  16, 0, 1, 1, PACKED_4(0, 2, 4, 6, 8), true, BIG},
  {"GBR_16LE",    24, FAMILY_RGB,  16, 0, 1, 1, PLANAR(2, 0, 1, 2)},
  {"GBRA",        24, FAMILY_RGB,   8, 0, 1, 1, PLANAR_4(2, 0, 1, 1), true},
  {"GBRA_10LE",    0, FAMILY_RGB,  10, 0, 1, 1, PLANAR_4(2, 0, 1, 2), true},
  {"GBRA_12LE",    0, FAMILY_RGB,  12, 0, 1, 1, PLANAR_4(2, 0, 1, 2), true},
  {"GBRA_10BE",    0, FAMILY_RGB,  10, 0, 1, 1, PLANAR_4(2, 0, 1, 2), true, BIG},
  {"GBRA_12BE",    0, FAMILY_RGB,  12, 0, 1, 1, PLANAR_4(2, 0, 1, 2), true, BIG},
  {"GBR_10BE",     0, FAMILY_RGB,  10, 0, 1, 1, PLANAR(2, 0, 1, 2), BIG},
  {"GBR_12BE",     0, FAMILY_RGB,  12, 0, 1, 1, PLANAR(2, 0, 1, 2), BIG},
  {"GBR_16BE",     0, FAMILY_RGB,  16, 0, 1, 1, PLANAR(2, 0, 1, 2), BIG},
  {"ARGB64",       0, FAMILY_RGB,  16, 0, 1, 1, PACKED_4(2, 4, 6, 0, 8), true},
  {"RGB10A2_LE",  24, FAMILY_RGB,  10, 0, 1, 1, FIELDS_4(0, 10, 20), .alpha = true},
  {"BGR10A2_LE",  24, FAMILY_RGB,  10, 0, 1, 1, FIELDS_4(20, 10, 0), .alpha = true},
  {"RGB10x2_LE",   0, FAMILY_RGB,  10, 0, 1, 1, FIELDS_4(0, 10, 20)},
  {"BGR10x2_LE",   0, FAMILY_RGB,  10, 0, 1, 1, FIELDS_4(20, 10, 0)},
  {"r210",         0, FAMILY_RGB,  10, 0, 1, 1, FIELDS_3(20, 10, 0, 10, 4), BIG},
  {"RGB16",        0, FAMILY_RGB,   5, 0, 1, 1, FIELDS_3(11, 5, 0, 6, 2)},
  {"BGR16",        0, FAMILY_RGB,   5, 0, 1, 1, FIELDS_3(0, 5, 11, 6, 2)},
  {"RGB15",        0, FAMILY_RGB,   5, 0, 1, 1, FIELDS_3(10, 5, 0, 5, 2)},
  {"BGR15",        0, FAMILY_RGB,   5, 0, 1, 1, FIELDS_3(0, 5, 10, 5, 2)},
  {"GRAY8",        0, FAMILY_GRAY,  8, 0, 1, 1, {{0, 0, 1}}},
  {"GRAY16_LE",    0, FAMILY_GRAY, 16, 0, 1, 1, {{0, 0, 2}}},
  {"GRAY16_BE",    0, FAMILY_GRAY, 16, 0, 1, 1, {{0, 0, 2}}, BIG},
  {"GRAY10_LE16",  0, FAMILY_GRAY, 10, 0, 1, 1, {{0, 0, 2}}},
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

bool tfcap_format_in_gst_cuda(const char *name, unsigned minor) {
  const pixel_format *format = name ? format_find(name) : NULL;
  return format && format->cuda_since && minor >= format->cuda_since;
}

bool format_is_grouped(const pixel_format *format) { return format->packing == PACKING_GROUPS; }

int format_group_width(const pixel_format *format) {
  return format_is_grouped(format) ? 6 : format->sub_x;
}

int format_component_bits(const pixel_format *format, int component) {
  const int own = format->components[component].bits;
  return own ? own : format->bits;
}

int format_plane_sub_y(const pixel_format *format, int plane) {
  const bool is_chroma =
      plane == format->components[1].plane || plane == format->components[2].plane;
  return is_chroma ? format->sub_y : 1;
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
