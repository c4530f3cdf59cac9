/* Fills in the arguments of the kernels that decode and place boxes, for one frame. */
#pragma once

#include "runtime/arguments.h"

/* As write_arguments, for a dispatch that stores an OP_DECODE or an OP_PLACE. */
launch_needs write_box_arguments(const bindings *memory, const dispatch *which, char *out);
