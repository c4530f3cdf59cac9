/* Chooses one of the caps that downstream takes. */
#pragma once

#include "format.h"

/* Returns the fixed caps among `offers` that change the input least. `in` describes the fixed caps
 * `input`. */
GstCaps *caps_fixate(const Route *route, const Format *in, const GstCaps *input,
                     const GstCaps *offers);
