/* `kernel`: a __global__ function from source, PTX, a cubin or a fatbin. */
#pragma once

#include "foreign/foreign.h"

extern const foreign_class kernel_class;
