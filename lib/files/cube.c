/* The .cube format: keywords, and then the entries of a 1-D table, a 3-D table or both. */
#include "files/cube.h"

#include "files/position.h"

#include <math.h>
#include <string.h>

enum { MAX_CUBE_SIZE = 256, MAX_SHAPER_SIZE = 65536 };

/* Black and white in video range, as shares of a 10-bit code. */
static const double video_black = 64 / 1023.0, video_white = 940 / 1023.0;

typedef struct {
  position at;
  lut_tables tables;
  /* The cube's domain if the file turns out to have no shaper. DOMAIN_MIN and DOMAIN_MAX belong to
   * whichever table comes first, and that is known only at the end. */
  lut_domain of_cube_alone;
  bool takes_video_range, gives_video_range;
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
  const double side = self->tables.cube.size;
  return (guint)(self->tables.shaper.size + side * side * side);
}

static tfcap_status read_entry(cube *self, const char *line) {
  double color[3] = {0};
  if (expected_entries(self) == 0)
    return FAIL_AT(self->at, "LUT_3D_SIZE or LUT_1D_SIZE must come before the table");
  if (self->entries->len == expected_entries(self))
    return FAIL_AT(self->at, "the table has more than its %u entries", expected_entries(self));
  TRY(read_numbers(self, line, line, 3, color));
  g_array_append_vals(self->entries,
                      (float[]){(float)color[0], (float)color[1], (float)color[2], 0}, 1);
  return TFCAP_OK;
}

static tfcap_status read_size(cube *self, const char *line, const char *rest, lut_table *table) {
  const bool is_cube = table == &self->tables.cube;
  const char *word = is_cube ? "LUT_3D_SIZE" : "LUT_1D_SIZE";
  const int most = is_cube ? MAX_CUBE_SIZE : MAX_SHAPER_SIZE;
  if (table->size != 0) return FAIL_AT(self->at, "%s is given twice", word);
  if (!is_cube && self->entries->len)
    return FAIL_AT(self->at, "%s must come before the table", word);
  TRY(read_numbers(self, line, rest, 1, &table->size));
  if (table->size >= 2 && table->size <= most && table->size == floor(table->size)) return TFCAP_OK;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return FAIL_AT(self->at, "%s is %s, outside its range of 2 to %d", word,
                 g_ascii_dtostr(text, sizeof text, table->size), most);
}

static tfcap_status read_range(cube *self, const char *line, const char *rest, lut_table *table) {
  double range[2] = {0};
  TRY(read_numbers(self, line, rest, 2, range));
  table->domain = (lut_domain){{range[0], range[0], range[0]}, {range[1], range[1], range[1]}};
  if (table == &self->tables.cube) self->of_cube_alone = table->domain;
  return TFCAP_OK;
}

static tfcap_status read_end(cube *self, const char *line, const char *rest, bool high) {
  lut_domain *shaper = &self->tables.shaper.domain, *alone = &self->of_cube_alone;
  double *end = high ? shaper->high : shaper->low;
  TRY(read_numbers(self, line, rest, 3, end));
  memcpy(high ? alone->high : alone->low, end, sizeof alone->low);
  return TFCAP_OK;
}

static tfcap_status read_keyword(cube *self, const char *line, const char *start) {
  const char *rest = start + strcspn(start, " \t\r");
  g_autofree char *word = g_ascii_strup(start, rest - start);
  lut_tables *tables = &self->tables;
  if (g_str_equal(word, "LUT_1D_SIZE")) return read_size(self, line, rest, &tables->shaper);
  if (g_str_equal(word, "LUT_3D_SIZE")) return read_size(self, line, rest, &tables->cube);
  if (g_str_equal(word, "LUT_1D_INPUT_RANGE")) return read_range(self, line, rest, &tables->shaper);
  if (g_str_equal(word, "LUT_3D_INPUT_RANGE")) return read_range(self, line, rest, &tables->cube);
  if (g_str_equal(word, "DOMAIN_MIN")) return read_end(self, line, rest, false);
  if (g_str_equal(word, "DOMAIN_MAX")) return read_end(self, line, rest, true);
  if (g_str_equal(word, "LUT_IN_VIDEO_RANGE"))
    self->takes_video_range = true;
  else if (g_str_equal(word, "LUT_OUT_VIDEO_RANGE"))
    self->gives_video_range = true;
  else if (!g_str_equal(word, "TITLE") && !g_str_equal(word, "BMD_TITLE"))
    return FAIL_AT(self->at, "unknown keyword '%.64s'", word);
  return TFCAP_OK;
}

static double from_video_range(double value) {
  return CLAMP((value - video_black) / (video_white - video_black), -(double)G_MAXFLOAT,
               (double)G_MAXFLOAT);
}

/* Stages have black at 0 and white at 1. These two functions rescale a table in video range once,
 * so that no pixel has to be rescaled. */
static void rescale_input(cube *self) {
  lut_tables *tables = &self->tables;
  lut_domain *first = tables->shaper.size != 0 ? &tables->shaper.domain : &tables->cube.domain;
  for (int c = 0; c < 3; c++) {
    first->low[c] = from_video_range(first->low[c]);
    first->high[c] = from_video_range(first->high[c]);
  }
}

static void rescale_output(cube *self) {
  const size_t start_of_last = self->tables.cube.size != 0 ? (size_t)self->tables.shaper.size : 0;
  float *numbers = &g_array_index(self->entries, float, 0);
  for (size_t i = start_of_last; i < self->entries->len; i++)
    for (size_t c = 0; c < 3; c++) numbers[4 * i + c] = (float)from_video_range(numbers[4 * i + c]);
}

static tfcap_status check_domain(const cube *self, const lut_table *table) {
  for (int c = 0; table->size != 0 && c < 3; c++)
    if ((float)table->domain.low[c] >= (float)table->domain.high[c])
      return FAIL_AT(self->at, "the table's domain is empty");
  return TFCAP_OK;
}

tfcap_status lut_parse_cube(char *text, const char *origin, lut_file *out) {
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, 4 * sizeof(float));
  const lut_domain unit = {.high = {1, 1, 1}};
  cube self = {{origin, 0, 1}, {{0, unit}, {0, unit}}, unit, .entries = entries};
  for (char *line = NULL; (line = strsep(&text, "\n"));) {
    const char *start = skip_spaces(line);
    self.at.line++;
    if (*start && *start != '#')
      TRY(g_ascii_isalpha(*start) ? read_keyword(&self, line, start) : read_entry(&self, line));
  }
  if (expected_entries(&self) == 0)
    return FAIL_AT(self.at, "the file has no LUT_3D_SIZE or LUT_1D_SIZE");
  if (entries->len < expected_entries(&self))
    return FAIL_AT(self.at, "the table ends after %u of its %u entries", entries->len,
                   expected_entries(&self));
  if (self.tables.shaper.size == 0) self.tables.cube.domain = self.of_cube_alone;
  if (self.takes_video_range) rescale_input(&self);
  if (self.gives_video_range) rescale_output(&self);
  TRY(check_domain(&self, &self.tables.shaper));
  TRY(check_domain(&self, &self.tables.cube));

  gsize count = 0;
  void *table = g_array_steal(entries, &count);
  *out = (lut_file){self.tables, g_bytes_new_take(table, count * 4 * sizeof(float))};
  return TFCAP_OK;
}
