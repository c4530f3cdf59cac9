/* Chooses tfcapmix's frame rate. */
#pragma once

#include "core/outputs.h"
#include "ticks.h"

/* The most frames that any linked output makes of each interlaced frame, as in Route. */
unsigned rate_frames_out(Outputs *outputs, tfcap_program *program);
/* Raises `fastest` to the rate of an input with these caps. `frames_out` is as in Route. */
void rate_follow_input(Rate *fastest, const GstCaps *caps, unsigned frames_out);

/* The rate nearest to `wanted` that the peers of all outputs other than items take. It may be 0/1. */
Rate rate_choose(Outputs *outputs, Rate wanted);
