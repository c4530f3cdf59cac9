/* Works out the arguments that are expressions of sizes. */
#pragma once

#include "ir/ir.h"

/* Works out the step's formulas, and checks the results' ranges. The earlier steps must have their
 * types. */
tfcap_status infer_formulas(const ir *self, step *made);
