/* What a program does to the interlacing and the frame rate of caps. `frames` is what
 * tfcap_program_deinterlaces says of it. */
#pragma once

#include "caps_tools.h"

/* Takes `made`, which are the outputs for the one structure of `input` if it stays interlaced. */
GstCaps *caps_scan_outputs(GstCaps *made, const GstCaps *input, unsigned frames);

/* Takes `inputs`, which are those that lead to `outputs` if they stay as they are scanned. */
GstCaps *caps_scan_inputs(GstCaps *inputs, const GstCaps *outputs, unsigned frames);
