/* A kernel, and where its arguments lie. */
#include "device/device.h"

tfcap_function *function_new(tfcap_device *device, tfcap_module *module) {
  tfcap_function *function = g_new0(tfcap_function, 1);
  function->device = device;
  function->module = module;
  function->params = g_array_new(FALSE, FALSE, sizeof(param_slot));
  return function;
}

void function_free(void *function) {
  g_array_unref(((tfcap_function *)function)->params);
  g_free(function);
}

void function_arg_pointers(const tfcap_function *function, char *args, void **pointers) {
  for (guint i = 0; i < function->params->len; i++)
    pointers[i] = args + g_array_index(function->params, param_slot, i).offset;
}
