/* Gives each step its type, for one kind of input. */
#pragma once

#include "ir/ir.h"

/* Starts `self`, which is to be cleared even after an error. With `unsized`, the stages are not told the
 * sizes that the config has for its outputs. */
tfcap_status ir_infer_config(ir *self, tfcap_program *program, const tfcap_filter_config *config,
                             bool unsized);
/* The same for just `in` and the main output. */
tfcap_status ir_infer(ir *self, tfcap_program *program, const tfcap_media *input,
                      const tfcap_media *wanted);

/* Infers the arrays again, for a frame whose input has so many bytes. `changed` says whether there
 * was anything to do. */
tfcap_status ir_resize(ir *self, size_t input_bytes, bool *changed);
