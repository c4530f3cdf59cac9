/* Runs graphs on arrays and regions that a test makes up, for the tests of boxes. */
#pragma once

#include "filter/frame.h"

/* Formats text that lasts until the end of the test. */
const char *text_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Makes an array of float32 for the `extra` with this label. */
tfcap_array floats(const char *name, const float *values, size_t count);
/* Makes an array of regions from rows of x, y, width, height, score and id. */
tfcap_array regions_of(const char *name, const float (*rows)[6], size_t count);

/* One frame's outcome. It lasts until the end of the test. */
typedef struct {
  const frame *out;
  const tfcap_results *results;
} outcome;

/* `format` is that of the output, or NULL. */
outcome run_with(tfcap_device *device, const char *text, const frame *in, const char *format,
                 const tfcap_array *arrays, size_t count);

/* `expected` is x, y, width, height, score and class. */
void assert_box(const tfcap_box *actual, const double expected[6]);
