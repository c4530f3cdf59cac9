/* Keeps the lanes of a schedule visible to CUDA. */
#pragma once

#include "schedule/types.h"

/* Makes each task depend first on the task before it in its lane, even if other edges imply
 * that. */
void link_lanes(schedule *out);
