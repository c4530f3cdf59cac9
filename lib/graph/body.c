#include "graph/body.h"

#include "graph/check_launch.h"

#include <string.h>

void body_call_pass(body_call *self, const char *type, const char *declarator, const void *value) {
  self->passed[self->num_passed] = (declaration){type, declarator};
  self->values[self->num_passed++] =
      (tfcap_arg){sizeof(tfcap_arg), .value = value, sizeof(uint64_t)};
}

void body_call_add_element(body_call *self, const char *type, const char *declarator) {
  self->elements[self->num_elements++] = (declaration){type, declarator};
}

static bool names_element(const body_call *self, const char *name) {
  for (const declaration *each = self->elements; each < self->elements + self->num_elements; each++)
    if (g_str_equal(each->declarator + (*each->declarator == '&'), name)) return true;
  return false;
}

static tfcap_status list_args(body_call *self, const tfcap_body *body) {
  self->num_args = self->num_passed;
  self->args = g_memdup2(self->values, sizeof self->values);
  for (size_t i = 0; i < body->num_args; i++) {
    tfcap_arg arg;
    TRY(read_arg(body->args, i, &arg));
    if (!arg.type || !arg.name)
      return FAIL(TFCAP_ERROR_INVALID, "argument %zu needs a type and a name", i + 1);
    if (names_element(self, arg.name))
      return FAIL(TFCAP_ERROR_INVALID, "an argument cannot be called '%s', which is the body's own",
                  arg.name);
    if (self->num_args >= MOST_PASSED)
      self->args = g_renew(tfcap_arg, self->args, self->num_args + 1);
    self->args[self->num_args++] = arg;
  }
  return TFCAP_OK;
}

static void append_part(GString *key, const char *part) {
  g_string_append_len(key, part ? part : "", part ? (gssize)strlen(part) + 1 : 1);
}

/* Joins all that the kernel's source depends on. The call's other fields are left out, because they
 * follow from its name and its passed types. */
static GString *make_key(const body_call *self, const tfcap_body *body) {
  GString *key = g_string_sized_new(500);
  append_part(key, self->name);
  append_part(key, body->text);
  append_part(key, body->declarations);
  for (size_t i = 0; i < self->num_passed; i++) append_part(key, self->passed[i].type);
  for (size_t i = self->num_passed; i < self->num_args; i++) {
    append_part(key, self->args[i].type);
    append_part(key, self->args[i].name);
  }
  return key;
}

/* Each update compares keys, and this is quicker than g_string_equal, which goes byte by byte. */
static bool same_key(const GString *a, const GString *b) {
  return a->len == b->len && memcmp(a->str, b->str, a->len) == 0;
}

/* Writes the device function tfcap_work, and the kernels that call it. */
static void write_kernels(const body_call *self, const tfcap_body *body, GString *text) {
  g_autoptr(GString) params = g_string_new(NULL), passed = g_string_new(NULL),
                     names = g_string_new(NULL), elements = g_string_new(NULL);
  for (size_t i = 0; i < self->num_passed; i++) {
    g_string_append_printf(params, ", %s %stfcap_%c", self->passed[i].type,
                           self->passed[i].declarator, (char)('a' + i));
    g_string_append_printf(passed, ", tfcap_%c", (char)('a' + i));
  }
  for (size_t i = self->num_passed; i < self->num_args; i++) {
    g_string_append_printf(params, ", %s %s", self->args[i].type, self->args[i].name);
    g_string_append_printf(names, ", %s", self->args[i].name);
  }
  for (size_t i = 0; i < self->num_elements; i++)
    g_string_append_printf(elements, "%s%s %s", i ? ", " : "", self->elements[i].type,
                           self->elements[i].declarator);
  g_string_append_printf(text, "#line 1 \"declarations\"\n%s\n#line 1 \"arguments\"\n",
                         body->declarations ? body->declarations : "");
  g_string_append_printf(
      text,
      "__device__ __forceinline__ void tfcap_work(tfcap::ranges::Blocks tfcap_blocks%s) {\n"
      "auto tfcap_body = [=](%s) -> %s {\n#line 1 \"body\"\n%s\n;};\n"
      "tfcap::%s(tfcap_blocks%s, tfcap_body); }\n",
      params->str, elements->str, self->result_type ? self->result_type : "void", body->text,
      self->name, passed->str);
  g_string_append_printf(text,
                         "#line 1 \"arguments\"\n__global__ void tfcap_ranged(%s) {\n"
                         "tfcap_work(tfcap::ranges::begin()%s%s); }\n",
                         params->str + 2, passed->str, names->str);
  if (self->has_merged)
    g_string_append(text, "__global__ void tfcap_merged(const __grid_constant__ "
                          "tfcap::ranges::Table<tfcap::ranges::table_words> table) {\n"
                          "tfcap::ranges::run_merged<tfcap_work>(table); }\n");
}

