/* Compiles kernels with NVRTC, which needs no GPU. */
#pragma once

#include "device/device.h"

/* `architecture` is 90 for sm_90. The source's lists are not NULL. */
tfcap_status nvrtc_compile(const tfcap_source *source, int architecture, binary *out);
char *nvrtc_id(int architecture);
