/* The picture of an input that is missing, where each frame has to bring one. */
#pragma once

#include "core/port_config.h"

/* It is black, and transparent if the format has alpha. It lies in system memory. NULL if there is no room. */
GstBuffer *blank_new(const PortConfig *config);
