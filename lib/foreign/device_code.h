/* Cuts a .cu file down to one kernel and what that uses, because NVRTC takes no host code. */
#pragma once

#include "base.h"

/* Writes spaces over all else in `text`, so that lines and columns stay. Of the #includes, only
 * those of the toolkit's device headers stay, and only `for_gpu`. `name` may be NULL for the only
 * kernel, and `*kernel` gets its name for the compiler. `notes` gets lines that may explain a
 * compile error. Reads no files. */
tfcap_status device_code_extract(char *text, const char *name, bool for_gpu, char **kernel,
                                 GString *notes);
