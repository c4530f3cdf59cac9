/* A frame's regions, in the two forms that go to the device. Each call appends to `out`. */
#pragma once

#include "runtime/bindings.h"

/* For a stage with a parameter of regions: appends a BoxLayout for each region, in the pixels of
 * the stage's first input. */
tfcap_status regions_in_picture(const bindings *memory, const step *user, GByteArray *out);
/* For a `boxes` stage: appends its whole array of BoxRow. */
tfcap_status regions_as_boxes(const bindings *memory, const step *maker, GByteArray *out);
