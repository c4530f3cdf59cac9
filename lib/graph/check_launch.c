#include "graph/check_launch.h"

tfcap_status read_arg(const tfcap_arg *args, size_t index, tfcap_arg *out) {
  if (!args) return FAIL(TFCAP_ERROR_INVALID, "the arguments are NULL");
  const tfcap_arg *given = (const void *)((const char *)args + index * args->size);
  if (given->size == sizeof *out)
    *out = *given;
  else
    TRY(sized_read(out, sizeof *out, given, "tfcap_arg"));
  if (!out->value) return FAIL(TFCAP_ERROR_INVALID, "argument %zu has no value", index + 1);
  return TFCAP_OK;
}

static tfcap_status check_args(const tfcap_launch *launch) {
  const GArray *params = launch->function->params;
  if (launch->num_args != params->len)
    return FAIL(TFCAP_ERROR_INVALID, "the kernel takes %u arguments, not %zu", params->len,
                launch->num_args);
  for (guint i = 0; i < params->len; i++) {
    tfcap_arg arg;
    TRY(read_arg(launch->args, i, &arg));
    size_t wanted = g_array_index(params, param_slot, i).bytes;
    if (arg.bytes != wanted && arg.name)
      return FAIL(TFCAP_ERROR_INVALID, "argument '%s' has %zu bytes, and the kernel takes %zu",
                  arg.name, arg.bytes, wanted);
    if (arg.bytes != wanted)
      return FAIL(TFCAP_ERROR_INVALID, "argument %u has %zu bytes, and the kernel takes %zu", i + 1,
                  arg.bytes, wanted);
  }
  return TFCAP_OK;
}

tfcap_status check_launch(const tfcap_device *device, const tfcap_launch *launch,
                          node_params *out) {
  tfcap_function *function = launch->function;
  if (!function)
    return FAIL(TFCAP_ERROR_INVALID,
                "the kernel is not compiled for this device, or the launch has no function");
  if (function->device != device)
    return FAIL(TFCAP_ERROR_INVALID, "the kernel is another device's");
  *out = (node_params){NODE_KERNEL, .kernel = {function}};
  unsigned *grid = out->kernel.grid, *block = out->kernel.block;
  for (int axis = 0; axis < 3; axis++) {
    grid[axis] = MAX(launch->grid[axis], axis > 0);
    block[axis] = MAX(launch->block[axis], axis > 0);
    if (block[axis] == 0 || block[axis] > device->max_block[axis])
      return FAIL(TFCAP_ERROR_INVALID, "the block's %c size is %u, outside 1 to %u", 'x' + axis,
                  block[axis], device->max_block[axis]);
    if (grid[axis] > device->max_grid[axis])
      return FAIL(TFCAP_ERROR_INVALID, "the grid's %c size is %u, past the limit of %u", 'x' + axis,
                  grid[axis], device->max_grid[axis]);
  }
  if (block[0] * block[1] * block[2] > function->max_threads)
    return FAIL(TFCAP_ERROR_INVALID, "a block of %u threads is past this kernel's limit of %u",
                block[0] * block[1] * block[2], function->max_threads);
  if (launch->shared_bytes) TRY(device_need_gpu(device, "shared memory"));
  if (launch->shared_bytes > function->max_shared)
    return FAIL(TFCAP_ERROR_INVALID,
                "%zu bytes of shared memory is past this kernel's limit of %zu",
                launch->shared_bytes, function->max_shared);
  out->kernel.shared_bytes = (unsigned)launch->shared_bytes;
  return check_args(launch);
}
