/* What a step's picture is like, apart from its size and its data. */
#pragma once

#include "ir/ir.h"

/* Gives the step the properties of its inputs. */
void inherit_properties(const ir *self, step *made);
/* Changes the properties as the step's stage file says. The step must have its size. */
tfcap_status infer_properties(const ir *self, step *made);

/* The Bayer pattern of the step's result, with the values as they are now. It is 0 if the input has
 * none, or if the step's move destroys it. */
int moved_mosaic(const ir *self, const step *moving);
