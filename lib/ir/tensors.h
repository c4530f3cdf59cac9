/* The types of a model's outputs, and of `m.NAME`. */
#pragma once

#include "ir/ir.h"

tfcap_status infer_model(const ir *self, step *made);
tfcap_status infer_output(const ir *self, step *made);

/* The offset of the output that an `m.NAME` step picks, in the memory of `m`. */
size_t output_offset(const ir *self, const step *pick);
