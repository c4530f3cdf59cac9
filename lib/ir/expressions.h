/* Evaluates the expressions in a stage file's directives, for one step. */
#pragma once

#include "ir/ir.h"

/* A property of a picture, as the number that those expressions see. */
double type_property(const value_type *self, picture_property which);

tfcap_status step_evaluate(const ir *self, const step *of, const term *expression, double *out);
/* Works out the step's `let` values. */
tfcap_status step_evaluate_lets(const ir *self, step *of);
/* Fails with the message of the first `require` that does not hold. */
tfcap_status step_check_rules(const ir *self, const step *of);
