/* Agrees on a source pad's caps with its peer. */
#pragma once

#include "caps_transform.h"

/* Chooses the pad's caps for the fixed caps `input`, which `in` describes. Returns NULL if
 * downstream takes nothing that the rules can make. It only sends queries, so any thread may call
 * it. */
GstCaps *output_caps_choose(GstPad *pad, const CapsRules *rules, GstCaps *input, const Format *in,
                            Error *error);
