/* The CUDA device, which translates the device interface to the driver's calls. */
#pragma once

#include "device/device.h"

/* Whether the driver is installed and has a usable GPU. */
bool cuda_present(void);

/* Each makes a device, and fills in the members of tfcap_device that come before `refs`. */
tfcap_status cuda_open(int index, tfcap_device **out);
tfcap_status cuda_wrap(struct CUctx_st *context, tfcap_device **out);
