/* The light that a picture's values stand for: transfer function, primaries and peak. */
#pragma once

#include "base.h"

#include <tfcap/filter.h>

enum { SDR_WHITE_NITS = 203, HLG_PEAK_NITS = 1000, PQ_PEAK_NITS = 10000 };

/* All members are zero for a picture that no stream has described, such as one from a file. */
typedef struct {
  tfcap_transfer transfer;
  tfcap_primaries primaries;
  double peak; /* In nits. */
} light;

static inline light light_of(const tfcap_media *picture) {
  return (light){picture->transfer, picture->primaries, picture->peak};
}

tfcap_status light_check(light self);
/* Fills in defaults for the members that are 0, and gives the peak that goes with the transfer
 * function. */
light light_complete(light self, bool is_yuv);
bool light_matches(light a, light b);
/* The most nits that values with this transfer function are meant to stand for. */
double transfer_peak(tfcap_transfer transfer);
/* Raises the peak of a picture that also shows pixels of the `other` light. */
void light_include(light *self, light other);
