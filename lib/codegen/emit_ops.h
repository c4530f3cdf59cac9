/* Writes what the kernels need of one member: its types, its stage's code, and a function `op` that
 * makes one of its pixels from those of its inputs. */
#pragma once

#include "codegen/emitter.h"

/* Call this after emitting the members that this one reads. */
void emit_member(const emitter *self, int index);

/* Writes the argument by which a function gets the member's array, followed by a comma. */
void emit_array_input(const emitter *self, int index);
