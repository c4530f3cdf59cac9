/* The CPU device's graphs. They refuse what CUDA's refuse, so that the same update steps run. */
#pragma once

#include "device/device.h"

/* Fills in the calls of the device interface that concern graphs. */
void cpu_graph_ops(device_ops *ops);
