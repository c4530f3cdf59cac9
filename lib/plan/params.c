/* A stage's Params struct. One walk gives both its declaration and its bytes, so they agree. */
#include "plan/plan.h"

#include <string.h>

typedef struct {
  GString *text;
  char *memory;
  size_t offset;
} writer;

static void put(writer *self, const void *data, size_t bytes, size_t alignment) {
  self->offset = (self->offset + alignment - 1) / alignment * alignment;
  if (self->memory) memcpy(self->memory + self->offset, data, bytes);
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

/* A structural choice is a constant, so that the compiler drops the code for the others; and so is
 * an int that is declared structural, so that it can size an array. */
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

static void put_color(writer *self, const plan *owner, const op *which, const value *held) {
  double color[4];
  memcpy(color, held->numbers, sizeof color);
  if (which->channels != CHANNELS_RGBA) media_rgb_to_yuv(&owner->input, color);
  put_numbers(self, color, 4, true);
}

static void put_regions(writer *self, const plan *owner, const op *which, const bindings *memory) {
  const op *upload = plan_op(owner, which->inputs[which->num_inputs - 1]);
  uploaded boxes = memory ? memory->uploads[upload->buffer] : (uploaded){0};
  put(self, &(RegionsLayout){boxes.data, (long long)(boxes.bytes / sizeof(BoxLayout))},
      sizeof(RegionsLayout), G_ALIGNOF(RegionsLayout));
}

static void put_cube(writer *self, const value *held, const bindings *memory) {
  CubeLayout cube;
  memset(&cube, 0, sizeof cube);
  cube.data = memory ? g_hash_table_lookup(memory->tables, held->table) : NULL;
  cube.size = (int)held->numbers[0];
  for (int i = 0; i < 3; i++) {
    cube.low[i] = (float)held->numbers[1 + i];
    cube.high[i] = (float)held->numbers[4 + i];
  }
  put(self, &cube, sizeof cube, G_ALIGNOF(CubeLayout));
}

size_t plan_params(const plan *self, const op *which, GString *text, char *args,
                   const bindings *memory) {
  const stage *def = op_stage(which);
  writer out = {text, args};
  for (guint i = 0; text && i < def->params->len; i++) declare_choices(text, stage_param(def, i));
  if (text) g_string_append(text, "struct alignas(8) Params {");
  for (guint i = 0; i < def->params->len; i++) {
    const tfcap_param *param = stage_param(def, i);
    const value *held = &which->step->values[i];
    if (text) declare(text, def, param, held);
    if (param->type == TFCAP_TYPE_COLOR)
      put_color(&out, self, which, held);
    else if (param->type == TFCAP_TYPE_CUBE)
      put_cube(&out, held, memory);
    else if (param->type == TFCAP_TYPE_REGIONS)
      put_regions(&out, self, which, memory);
    else if (!is_constant(def, param))
      put_numbers(&out, held->numbers, held->count, param->type == TFCAP_TYPE_FLOAT);
  }
  for (guint i = 0; i < def->lets->len; i++) {
    const stage_let *let = &g_array_index(def->lets, stage_let, i);
    if (text) g_string_append_printf(text, " %s %s;", let->is_int ? "int" : "float", let->name);
    put_numbers(&out, &which->step->lets[i], 1, !let->is_int);
  }
  if (text) g_string_append(text, " };\n");
  return MAX((out.offset + 7) / 8 * 8, 8);
}
