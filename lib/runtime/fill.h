/* A fill is a launch of the kernel of move.cuh, which gives an op's data its first contents. It
 * copies an OP_MOVE, clears an OP_STATE, and prepares the output of foreign code or of a
 * reduction. */
#pragma once

#include "runtime/bindings.h"
#include "runtime/kernel_task.h"

bool needs_fill(const op *which);
tfcap_status update_fill(kernel_task *task, const bindings *memory, const op *which);
/* Switches the fill off, for an item that the frame does not have. */
tfcap_status switch_off_fill(kernel_task *task);
