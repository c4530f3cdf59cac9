/* Builds the device's graph from the tasks and their schedule. Equal graphs come out with their
 * nodes in equal order, which updating an executable relies on. */
#pragma once

#include "graph/native.h"

typedef enum {
  BUILD_MERGED = 1, /* Under the auto optimizer, tasks may share launches and start early. */
  /* Leaves out the work of tasks that are switched off. Without this, the caller has to make their
   * nodes idle. */
  BUILD_WITHOUT_OFF = 2,
  BUILD_TIMED = 4,
} build_flags;

tfcap_status native_build(tfcap_graph *graph, build_flags flags, native **out);
