/* Tasks whose body is source text. Each becomes a kernel around a template of ranges.cuh. */
#include "graph/graph.h"

#include <string.h>

enum { MOST_ARRAYS = 3 };

/* One of the templates, with the arguments that come between its count and its body. */
typedef struct {
  const char *name;
  uint64_t count;
  const char *result_type;
  GString *params, *passed, *body_params;
  GArray *args;
  char own_names[MOST_ARRAYS]; /* The body's parameters, a letter each. */
} ranged;

static void ranged_clear(ranged *self) {
  g_string_free(self->params, TRUE);
  g_string_free(self->passed, TRUE);
  g_string_free(self->body_params, TRUE);
  g_array_unref(self->args);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ranged, ranged_clear)

/* The value is 8 bytes, and has to outlive `self`. */
static void pass(ranged *self, const char *type, const char *declarator, const void *value) {
  guint index = self->args->len;
  g_string_append_printf(self->params, "%s %stfcap_%u, ", type, declarator, index);
  g_string_append_printf(self->passed, "tfcap_%u, ", index);
  g_array_append_vals(self->args, &(tfcap_arg){sizeof(tfcap_arg), .value = value, sizeof(uint64_t)},
                      1);
}

static ranged ranged_new(const char *name, const uint64_t *count) {
  ranged self = {name,
                 *count,
                 "void",
                 g_string_new(NULL),
                 g_string_new(NULL),
                 g_string_new(NULL),
                 g_array_new(FALSE, FALSE, sizeof(tfcap_arg))};
  pass(&self, "unsigned long long", "", count);
  return self;
}

static void add_body_param(ranged *self, const char *type, const char *declarator) {
  g_string_append_printf(self->body_params, "%s%s %s", *self->own_names ? ", " : "", type,
                         declarator);
  g_strlcat(self->own_names, declarator + (*declarator == '&'), sizeof self->own_names);
}

/* `element` declares what the body calls one element; NULL for the output. */
static tfcap_status pass_array(ranged *self, const char *type, const void *const *array,
                               const char *element) {
  if (!type) return FAIL(TFCAP_ERROR_INVALID, "an array's type is NULL");
  if (self->count && !*array) return FAIL(TFCAP_ERROR_INVALID, "an array is NULL");
  pass(self, type, "*", array);
  if (element)
    add_body_param(self, type, element);
  else
    self->result_type = type;
  return TFCAP_OK;
}

static tfcap_status write_kernel(ranged *self, const tfcap_body *body, GString *text) {
  if (!body->text) return FAIL(TFCAP_ERROR_INVALID, "the body has no text");
  for (size_t i = 0; i < body->num_args; i++) {
    tfcap_arg arg;
    TRY(read_arg(body->args, i, &arg));
    if (!arg.type || !arg.name)
      return FAIL(TFCAP_ERROR_INVALID, "argument %zu needs a type and a name", i + 1);
    if (strlen(arg.name) == 1 && strchr(self->own_names, *arg.name))
      return FAIL(TFCAP_ERROR_INVALID, "an argument cannot be called '%s', which is the body's own",
                  arg.name);
    g_string_append_printf(self->params, "%s %s, ", arg.type, arg.name);
    g_array_append_val(self->args, arg);
  }
  g_string_append_printf(
      text,
      "#line 1 \"declarations\"\n%s\n#line 1 \"arguments\"\n"
      "__global__ void tfcap_ranged(%.*s) {\ntfcap::ranges::%s(%s[=](%s) -> %s {\n"
      "#line 1 \"body\"\n%s\n;}); }\n",
      body->declarations ? body->declarations : "", (int)self->params->len - 2, self->params->str,
      self->name, self->passed->str, self->body_params->str, self->result_type, body->text);
  return TFCAP_OK;
}

static tfcap_status find_module(const tfcap_task *task, const char *kernel, tfcap_module **out) {
  if (g_strcmp0(task->ranged_text, kernel) == 0) {
    *out = tfcap_module_ref(task->module);
    return TFCAP_OK;
  }
  g_autofree char *text = g_strconcat(embedded_text("graph/integers.cuh"),
                                      embedded_text("include/tfcap/ranges.cuh"), kernel, NULL);
  tfcap_source source = {sizeof source, text, "tfcap", (const char *[]){"tfcap_ranged", NULL}};
  return tfcap_compile(task->graph->device, &source, out);
}

