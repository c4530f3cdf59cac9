/* Gives each step its type, for one kind of input. */
#pragma once

#include "ir/ir.h"

/* Initializes `self` and infers its steps. `self` has to be cleared even after an error. With
 * `unsized`, the stages are not told the sizes that the config has for its outputs. */
tfcap_status ir_infer_config(ir *self, tfcap_program *program, const tfcap_filter_config *config,
                             bool unsized);
/* As ir_infer_config, for a config with just `in` and the main output. */
tfcap_status ir_infer(ir *self, tfcap_program *program, const tfcap_media *input,
                      const tfcap_media *wanted);

/* Infers the arrays again for a frame whose input has `input_bytes`. `changed` says whether there
 * was anything to do. */
tfcap_status ir_resize(ir *self, size_t input_bytes, bool *changed);
