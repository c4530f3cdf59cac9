/* How a filter's frames share the bus: how many are in flight, what copies them, and in which
 * order. tuning.h has the numbers. */
#pragma once

#include "runtime/slot.h"

/* Chooses the number of frames in flight. `resident` says that frames come and go in device
 * memory. */
unsigned policy_depth(const plan *planned, bool gpu, bool resident);

/* Whether policy_arrange_copies may have a use for the kernel of copy.cuh. */
bool policy_wants_copy_kernel(const plan *planned);

/* Chooses how the slots copy, assuming that all frames are in the same kinds of memory as the one
 * that the endpoints have just read. `function` is the kernel of copy.cuh, or NULL. */
tfcap_status policy_arrange_copies(slot *slots, unsigned depth, tfcap_function *function);
