#include "runtime/code.h"

#include "foreign/kernel_file.h"
#include "runtime/job.h"

static tfcap_status compile(plan_code *self, tfcap_device *device, const char *text,
                            const char *name, tfcap_function **out) {
  tfcap_source source = {sizeof source, text, "tfcap", (const char *[]){name, NULL},
                         KERNEL_OPTIONS};
  tfcap_module *module = NULL;
  TRY(tfcap_compile(device, &source, &module));
  g_ptr_array_add(self->modules, module);
  return tfcap_module_function(module, name, out);
}

static tfcap_status load_foreign(plan_code *self, tfcap_device *device, const foreign *call,
                                 tfcap_function **out) {
  tfcap_module *module = NULL;
  if (call->calls && tfcap_device_backend(device) != TFCAP_BACKEND_CUDA)
    return FAIL(TFCAP_ERROR_UNSUPPORTED, "capture needs a GPU, and this is the CPU device");
  if (call->calls) return TFCAP_OK;
  TRY(kernel_file_load(device, call->path, call->content, call->name,
                       (const char *const *)call->options, &module, out));
  g_ptr_array_add(self->modules, module);
  return TFCAP_OK;
}

char *fixed_source(const char *name) {
  g_autofree char *path = g_strdup_printf("codegen/kernel/%s.cuh", name);
  return g_strconcat(embedded_text("codegen/kernel/layout.h"), embedded_text(path), NULL);
}

static tfcap_status compile_fixed(plan_code *self, tfcap_device *device, const char *name,
                                  tfcap_function **out) {
  g_autofree char *text = fixed_source(name), *symbol = g_strconcat("tfcap_", name, NULL);
  return compile(self, device, text, symbol, out);
}

tfcap_status plan_code_init(plan_code *self, tfcap_device *device, const plan *planned,
                            bool with_ferry) {
  *self = (plan_code){g_ptr_array_new_with_free_func((GDestroyNotify)tfcap_module_unref),
                      g_new0(tfcap_function *, planned->kernels->len)};
  for (int k = 0; k < (int)planned->kernels->len; k++) {
    const kernel *which = plan_kernel(planned, k);
    const op *root = kernel_root(planned, which);
    const node *named = root->step->node;
    if (which->source) TRY(compile(self, device, which->source, which->name, &self->functions[k]));
    if (root->kind == OP_FOREIGN)
      TRY(blame(named->at, load_foreign(self, device, named->stage->call, &self->functions[k])));
    if (!self->mover && job_needs_mover(root))
      TRY(compile_fixed(self, device, "move", &self->mover));
  }
  return with_ferry ? compile_fixed(self, device, "ferry", &self->ferry) : TFCAP_OK;
}

void plan_code_clear(plan_code *self) {
  g_clear_pointer(&self->modules, g_ptr_array_unref);
  g_clear_pointer(&self->functions, g_free);
}
