/* The CPU device's modules: kernel text, built into a shared object by the system's compiler. */
#pragma once

#include "device/device.h"

/* Fills in the calls of the device interface that concern modules. */
void cpu_code_ops(device_ops *ops);
