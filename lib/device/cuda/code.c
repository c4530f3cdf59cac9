/* The CUDA device's modules and functions. */
#include "device/cuda/driver.h"
#include "device/cuda/nvrtc_compile.h"

static tfcap_status compiler_id(tfcap_device *device, char **out) {
  *out = nvrtc_id(((cuda_device *)device)->architecture);
  return TFCAP_OK;
}

static tfcap_status compile(tfcap_device *device, const tfcap_source *source, binary *out) {
  return nvrtc_compile(source, ((cuda_device *)device)->architecture, out);
}

static tfcap_status module_load(tfcap_device *device, GBytes *image, void **out) {
  char log[4096] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};
  tfcap_status status = CU(device, ModuleLoadDataEx((CUmodule *)out, g_bytes_get_data(image, NULL),
                                                    G_N_ELEMENTS(options), options, values));
  if (status != TFCAP_OK && *log)
    return FAIL(status, "%s\n%s", tfcap_last_error(), g_strchomp(log));
  return status;
}

static tfcap_status module_symbols(tfcap_device *device, void *module, GStrv *out) {
  unsigned count = 0;
  TRY(CU(device, ModuleGetFunctionCount(&count, module)));
  g_autofree CUfunction *handles = g_new0(CUfunction, count);
  if (count) TRY(CU(device, ModuleEnumerateFunctions(handles, count, module)));
  g_autoptr(GStrvBuilder) symbols = g_strv_builder_new();
  for (unsigned i = 0; i < count; i++) {
    const char *symbol = NULL;
    TRY(CU(device, FuncGetName(&symbol, handles[i])));
    g_strv_builder_add(symbols, symbol);
  }
  *out = g_strv_builder_end(symbols);
  return TFCAP_OK;
}

static void module_unload(tfcap_device *device, void *module) {
  CU_QUIET(device, ModuleUnload(module));
}

static tfcap_status describe(tfcap_device *device, CUfunction handle, tfcap_function *function) {
  int threads = 0, fixed = 0, dynamic = 0, compiled_for = 0;
  TRY(CU(device, FuncGetAttribute(&compiled_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, handle)));
  TRY(CU(device, FuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle)));
  TRY(CU(device, FuncGetAttribute(&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, handle)));
  TRY(CU(device,
         FuncGetAttribute(&dynamic, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, handle)));
  function->handle = handle;
  function->can_start_early = MIN(compiled_for, ((cuda_device *)device)->architecture) >= 90;
  function->max_threads = (unsigned)threads;
  function->default_shared = (size_t)dynamic;
  function->max_shared = (size_t)(((cuda_device *)device)->max_shared - fixed);

  /* The driver does not tell how many parameters there are, so we ask until it refuses an index. */
  param_slot slot;
  while (CU_QUIET(device, FuncGetParamInfo(handle, function->params->len, &slot.offset,
                                           &slot.bytes)) == CUDA_SUCCESS) {
    g_array_append_val(function->params, slot);
    function->args_bytes = slot.offset + slot.bytes;
  }
  return TFCAP_OK;
}

static tfcap_status function_find(tfcap_device *device, void *module, const char *symbol,
                                  tfcap_function *function) {
  CUfunction handle = NULL;
  CUresult result = CU_QUIET(device, ModuleGetFunction(&handle, module, symbol));
  if (result == CUDA_ERROR_NOT_FOUND) return FAIL(TFCAP_ERROR_INVALID, "it is not in the module");
  TRY(driver_status(device, result, "ModuleGetFunction"));
  return describe(device, handle, function);
}

static tfcap_status function_wrap(tfcap_device *device, CUkernel kernel, tfcap_function *function) {
  CUfunction handle = NULL;
  TRY(CU(device, KernelGetFunction(&handle, kernel)));
  return describe(device, handle, function);
}

void cuda_code_ops(device_ops *ops) {
  ops->compiler_id = compiler_id;
  ops->compile = compile;
  ops->module_load = module_load;
  ops->module_unload = module_unload;
  ops->module_symbols = module_symbols;
  ops->function_find = function_find;
  ops->function_wrap = function_wrap;
}
