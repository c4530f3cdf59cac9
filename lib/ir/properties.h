/* What a step's picture is like, apart from its size and its data. */
#pragma once

#include "ir/ir.h"

/* Gives the step the properties of its inputs. */
void inherit_properties(const ir *self, step *made);
/* Changes them as the step's stage file says. The step has its size. */
tfcap_status infer_properties(const ir *self, step *made);

/* The Bayer pattern that a stage file makes of its first input's, with its values as they are now. */
int moved_mosaic(const ir *self, const step *moving);
