/* Kernels from files that were not written for tfcap. */
#pragma once

#include "base.h"

/* `content` is the file at `path`: CUDA C++ source, PTX, a cubin or a fatbin. `name` is the
 * kernel's plain name, or NULL if the file has just one. `options` is NULL-ended. */
tfcap_status kernel_file_load(tfcap_device *device, const char *path, GBytes *content,
                              const char *name, const char *const *options, tfcap_module **module,
                              tfcap_function **function);
