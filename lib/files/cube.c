#include "files/cube.h"

#include "files/position.h"

#include <math.h>
#include <string.h>

enum { MAX_CUBE_SIZE = 256, MAX_CUBE_MEBIBYTES = 512 };

typedef struct {
  position at;
  double size, low[3], high[3];
  GArray *entries; /* Of four floats. */
} cube;

static const char *skip_spaces(const char *c) { return c + strspn(c, " \t\r"); }

static tfcap_status read_numbers(const cube *self, const char *line, const char *c, int count,
                                 double *out) {
  position at = self->at;
  for (int i = 0; i <= count; i++) {
    char *end = NULL;
    c = skip_spaces(c);
    at.column = (int)(c - line) + 1;
    if (i == count && (!*c || *c == '#')) return TFCAP_OK;
    if (i == count) break;
    out[i] = g_ascii_strtod(c, &end);
    if (end == c || !strchr(" \t\r#", *end) || !(fabs(out[i]) <= (double)G_MAXFLOAT)) break;
    c = end;
  }
  return FAIL_AT(at, "expected %d %s", count,
                 count == 1 ? "number" : "numbers, with a decimal point");
}

static guint expected_entries(const cube *self) {
  return (guint)(self->size * self->size * self->size);
}

static tfcap_status read_entry(cube *self, const char *line) {
  double color[3] = {0};
  if (self->size == 0) return FAIL_AT(self->at, "LUT_3D_SIZE must come before the table");
  if (self->entries->len == expected_entries(self))
    return FAIL_AT(self->at, "the table has more than its %u entries", expected_entries(self));
  TRY(read_numbers(self, line, line, 3, color));
  g_array_append_vals(self->entries,
                      (float[]){(float)color[0], (float)color[1], (float)color[2], 0}, 1);
  return TFCAP_OK;
}

static tfcap_status read_size(cube *self, const char *line, const char *rest) {
  if (self->size != 0) return FAIL_AT(self->at, "LUT_3D_SIZE is given twice");
  TRY(read_numbers(self, line, rest, 1, &self->size));
  if (self->size >= 2 && self->size <= MAX_CUBE_SIZE && self->size == floor(self->size))
    return TFCAP_OK;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return FAIL_AT(self->at, "LUT_3D_SIZE is %s, outside its range of 2 to %d",
                 g_ascii_dtostr(text, sizeof text, self->size), MAX_CUBE_SIZE);
}

static tfcap_status read_keyword(cube *self, const char *line, const char *start) {
  const char *rest = start + strcspn(start, " \t\r");
  g_autofree char *word = g_ascii_strup(start, rest - start);
  double range[2] = {0};
  if (g_str_equal(word, "LUT_3D_SIZE")) return read_size(self, line, rest);
  if (g_str_equal(word, "DOMAIN_MIN")) return read_numbers(self, line, rest, 3, self->low);
  if (g_str_equal(word, "DOMAIN_MAX")) return read_numbers(self, line, rest, 3, self->high);
  if (g_str_equal(word, "TITLE")) return TFCAP_OK;
  if (g_str_has_prefix(word, "LUT_1D_"))
    return FAIL_AT(self->at, "1-D tables are not supported: export the grade as one 3-D table");
  /* Flags that say which levels the table was made for; they change nothing in it. */
  if (g_str_equal(word, "LUT_IN_VIDEO_RANGE") || g_str_equal(word, "LUT_OUT_VIDEO_RANGE"))
    return TFCAP_OK;
  if (!g_str_equal(word, "LUT_3D_INPUT_RANGE"))
    return FAIL_AT(self->at, "unknown keyword '%.64s'", word);
  TRY(read_numbers(self, line, rest, 2, range));
  for (int i = 0; i < 3; i++) self->low[i] = range[0], self->high[i] = range[1];
  return TFCAP_OK;
}

tfcap_status cube_parse(char *text, const char *origin, cube_file *out) {
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, 4 * sizeof(float));
  cube self = {{origin, 0, 1}, .high = {1, 1, 1}, .entries = entries};
  for (char *line = NULL; (line = strsep(&text, "\n"));) {
    const char *start = skip_spaces(line);
    self.at.line++;
    if (*start && *start != '#')
      TRY(g_ascii_isalpha(*start) ? read_keyword(&self, line, start) : read_entry(&self, line));
  }
  if (self.size == 0) return FAIL_AT(self.at, "the file has no LUT_3D_SIZE");
  if (entries->len < expected_entries(&self))
    return FAIL_AT(self.at, "the table ends after %u of its %u entries", entries->len,
                   expected_entries(&self));
  for (int i = 0; i < 3; i++)
    if ((float)self.low[i] >= (float)self.high[i])
      return FAIL_AT(self.at, "the table's domain is empty");

  gsize count = 0;
  void *table = g_array_steal(entries, &count);
  *out = (cube_file){self.size, .entries = g_bytes_new_take(table, count * 4 * sizeof(float))};
  memcpy(out->low, self.low, sizeof self.low);
  memcpy(out->high, self.high, sizeof self.high);
  return TFCAP_OK;
}

tfcap_status cube_load(const char *path, cube_file *out) {
  g_autofree char *text = NULL;
  TRY(read_text(path, MAX_CUBE_MEBIBYTES, &text));
  return cube_parse(text, path, out);
}
