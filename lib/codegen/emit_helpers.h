/* Gives users' code the helpers of kernel/shader.cuh that it calls, without clashing with its own
 * names. */
#pragma once

#include "codegen/emitter.h"

/* Whether the source needs shader.cuh. */
bool needs_helpers(const emitter *self);
/* Declares the helpers' names. It goes after shader.cuh, and before the stages' headers. */
void emit_helper_names(const emitter *self);
