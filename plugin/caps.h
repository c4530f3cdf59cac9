/* Which caps a program leads to, and which of them to choose. */
#pragma once

#include "format.h"

/* The caps that the source pad can have when the sink pad has `caps`. `described` is the
 * output-caps property. */
GstCaps *caps_outputs(tfcap_program *program, const GstCaps *caps, const GstCaps *described);
/* The reverse. `offered` is what upstream has, or NULL. */
GstCaps *caps_inputs(tfcap_program *program, const GstCaps *caps, const GstCaps *described,
                     const GstCaps *offered);

/* The part of `caps` that is in CUDA memory, or the part that is not. */
GstCaps *caps_by_memory(const GstCaps *caps, bool cuda);

/* The one of `offers` that changes `input` least. */
GstCaps *caps_fixate(tfcap_program *program, const GstCaps *input, const GstCaps *offers);
