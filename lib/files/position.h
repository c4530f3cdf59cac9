/* Positions in users' text, and errors that point at them. */
#pragma once

#include "files/read.h"

typedef struct {
  const char *origin; /* A path, or NULL for graph text that came as a string. */
  int line, column;
} position;

/* Puts "ORIGIN, line L, column C: " before the last error, unless `status` is TFCAP_OK. */
tfcap_status blame(position at, tfcap_status status);
#define FAIL_AS(at, status, ...) ((void)blame(at, FAIL(status, __VA_ARGS__)), (status))
#define FAIL_AT(at, ...) FAIL_AS(at, TFCAP_ERROR_INVALID, __VA_ARGS__)

/* Resolves a relative `name` against the folder of the file that `at` is in. For text without a
 * file, the name stays relative to the working directory. */
char *path_from(position at, const char *name);

/* Fails with "unknown WHAT 'NAME'", and suggests the nearest of `known`. */
tfcap_status fail_unknown(position at, const char *what, const char *name, const GPtrArray *known);
