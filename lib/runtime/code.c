#include "runtime/code.h"

#include "codegen/emit.h"
#include "lang/stage_code.h"
#include "log.h"
#include "runtime/fill.h"

/* One source to compile, on any thread. */
typedef struct {
  tfcap_device *device;
  char *text;
  const char *name;
  tfcap_function **function; /* Gets the result. */
  const dispatch *made_for;  /* NULL for a source that is not generated. */
  bool unaligned;
  tfcap_module *module;
  tfcap_status status;
  char *error; /* The last error belongs to the thread that compiled. */
  tfcap_location found;
} compilation;

static tfcap_status compile(compilation *self) {
  const tfcap_source source = {sizeof source, self->text, "tfcap",
                               (const char *[]){self->name, NULL},
                               KERNEL_OPTIONS(!self->unaligned)};
  TRY(tfcap_compile(self->device, &source, &self->module));
  return tfcap_module_function(self->module, self->name, self->function);
}

static void run_compilation(void *data, void *unused G_GNUC_UNUSED) {
  compilation *self = data;
  self->status = compile(self);
  if (self->status != TFCAP_OK) self->error = g_strdup(tfcap_last_error());
  self->found = tfcap_last_error_location();
}

static void compilation_clear(void *data) {
  compilation *self = data;
  g_free(self->text);
  g_free(self->error);
}

/* If a stage's function has the wrong signature, says so, because the compiler's own message about
 * the generated call is of no help. */
static void explain_failure(const plan *planned, const dispatch *failed) {
  for (int i = 0; i < count_members(failed); i++) {
    const op *each = plan_op(planned, member_at(failed, i)->op);
    if (!member_at(failed, i)->computed) continue;
    if (stage_explain_misfit(op_stage(each))) return;
    for (int k = 0; k < each->num_factors; k++)
      if (!factor_regrids(&each->factors[k]) &&
          stage_explain_misfit(step_stage(each->factors[k].step)))
        return;
  }
}

/* Compiles the sources in parallel, the first on this thread. Reports the first source in the list
 * that has failed. */
static tfcap_status compile_all(plan_code *self, GArray *all) {
  compilation *const first = (compilation *)all->data, *const end = first + all->len;
  GThreadPool *helpers =
      g_thread_pool_new(run_compilation, NULL, (int)g_get_num_processors(), FALSE, NULL);
  for (guint i = 1; i < all->len; i++) g_thread_pool_push(helpers, first + i, NULL);
  if (all->len) run_compilation(first, NULL);
  g_thread_pool_free(helpers, FALSE, TRUE);
  for (const compilation *each = first; each < end; each++)
    g_ptr_array_add(self->modules, each->module);
  for (const compilation *each = first; each < end; each++) {
    if (each->status == TFCAP_OK) continue;
    error_set_at(each->found, "%s", each->error);
    if (each->status == TFCAP_ERROR_COMPILE && each->made_for)
      explain_failure(self->plan, each->made_for);
    return each->status;
  }
  return TFCAP_OK;
}

static const step *step_of(const plan_code *self, int index) {
  return dispatch_root(self->plan, plan_dispatch(self->plan, index))->step;
}

static tfcap_status load_foreign(plan_code *self, int index) {
  const step *caller = step_of(self, index);
  const stage *def = step_stage(caller);
  foreign_loaded *loaded = &self->foreign[index];
  TRY(blame(caller->node->at,
            def->class->foreign->load(&def->call->code, self->device, caller->tensors, loaded)));
  g_ptr_array_add(self->modules, loaded->module);
  self->functions[index][true][ENTRY_MAIN] = loaded->function;
  return TFCAP_OK;
}

tfcap_status plan_code_init(plan_code *self, tfcap_device *device, const plan *planned,
                            bool with_copy) {
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(compilation));
  bool with_fill = false;
  g_array_set_clear_func(all, compilation_clear);
  *self = (plan_code){device, planned,
                      g_ptr_array_new_with_free_func((GDestroyNotify)tfcap_module_unref),
                      g_malloc0_n(planned->dispatches->len, sizeof *self->functions),
                      g_new0(foreign_loaded, planned->dispatches->len)};
  for (int k = 0; k < (int)planned->dispatches->len; k++) {
    const dispatch *which = plan_dispatch(planned, k);
    const op *root = dispatch_root(planned, which);
    with_fill = with_fill || needs_fill(root);
    if (root->kind == OP_FOREIGN) TRY(load_foreign(self, k));
    for (int i = NUM_ENTRIES - 1; i >= 0; i--) {
      const kernel_source *each = &which->kernels[i];
      const compilation own = {device, g_strdup(each->text), each->name,
                               &self->functions[k][true][i], which};
      if (own.text) g_array_append_val(all, own);
    }
  }
  if (with_fill)
    g_array_append_vals(all,
                        &(compilation){device, fixed_source("move"), "tfcap_move", &self->fill}, 1);
  if (with_copy)
    g_array_append_vals(all,
                        &(compilation){device, fixed_source("copy"), "tfcap_copy", &self->copy}, 1);
  return compile_all(self, all);
}

tfcap_status plan_code_choose(plan_code *self, int index, entry which, bool aligned,
                              tfcap_function **out) {
  const kernel_source *source = &plan_dispatch(self->plan, index)->kernels[which];
  /* The tables of weights do not depend on where the frames lie. */
  tfcap_function **chosen = &self->functions[index][aligned || which == ENTRY_WEIGH][which];
  if (!*chosen) {
    compilation own = {self->device, source->text, source->name, chosen, .unaligned = true};
    LOG(INFO, "filter",
        "a frame's rows do not start at multiples of 4 bytes, so %s needs a variant", source->name);
    const tfcap_status status = compile(&own);
    g_ptr_array_add(self->modules, own.module);
    TRY(status);
  }
  *out = *chosen;
  return TFCAP_OK;
}

void plan_code_clear(plan_code *self) {
  for (int k = 0; self->foreign && k < (int)self->plan->dispatches->len; k++)
    if (self->foreign[k].session)
      step_stage(step_of(self, k))->class->foreign->unload(self->foreign[k].session);
  g_clear_pointer(&self->foreign, g_free);
  g_clear_pointer(&self->modules, g_ptr_array_unref);
  g_clear_pointer(&self->functions, g_free);
}
