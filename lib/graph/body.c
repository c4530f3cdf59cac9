#include "graph/body.h"

#include <string.h>

body_call body_call_new(const char *name) {
  return (body_call){name,
                     "void",
                     g_string_new(NULL),
                     g_string_new(NULL),
                     g_string_new(NULL),
                     g_array_new(FALSE, FALSE, sizeof(tfcap_arg))};
}

void body_call_clear(body_call *self) {
  g_string_free(self->params, TRUE);
  g_string_free(self->passed, TRUE);
  g_string_free(self->body_params, TRUE);
  g_array_unref(self->args);
}

/* Each update writes the text again, and this is several times as quick as printf. */
static void append_all(GString *text, const char *const *parts) {
  for (; *parts; parts++) g_string_append(text, *parts);
}
#define APPEND(text, ...) append_all(text, (const char *[]){__VA_ARGS__, NULL})

void body_call_pass(body_call *self, const char *type, const char *declarator, const void *value) {
  const char letter[] = {(char)('a' + self->args->len), 0};
  APPEND(self->params, ", ", type, " ", declarator, "tfcap_", letter);
  APPEND(self->passed, ", tfcap_", letter);
  g_array_append_vals(self->args, &(tfcap_arg){sizeof(tfcap_arg), .value = value, sizeof(uint64_t)},
                      1);
}

void body_call_add_element(body_call *self, const char *type, const char *declarator) {
  APPEND(self->body_params, *self->own_names ? ", " : "", type, " ", declarator);
  g_strlcat(self->own_names, declarator + (*declarator == '&'), sizeof self->own_names);
}

tfcap_status body_call_write(body_call *self, const tfcap_body *body, GString *text) {
  g_autoptr(GString) names = g_string_new(NULL);
  if (!body->text) return FAIL(TFCAP_ERROR_INVALID, "the body has no text");
  for (size_t i = 0; i < body->num_args; i++) {
    tfcap_arg arg;
    TRY(read_arg(body->args, i, &arg));
    if (!arg.type || !arg.name)
      return FAIL(TFCAP_ERROR_INVALID, "argument %zu needs a type and a name", i + 1);
    if (strlen(arg.name) == 1 && strchr(self->own_names, *arg.name))
      return FAIL(TFCAP_ERROR_INVALID, "an argument cannot be called '%s', which is the body's own",
                  arg.name);
    APPEND(self->params, ", ", arg.type, " ", arg.name);
    APPEND(names, ", ", arg.name);
    g_array_append_val(self->args, arg);
  }
  APPEND(text, "#line 1 \"declarations\"\n", body->declarations ? body->declarations : "",
         "\n#line 1 \"arguments\"\n");
  APPEND(text, "__device__ __forceinline__ void tfcap_work(tfcap::ranges::Blocks tfcap_blocks",
         self->params->str, ") {\n");
  APPEND(text, "auto tfcap_body = [=](", self->body_params->str, ") -> ", self->result_type,
         " {\n#line 1 \"body\"\n", body->text, "\n;};\n");
  APPEND(text, "tfcap::", self->name, "(tfcap_blocks", self->passed->str, ", tfcap_body); }\n");
  APPEND(text, "#line 1 \"arguments\"\n__global__ void tfcap_ranged(", self->params->str + 2,
         ") {\n", "tfcap_work(tfcap::ranges::begin()", self->passed->str, names->str, "); }\n");
  return TFCAP_OK;
}

static void compiled_body_clear(void *data) {
  compiled_body *self = data;
  if (self->list) g_hash_table_remove(self->list, self->text);
  tfcap_module_unref(self->module);
  g_free(self->text);
}

void compiled_body_unref(compiled_body *self) { g_rc_box_release_full(self, compiled_body_clear); }

tfcap_status body_compile(const tfcap_task *task, const char *header, const char *text,
                          const char *const *kernels, compiled_body **out) {
  GHashTable *list = task->graph->compiled_bodies;
  compiled_body *known = task->compiled && g_str_equal(task->compiled->text, text)
                             ? task->compiled
                             : g_hash_table_lookup(list, text);
  if (known) {
    *out = g_rc_box_acquire(known);
    return TFCAP_OK;
  }
  g_autoptr(compiled_body) made = g_rc_box_new0(compiled_body);
  g_autofree char *whole =
      g_strconcat(embedded_text("graph/integers.cuh"), embedded_text("include/tfcap/ranges.cuh"),
                  embedded_text(header), text, NULL);
  TRY(tfcap_compile(task->graph->device,
                    &(tfcap_source){sizeof(tfcap_source), whole, "tfcap", kernels}, &made->module));
  for (size_t i = 0; kernels[i]; i++)
    TRY(tfcap_module_function(made->module, kernels[i], &made->kernels[i]));
  made->text = g_strdup(text);
  /* A file that it includes may have changed by the time that the next task is set. */
  if (!strstr(text, "include")) g_hash_table_insert(made->list = list, made->text, made);
  *out = g_steal_pointer(&made);
  return TFCAP_OK;
}