static tfcap_status set_body(tfcap_task *task, ranged *self, const tfcap_body *given) {
  g_autoptr(GString) kernel = g_string_new(NULL);
  g_autoptr(tfcap_module) module = NULL;
  tfcap_launch launch = {sizeof launch};
  SIZED_READ(tfcap_body, body, given);
  TRY(write_kernel(self, &body, kernel));
  TRY(find_module(task, kernel->str, &module));
  TRY(tfcap_module_function(module, "tfcap_ranged", &launch.function));
  tfcap_size_for_range(&launch, self->count, g_str_equal(self->name, "for_each_index"));
  launch.args = (tfcap_arg *)self->args->data;
  launch.num_args = self->args->len;
  TRY(task_set_kernel(task, &launch));
  task->ranged_text = g_string_free(g_steal_pointer(&kernel), FALSE);
  return TFCAP_OK;
}

/* The sizes are those that came closest to the bandwidth of a copy. */
void tfcap_size_for_range(tfcap_launch *launch, uint64_t count, bool indices) {
  uint64_t threads = indices ? 128 : 256,
           per_block = indices && count > 1 << 20 ? 4 * threads : threads;
  uint64_t most_blocks = indices ? 1 << 20 : 1 << 15;
  launch->block[0] = (unsigned)CLAMP(count, 1, threads);
  launch->grid[0] = (unsigned)MIN(count / per_block + (count % per_block != 0), most_blocks);
  launch->block[1] = launch->block[2] = launch->grid[1] = launch->grid[2] = 1;
}

tfcap_status tfcap_count_indices(const tfcap_task *task, int64_t first, int64_t last, int64_t step,
                                 uint64_t *out) {
  REQUIRE(task);
  REQUIRE(out);
  if (step == 0 || (first != last && (step > 0) != (last > first)))
    return TASK_FAIL(task, TFCAP_ERROR_INVALID,
                     "steps of %" G_GINT64_FORMAT " do not lead from %" G_GINT64_FORMAT
                     " to %" G_GINT64_FORMAT,
                     step, first, last);
  /* Unsigned, because the distance may not fit a signed number. */
  uint64_t distance =
      step > 0 ? (uint64_t)last - (uint64_t)first : (uint64_t)first - (uint64_t)last;
  *out = distance ? (distance - 1) / (step > 0 ? (uint64_t)step : -(uint64_t)step) + 1 : 0;
  return TFCAP_OK;
}

tfcap_status tfcap_single_task(tfcap_task *task, const tfcap_body *body) {
  REQUIRE(task);
  const uint64_t count = 1;
  g_auto(ranged) self = ranged_new("single_task", &count);
  return task_blame(task, set_body(task, &self, body));
}

tfcap_status tfcap_for_each_index(tfcap_task *task, int64_t first, int64_t last, int64_t step,
                                  const tfcap_body *body) {
  uint64_t count = 0;
  TRY(tfcap_count_indices(task, first, last, step, &count));
  g_auto(ranged) self = ranged_new("for_each_index", &count);
  pass(&self, "int64_t", "", &first);
  pass(&self, "int64_t", "", &step);
  add_body_param(&self, "int64_t", "i");
  return task_blame(task, set_body(task, &self, body));
}

tfcap_status tfcap_for_each(tfcap_task *task, const char *type, void *items, uint64_t count,
                            const tfcap_body *body) {
  REQUIRE(task);
  const void *array = items;
  g_auto(ranged) self = ranged_new("for_each", &count);
  TRY(task_blame(task, pass_array(&self, type, &array, "&x")));
  return task_blame(task, set_body(task, &self, body));
}

static tfcap_status set_transform(tfcap_task *task, int inputs, const char *const *types,
                                  const void *const *arrays, uint64_t count,
                                  const tfcap_body *body) {
  static const char *const elements[MOST_ARRAYS] = {NULL, "x", "y"};
  g_auto(ranged) self = ranged_new(inputs == 1 ? "transform" : "transform2", &count);
  for (int i = 0; i <= inputs; i++) TRY(pass_array(&self, types[i], &arrays[i], elements[i]));
  return set_body(task, &self, body);
}

tfcap_status tfcap_transform(tfcap_task *task, const char *out_type, void *out, const char *x_type,
                             const void *x, uint64_t count, const tfcap_body *body) {
  REQUIRE(task);
  return task_blame(task, set_transform(task, 1, (const char *[]){out_type, x_type},
                                        (const void *[]){out, x}, count, body));
}

tfcap_status tfcap_transform2(tfcap_task *task, const char *out_type, void *out, const char *x_type,
                              const void *x, const char *y_type, const void *y, uint64_t count,
                              const tfcap_body *body) {
  REQUIRE(task);
  return task_blame(task, set_transform(task, 2, (const char *[]){out_type, x_type, y_type},
                                        (const void *[]){out, x, y}, count, body));
}
