/* The ports of the outputs, once the steps have their types. */
#pragma once

#include "ir/ir.h"

/* Adds a port for each wanted output, and the implicit steps that lead to it. */
tfcap_status ir_add_outputs(ir *self);

/* The port of one of the program's outputs, for items of this kind; or NULL if it is not wanted. */
const port *ir_find_output(const ir *self, int output, int kind);
