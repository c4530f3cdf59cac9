/* Whether captured work would still be right when it is launched again. */
#pragma once

#include "base.h"

/* Fails if the graph calls a host function or copies host memory. A runtime takes such host buffers
 * back after the run, so a later launch would find other data there. */
tfcap_status check_replay(tfcap_device *device, struct CUgraph_st *graph);
