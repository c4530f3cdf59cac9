/* After the signature, version and length comes a Python literal, such as
 * {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), } */
#include "files/npy_header.h"

#include "media/media.h"

#include <string.h>

#define FAIL_DAMAGED(expected) \
  FAIL(TFCAP_ERROR_INVALID, "the .npy header is damaged: expected %s", expected)

static const char *const types[][2] = {
    {"b1", "uint8"},   {"u1", "uint8"},   {"u2", "uint16"},  {"u4", "uint32"},   {"u8", "uint64"},
    {"i1", "int8"},    {"i2", "int16"},   {"i4", "int32"},   {"i8", "int64"},    {"f2", "float16"},
    {"f4", "float32"}, {"f8", "float64"}, {"c8", "float32"}, {"c16", "float64"},
};

static void skip_spaces(char **c) { *c += strspn(*c, " \t\r\n"); }

static bool take(char **c, const char *token) {
  skip_spaces(c);
  if (strncmp(*c, token, strlen(token)) != 0) return false;
  *c += strlen(token);
  return true;
}

/* Takes a quoted string, and overwrites its closing quote with a zero. Returns NULL if no string
 * comes next. */
static const char *take_string(char **c) {
  if (!take(c, "'") && !take(c, "\"")) return NULL;
  char *start = *c, *end = strchr(start, start[-1]);
  if (!end) return NULL;
  *end = 0;
  *c = end + 1;
  return start;
}

/* Takes the comma after an item of a list. Returns false if neither that nor `closer` comes
 * next. */
static bool take_separator(char **c, char closer) { return take(c, ",") || **c == closer; }

static tfcap_status fail_type(const char *code) {
  if (*code == 'O') return FAIL(TFCAP_ERROR_INVALID, "arrays of Python objects are not supported");
  if (*code == 'S' || *code == 'U')
    return FAIL(TFCAP_ERROR_INVALID, "arrays of strings are not supported");
  return FAIL(TFCAP_ERROR_INVALID, "numpy's type '%.32s' is not supported", code);
}

static tfcap_status read_type(char **c, npy_header *self) {
  if (take(c, "[")) return FAIL(TFCAP_ERROR_INVALID, "structured arrays are not supported");
  const char *code = take_string(c);
  if (!code) return FAIL_DAMAGED("a type");
  self->swapped = *code == (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<');
  if (*code && strchr("<>|=", *code)) code++;
  self->is_bool = *code == 'b';
  self->is_complex = *code == 'c';
  for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
    if (!g_str_equal(types[i][0], code)) continue;
    self->array.type = array_type_find(types[i][1], &self->number_bytes);
    return TFCAP_OK;
  }
  return fail_type(code);
}

static tfcap_status read_order(char **c, npy_header *self) {
  self->fortran_order = take(c, "True");
  return self->fortran_order || take(c, "False") ? TFCAP_OK : FAIL_DAMAGED("True or False");
}

static tfcap_status add_dimension(array_file *array, size_t length) {
  if (array->rank == TFCAP_MAX_RANK)
    return FAIL(TFCAP_ERROR_LIMIT, "the array is past the limit of %d dimensions", TFCAP_MAX_RANK);
  array->shape[array->rank++] = length;
  return TFCAP_OK;
}

static tfcap_status read_shape(char **c, npy_header *self) {
  if (!take(c, "(")) return FAIL_DAMAGED("a shape");
  while (!take(c, ")")) {
    if (!g_ascii_isdigit(**c)) return FAIL_DAMAGED("a length in the shape");
    guint64 length = g_ascii_strtoull(*c, c, 10);
    TRY(add_dimension(&self->array, MIN(length, G_MAXSIZE)));
    take(c, "L"); /* Python 2's long integers. */
    if (!take_separator(c, ')')) return FAIL_DAMAGED("',' or ')'");
  }
  return self->array.rank ? TFCAP_OK : add_dimension(&self->array, 1);
}

