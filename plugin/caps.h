/* Which caps a program leads to, and which of them to choose. */
#pragma once

#include "format.h"

/* The caps that the other pad can have, when the pad of `direction` has `caps`. */
GstCaps *caps_transform(tfcap_program *program, GstPadDirection direction, const GstCaps *caps);

/* The part of `caps` that is in CUDA memory, or the part that is not. */
GstCaps *caps_by_memory(const GstCaps *caps, bool cuda);

/* The one of `offers` that changes `input` least. */
GstCaps *caps_fixate(tfcap_program *program, const GstCaps *input, const GstCaps *offers);

/* Whether the program has no stage of the user's, and so only converts and scales. */
static inline bool program_is_empty(const tfcap_program *program) {
  return !tfcap_program_label(program, 0);
}
