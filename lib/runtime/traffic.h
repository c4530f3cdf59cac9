/* How a filter's frames share the bus: how many are in flight, what copies them, and in which order. */
#pragma once

#include "runtime/slot.h"

unsigned traffic_depth(const plan *planned, bool gpu);

/* Whether traffic_arrange may have a use for the kernel of ferry.cuh. */
bool traffic_wants_ferry(const plan *planned);

/* Sets the slots' copies up for frames in memory like that of `first`. `function` is that kernel, or NULL. */
tfcap_status traffic_arrange(slot *slots, unsigned depth, tfcap_function *function,
                             const tfcap_frame *first);
