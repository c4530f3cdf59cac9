/* How a filter's frames share the bus: how many are in flight, what copies them, and in which order.
 * tuning.h has the numbers. */
#pragma once

#include "runtime/slot.h"

/* `resident` says that frames come and go in device memory. */
unsigned policy_depth(const plan *planned, bool gpu, bool resident);

/* Whether policy_arrange_copies may have a use for the kernel of copy.cuh. */
bool policy_wants_copy_kernel(const plan *planned);

/* Sets the slots' copies up for frames in memory like that of the frame which their endpoints have read.
 * `function` is that kernel, or NULL. */
tfcap_status policy_arrange_copies(slot *slots, unsigned depth, tfcap_function *function);
