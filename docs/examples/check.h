/* The examples' error handling: say what went wrong, and stop. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <tfcap/tfcap.h>

static inline void check(tfcap_status status) {
  if (status == TFCAP_OK) return;
  (void)fprintf(stderr, "%s\n", tfcap_last_error());
  exit(EXIT_FAILURE);
}
