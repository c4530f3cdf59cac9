/* The picture of an input that is missing, where each frame has to bring one. */
#pragma once

#include "core/port_config.h"

/* Returns a black picture in system memory, which is transparent if the format has alpha. Returns
 * NULL if memory has run out. */
GstBuffer *blank_new(const PortConfig *config);
