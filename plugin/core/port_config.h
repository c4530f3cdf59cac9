/* What has been agreed for one pad. */
#pragma once

#include "format.h"
#include "target.h"

typedef struct {
  GstCaps *caps;
  Format format;
  const Target *target;
  guint depth; /* How many of its buffers may be on the device at once. 0 if none goes there. */
  bool passes; /* The input's own buffers go out. */
  CudaStream *stream; /* For a pool of CUDA memory. NULL gives the pool its own. */
} PortConfig;