static tfcap_status read_dictionary(char *c, npy_header *self) {
  static const struct {
    const char *key;
    tfcap_status (*read)(char **c, npy_header *self);
  } entries[] = {{"descr", read_type}, {"fortran_order", read_order}, {"shape", read_shape}};
  static const char each_once[] = "descr, fortran_order and shape, once each";
  bool seen[G_N_ELEMENTS(entries)] = {false};
  if (!take(&c, "{")) return FAIL_DAMAGED("'{'");
  for (size_t count = 0; count < G_N_ELEMENTS(entries); count++) {
    const char *key = take_string(&c);
    size_t i = 0;
    while (i < G_N_ELEMENTS(entries) && g_strcmp0(entries[i].key, key) != 0) i++;
    if (i == G_N_ELEMENTS(entries) || seen[i]) return FAIL_DAMAGED(each_once);
    seen[i] = true;
    if (!take(&c, ":")) return FAIL_DAMAGED("':'");
    TRY(entries[i].read(&c, self));
    if (!take_separator(&c, '}')) return FAIL_DAMAGED("',' or '}'");
  }
  if (!take(&c, "}")) return FAIL_DAMAGED("'}'");
  skip_spaces(&c);
  return *c ? FAIL_DAMAGED("nothing after '}'") : TFCAP_OK;
}

/* Finds the dictionary, which ends where the data begins. */
static tfcap_status read_preamble(const guint8 *file, size_t bytes, size_t *begin, size_t *end) {
  enum { MAJOR = sizeof NPY_SIGNATURE - 1, MINOR, LENGTH, LONGEST = LENGTH + 4 };
  if (bytes < MAJOR || memcmp(file, NPY_SIGNATURE, MAJOR) != 0)
    return FAIL(TFCAP_ERROR_INVALID, "this is not a .npy file");
  if (bytes < LONGEST) return FAIL(TFCAP_ERROR_INVALID, "the .npy header is cut short");
  if (file[MAJOR] < 1 || file[MAJOR] > 3 || file[MINOR] != 0)
    return FAIL(TFCAP_ERROR_INVALID, "version %d.%d of the .npy format is not supported",
                file[MAJOR], file[MINOR]);
  size_t length = 0;
  *begin = file[MAJOR] == 1 ? LENGTH + 2 : LONGEST;
  for (size_t i = *begin; i-- > LENGTH;) length = length << 8 | file[i];
  if (length > NPY_MAX_HEADER_BYTES - *begin)
    return FAIL(TFCAP_ERROR_LIMIT, "the .npy header is past the limit of %d bytes",
                NPY_MAX_HEADER_BYTES);
  *end = *begin + length;
  return *end > bytes ? FAIL(TFCAP_ERROR_INVALID, "the .npy header is cut short") : TFCAP_OK;
}

static tfcap_status measure_data(npy_header *self, size_t available) {
  self->data_bytes = self->number_bytes;
  for (int i = 0; i < self->array.rank; i++) {
    if (self->array.shape[i] == 0) return FAIL(TFCAP_ERROR_INVALID, "the array has no elements");
    if (!g_size_checked_mul(&self->data_bytes, self->data_bytes, self->array.shape[i]) ||
        self->data_bytes > (size_t)MAX_ARRAY_MEBIBYTES << 20)
      return FAIL(TFCAP_ERROR_LIMIT, "the array's shape is past the limit of %d MiB",
                  MAX_ARRAY_MEBIBYTES);
  }
  if (self->data_bytes > available)
    return FAIL(TFCAP_ERROR_INVALID, "the data is cut short, at %zu of its %zu bytes", available,
                self->data_bytes);
  return TFCAP_OK;
}

tfcap_status npy_header_parse(GBytes *start, size_t file_bytes, npy_header *out) {
  size_t bytes = 0, begin = 0;
  const guint8 *file = g_bytes_get_data(start, &bytes);
  *out = (npy_header){0};
  TRY(read_preamble(file, MIN(bytes, file_bytes), &begin, &out->data_offset));
  g_autofree char *text = g_strndup((const char *)file + begin, out->data_offset - begin);
  TRY(read_dictionary(text, out));
  if (out->is_complex)
    TRY_AT(add_dimension(&out->array, 2), "with a dimension for the parts of complex numbers");
  return measure_data(out, file_bytes - out->data_offset);
}
