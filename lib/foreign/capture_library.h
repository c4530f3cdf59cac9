/* Finds the calls that a user's library exports for `capture`. */
#pragma once

#include "base.h"

#include <tfcap/capture.h>

/* The library stays loaded: a CUDA runtime that is linked into it cannot be unloaded safely. */
tfcap_status capture_library_load(const char *path, const char *name,
                                  const tfcap_capture_calls **out);
/* Gives 0 for a library that was built before the struct had `flags`. */
uint64_t capture_library_flags(const tfcap_capture_calls *calls);
