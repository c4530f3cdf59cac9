#include "lang/scalar.h"

#include "lang/evaluate.h"

#include <float.h>
#include <string.h>

/* Numbers are doubles, which hold every whole number up to this one exactly. */
#define MOST_EXACT 0x1p53

static const scalar_type types[] = {
    {"bool", 1, false, 0, 1},
    {"i8", 1, false, INT8_MIN, INT8_MAX},
    {"u8", 1, false, 0, UINT8_MAX},
    {"i16", 2, false, INT16_MIN, INT16_MAX},
    {"u16", 2, false, 0, UINT16_MAX},
    {"i32", 4, false, INT32_MIN, INT32_MAX},
    {"u32", 4, false, 0, UINT32_MAX},
    {"i64", 8, false, -MOST_EXACT, MOST_EXACT},
    {"u64", 8, false, 0, MOST_EXACT},
    {"usize", sizeof(size_t), false, 0, MOST_EXACT},
    {"f32", 4, true, -FLT_MAX, FLT_MAX},
    {"f64", 8, true, -DBL_MAX, DBL_MAX},
};

const scalar_type *scalar_type_find(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
    if (g_str_equal(types[i].name, name)) return &types[i];
  return NULL;
}

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN); /* Every CUDA host is little-endian. */

tfcap_status scalar_write(const scalar_type *type, double number, void *out) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  if (!type->is_float) number = round_down(number);
  if (!(number >= type->min && number <= type->max))
    return FAIL(TFCAP_ERROR_INVALID, "%s does not fit in %s",
                g_ascii_dtostr(text, sizeof text, number), type->name);
  if (!type->is_float)
    memcpy(out, &(int64_t){(int64_t)number}, type->bytes);
  else if (type->bytes == sizeof(float))
    memcpy(out, &(float){(float)number}, type->bytes);
  else
    memcpy(out, &number, type->bytes);
  return TFCAP_OK;
}
