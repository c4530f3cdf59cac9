/* What a program does to the interlacing and the frame rate of caps. `frames` is what
 * tfcap_program_deinterlaces says of it. */
#pragma once

#include "caps_tools.h"

/* Corrects `made`, the output caps for the one structure of `input`, for deinterlacing and single
 * fields. Takes ownership of `made`. */
GstCaps *caps_scan_outputs(GstCaps *made, const GstCaps *input, unsigned frames);

/* Corrects `inputs`, the input caps that lead to `outputs`, in the same way. Takes ownership of
 * `inputs`. */
GstCaps *caps_scan_inputs(GstCaps *inputs, const GstCaps *outputs, unsigned frames);
