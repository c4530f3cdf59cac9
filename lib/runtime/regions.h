/* A frame's regions, in the two forms that go to the device. Each call appends to `out`. */
#pragma once

#include "runtime/bindings.h"

/* A BoxLayout for each, in the pixels of the first input of a stage that has a parameter of regions. */
tfcap_status regions_in_picture(const bindings *memory, const step *user, GByteArray *out);
/* The whole array of a `boxes` stage. */
tfcap_status regions_as_boxes(const bindings *memory, const step *maker, GByteArray *out);
