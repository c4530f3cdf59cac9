/* Caps of arrays: raw audio, tensors, and anything else as a run of bytes. */
#pragma once

#include "error.h"
#include "tensor_caps.h"

/* What fixed caps hold, for a program that takes arrays of `type`. */
bool array_from_caps(tfcap_media *out, const char *type, const GstStructure *caps, Error *error);

/* Fails for raw audio, raw video or a tensor that `array` cannot be. A tensor's caps are trusted if
 * the user has `described` them. */
bool array_fits_caps(const tfcap_media *array, const GstCaps *caps, bool described, Error *error);

/* The caps that a program with an array input of `type` takes, when upstream has `offered` and
 * downstream takes `outputs`. `offered` may be NULL. */
GstCaps *array_inputs(const char *type, const GstCaps *offered, const GstCaps *outputs,
                      const GstCaps *described);

/* The caps of `out`, which is made from `in` with the caps `from`. `out` is NULL if it is not
 * known yet. `described` is the caps that the user has given for it, or NULL. */
GstCaps *array_outputs(const GstStructure *from, const tfcap_media *in, const tfcap_media *out,
                       const GstCaps *described);
