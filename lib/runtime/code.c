#include "runtime/code.h"

#include "codegen/emit.h"
#include "runtime/fill.h"

/* One source to compile, on any thread. */
typedef struct {
  tfcap_device *device;
  char *text;
  const char *names[NUM_ENTRIES]; /* NULL for a kernel that it lacks. */
  tfcap_function **functions;     /* Gets those of the names. */
  tfcap_module *module;
  tfcap_status status;
  char *error; /* The last error belongs to the thread that compiled. */
} compilation;

static tfcap_status compile(compilation *self) {
  const char *listed[NUM_ENTRIES + 1] = {NULL};
  for (int i = 0, count = 0; i < NUM_ENTRIES; i++)
    if (self->names[i]) listed[count++] = self->names[i];
  const tfcap_source source = {sizeof source, self->text, "tfcap", listed, KERNEL_OPTIONS};
  TRY(tfcap_compile(self->device, &source, &self->module));
  for (int i = 0; i < NUM_ENTRIES; i++)
    if (self->names[i])
      TRY(tfcap_module_function(self->module, self->names[i], &self->functions[i]));
  return TFCAP_OK;
}

static void run_compilation(void *data, void *unused G_GNUC_UNUSED) {
  compilation *self = data;
  self->status = compile(self);
  if (self->status != TFCAP_OK) self->error = g_strdup(tfcap_last_error());
}

static void compilation_clear(void *data) {
  compilation *self = data;
  g_free(self->text);
  g_free(self->error);
}

/* Side by side, with the first on this thread. The error is that of the first that fails. */
static tfcap_status compile_all(plan_code *self, GArray *all) {
  compilation *const first = (compilation *)all->data, *const end = first + all->len;
  GThreadPool *helpers =
      g_thread_pool_new(run_compilation, NULL, (int)g_get_num_processors(), FALSE, NULL);
  for (guint i = 1; i < all->len; i++) g_thread_pool_push(helpers, first + i, NULL);
  if (all->len) run_compilation(first, NULL);
  g_thread_pool_free(helpers, FALSE, TRUE);
  for (const compilation *each = first; each < end; each++)
    g_ptr_array_add(self->modules, each->module);
  for (const compilation *each = first; each < end; each++)
    if (each->status != TFCAP_OK) return FAIL(each->status, "%s", each->error);
  return TFCAP_OK;
}

static tfcap_status load_foreign(plan_code *self, tfcap_device *device, const step *caller,
                                 tfcap_function **out) {
  const stage *def = step_stage(caller);
  tfcap_module *module = NULL;
  TRY(blame(caller->node->at, def->class->foreign->load(&def->call->code, device, &module, out)));
  g_ptr_array_add(self->modules, module);
  return TFCAP_OK;
}

tfcap_status plan_code_init(plan_code *self, tfcap_device *device, const plan *planned,
                            bool with_copy) {
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(compilation));
  bool with_fill = false;
  g_array_set_clear_func(all, compilation_clear);
  *self = (plan_code){g_ptr_array_new_with_free_func((GDestroyNotify)tfcap_module_unref),
                      g_malloc0_n(planned->dispatches->len, sizeof *self->functions)};
  for (int k = 0; k < (int)planned->dispatches->len; k++) {
    const dispatch *which = plan_dispatch(planned, k);
    const op *root = dispatch_root(planned, which);
    with_fill = with_fill || needs_fill(root);
    if (root->kind == OP_FOREIGN)
      TRY(load_foreign(self, device, root->step, &self->functions[k][ENTRY_MAIN]));
    if (!which->source) continue;
    compilation own = {device, g_strdup(which->source), .functions = self->functions[k]};
    for (int i = 0; i < NUM_ENTRIES; i++) own.names[i] = which->entries[i];
    g_array_append_val(all, own);
  }
  if (with_fill)
    g_array_append_vals(
        all, &(compilation){device, fixed_source("move"), {"tfcap_move"}, &self->fill}, 1);
  if (with_copy)
    g_array_append_vals(
        all, &(compilation){device, fixed_source("copy"), {"tfcap_copy"}, &self->copy}, 1);
  return compile_all(self, all);
}

void plan_code_clear(plan_code *self) {
  g_clear_pointer(&self->modules, g_ptr_array_unref);
  g_clear_pointer(&self->functions, g_free);
}
