/* Agrees on a source pad's caps with its peer. */
#pragma once

#include "caps_transform.h"

/* NULL if downstream takes nothing that the rules make of the fixed caps `input`, which hold `in`. It
 * only asks, so any thread may call it. */
GstCaps *output_caps_choose(GstPad *pad, const CapsRules *rules, GstCaps *input, const Format *in,
                            Error *error);
