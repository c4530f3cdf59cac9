/* Chooses one of the caps that downstream takes. */
#pragma once

#include "format.h"

/* The one of `offers` that changes the input least. `in` is what the fixed caps `input` hold. */
GstCaps *caps_fixate(const Route *route, const Format *in, const GstCaps *input,
                     const GstCaps *offers);
