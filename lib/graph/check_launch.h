/* Checks a kernel's grid, block and arguments. */
#pragma once

#include "device/device.h"

/* Fails as tfcap_kernel would. Otherwise fills `out` with the launch, except for its arguments. */
tfcap_status check_launch(const tfcap_device *device, const tfcap_launch *launch, node_params *out);
/* Reads argument `index` of a caller's array. */
tfcap_status read_arg(const tfcap_arg *args, size_t index, tfcap_arg *out);
