/* Writes what the kernels need of one member: its types, its stage's code, and a function `op` that
 * makes one pixel of it from those of its inputs. */
#pragma once

#include "codegen/emitter.h"

/* After the members that it reads. */
void emit_member(const emitter *self, int index);

/* The argument by which a function gets the member's array, and a comma. */
void emit_array_input(const emitter *self, int index);
