/* Works out the arguments that are expressions of sizes. */
#pragma once

#include "ir/ir.h"

/* Gives the step's values their numbers, and checks their ranges. Earlier steps have their types. */
tfcap_status infer_formulas(const ir *self, step *made);
