/* Gives each step its type, for one kind of input. */
#pragma once

#include "ir/ir.h"

/* Starts `self`, which is to be cleared even after an error. `wanted` is what the caller says of the
 * output. */
tfcap_status ir_infer(ir *self, tfcap_program *program, const tfcap_media *input,
                      const tfcap_media *wanted);

/* Infers the arrays again, for a frame whose input has so many bytes. `changed` says whether there
 * was anything to do. */
tfcap_status ir_resize(ir *self, size_t input_bytes, bool *changed);
