/* Cuts a .cu file down to one kernel and what that uses, because NVRTC takes no host code. */
#pragma once

#include "base.h"

/* Overwrites everything else in `text` with spaces, so that lines and columns stay. Only the
 * #includes of the toolkit's device headers are kept, and only with `for_gpu`. `name` may be NULL
 * if the file has one kernel. `*kernel` gets the kernel's name for the compiler, and `notes` gets
 * lines that may explain a compile error. No files are read. */
tfcap_status device_code_extract(char *text, const char *name, bool for_gpu, char **kernel,
                                 GString *notes);
