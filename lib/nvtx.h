/* Named ranges for Nsight Systems. They cost next to nothing unless a profiler is attached. */
#pragma once

void nvtx_push(const char *name);
void nvtx_pop(void);
