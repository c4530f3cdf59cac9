#include "codegen/params.h"

#include <string.h>

typedef struct {
  char *memory;
  size_t offset;
} writer;

static void put(writer *self, const void *data, size_t bytes, size_t alignment) {
  self->offset = (self->offset + alignment - 1) / alignment * alignment;
  if (self->memory && data) memcpy(self->memory + self->offset, data, bytes);
  self->offset += bytes;
}

static void put_numbers(writer *self, const double *numbers, size_t count, bool is_float) {
  for (size_t i = 0; i < count; i++) {
    if (is_float)
      put(self, &(float){(float)numbers[i]}, sizeof(float), sizeof(float));
    else
      put(self, &(int){(int)numbers[i]}, sizeof(int), sizeof(int));
  }
}

/* Whether the parameter is compiled in as a constant. A structural choice is, so that the compiler
 * drops the code of the other choices. So is an int that is declared structural, so that it can
 * size an array. */
static bool is_constant(const stage *def, const tfcap_param *param) {
  if (param->choices) return !param->live;
  return param->type == TFCAP_TYPE_INT && !param->is_array &&
         g_hash_table_contains(def->constants, param);
}

static void declare(GString *text, const stage *def, const tfcap_param *param, const value *held) {
  static const char *const types[] = {[TFCAP_TYPE_FLOAT] = "float",
                                      [TFCAP_TYPE_INT] = "int",
                                      [TFCAP_TYPE_BOOL] = "int",
                                      [TFCAP_TYPE_ENUM] = "int",
                                      [TFCAP_TYPE_COLOR] = "Color",
                                      [TFCAP_TYPE_CUBE] = "Cube",
                                      [TFCAP_TYPE_REGIONS] = "RegionsLayout"};
  if (is_constant(def, param))
    g_string_append_printf(text, " static constexpr int %s = %d;", param->name,
                           (int)held->numbers[0]);
  else if (g_hash_table_contains(def->luts, param))
    g_string_append_printf(text, " tfcap::Lut<%d, %d> %s;", value_lut(held)->shaper.size != 0,
                           value_lut(held)->cube.size != 0, param->name);
  else if (param->is_array)
    g_string_append_printf(text, " %s %s[%zu]; static constexpr int %s_count = %zu;",
                           types[param->type], param->name, held->count, param->name, held->count);
  else
    g_string_append_printf(text, " %s %s;", types[param->type], param->name);
}

static void declare_choices(GString *text, const tfcap_param *param) {
  if (param->type != TFCAP_TYPE_ENUM) return;
  for (int i = 0; param->choices[i]; i++)
    g_string_append_printf(text, "constexpr int %s_%s = %d; ", param->name, param->choices[i], i);
}

static void put_color(writer *self, const op *user, const value *held) {
  double color[4];
  memcpy(color, held->numbers, sizeof color);
  if (user->channels != CHANNELS_RGBA) color_rgb_to_yuv(user->matrix, color);
  put_numbers(self, color, 4, true);
}

static void put_table(writer *self, const lut_table *table, const float *data) {
  CubeLayout cube;
  memset(&cube, 0, sizeof cube);
  cube.data = data;
  cube.size = (int)table->size;
  for (int i = 0; i < 3; i++) {
    cube.low[i] = (float)table->domain.low[i];
    cube.high[i] = (float)table->domain.high[i];
  }
  put(self, &cube, sizeof cube, G_ALIGNOF(CubeLayout));
}

static void put_lut(writer *self, const value *held, const param_memory *memory, bool with_shaper) {
  const lut_tables *tables = value_lut(held);
  const float *entries = memory ? g_hash_table_lookup(memory->tables, held->table) : NULL;
  put_table(self, &tables->cube, entries ? entries + 4 * (size_t)tables->shaper.size : NULL);
  if (with_shaper) put_table(self, &tables->shaper, entries);
}

static void walk_lets(const step *of, GString *text, writer *out) {
  const stage *def = step_stage(of);
  for (guint i = 0; i < def->lets->len; i++) {
    const stage_let *let = &g_array_index(def->lets, stage_let, i);
    if (text && let->is_constant)
      g_string_append_printf(text, " static constexpr int %s = %d;", let->name, (int)of->lets[i]);
    else if (text)
      g_string_append_printf(text, " %s %s;", let->is_int ? "int" : "float", let->name);
    if (!let->is_constant) put_numbers(out, &of->lets[i], 1, !let->is_int);
  }
}

static size_t walk(const op *user, const step *of, GString *text, char *args,
                   const param_memory *memory) {
  const stage *def = step_stage(of);
  writer out = {args};
  for (guint i = 0; text && i < def->params->len; i++) declare_choices(text, stage_param(def, i));
  if (text) g_string_append(text, "struct alignas(8) Params {");
  walk_lets(of, text, &out);
  for (guint i = 0; i < def->params->len; i++) {
    const tfcap_param *param = stage_param(def, i);
    const value *held = &of->values[i];
    if (param->type == TFCAP_TYPE_TEXT) continue;
    if (text) declare(text, def, param, held);
    if (param->type == TFCAP_TYPE_COLOR)
      put_color(&out, user, held);
    else if (param->type == TFCAP_TYPE_CUBE)
      put_lut(&out, held, memory, g_hash_table_contains(def->luts, param));
    else if (param->type == TFCAP_TYPE_REGIONS)
      put(&out, memory ? &memory->regions : NULL, sizeof(RegionsLayout), G_ALIGNOF(RegionsLayout));
    else if (!is_constant(def, param))
      put_numbers(&out, held->numbers, held->count, param->type == TFCAP_TYPE_FLOAT);
  }
  if (text) g_string_append(text, " };\n");
  return MAX((out.offset + 7) / 8 * 8, 8);
}

size_t params_declare(const op *user, const step *of, GString *text) {
  return walk(user, of, text, NULL, NULL);
}

void params_write(const op *user, const step *of, const param_memory *memory, char *out) {
  walk(user, of, NULL, out, memory);
}

void params_write_lets(const step *of, char *out) { walk_lets(of, NULL, &(writer){out}); }