static bool mentions(const tfcap_body *body, const char *word) {
  return strstr(body->text, word) || (body->declarations && strstr(body->declarations, word));
}

/* Whether the body asks where it runs, works with its block, or promises that memory stays as it is
 * for the whole launch. An included file or inline PTX may do any of that unseen. */
static bool needs_own_launch(const body_call *self, const tfcap_body *body) {
  static const char *const words[] = {"blockIdx",   "threadIdx", "gridDim",    "blockDim", "_sync",
                                      "__shared__", "__ldg",     "__restrict", "include",  "asm"};
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
    if (mentions(body, words[i])) return true;
  for (size_t i = self->num_passed; i < self->num_args; i++)
    if (strstr(self->args[i].type, "__restrict")) return true;
  return false;
}

static tfcap_status compile(const body_call *self, tfcap_device *device, const tfcap_body *body,
                            compiled_body *out) {
  const char *const kernels[] = {"tfcap_ranged", self->has_merged ? "tfcap_merged" : NULL, NULL};
  g_autoptr(GString) text = g_string_new(embedded_text("graph/integers.cuh"));
  g_string_append(text, embedded_text("include/tfcap/ranges.cuh"));
  g_string_append(text, embedded_text(self->header));
  write_kernels(self, body, text);
  out->needs_own_launch = needs_own_launch(self, body);
  TRY(tfcap_compile(device, &(tfcap_source){sizeof(tfcap_source), text->str, "tfcap", kernels},
                    &out->module));
  TRY(tfcap_module_function(out->module, kernels[0], &out->alone));
  return kernels[1] ? tfcap_module_function(out->module, kernels[1], &out->merged) : TFCAP_OK;
}

static void compiled_body_clear(void *data) {
  compiled_body *self = data;
  if (self->list) g_hash_table_remove(self->list, self->key);
  tfcap_module_unref(self->module);
  g_string_free(self->key, TRUE);
}

void compiled_body_unref(compiled_body *self) { g_rc_box_release_full(self, compiled_body_clear); }

tfcap_status body_call_compile(body_call *self, const tfcap_task *task, const tfcap_body *body,
                               compiled_body **out) {
  GHashTable *list = task->graph->compiled_bodies;
  if (!body->text) return FAIL(TFCAP_ERROR_INVALID, "the body has no text");
  TRY(list_args(self, body));
  g_autoptr(GString) key = make_key(self, body);
  compiled_body *known = task->compiled && same_key(task->compiled->key, key)
                             ? task->compiled
                             : g_hash_table_lookup(list, key);
  if (known) {
    *out = g_rc_box_acquire(known);
    return TFCAP_OK;
  }
  g_autoptr(compiled_body) made = g_rc_box_new0(compiled_body);
  made->key = g_steal_pointer(&key);
  TRY(compile(self, task->graph->device, body, made));
  /* A body that includes a file is not shared, because the file may change before the next task is
   * set. */
  if (!mentions(body, "include")) g_hash_table_insert(made->list = list, made->key, made);
  *out = g_steal_pointer(&made);
  return TFCAP_OK;
}
