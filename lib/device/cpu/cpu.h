/* The CPU device: the same graphs and kernel text as on a GPU, as asynchronous and as strict. */
#pragma once

#include "device/device.h"

/* Makes a device, and fills in the members of tfcap_device that come before `refs`. */
tfcap_status cpu_open(tfcap_device **out);
