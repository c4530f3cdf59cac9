/* Finds the classes that a stage's parameter `label` names. */
#pragma once

#include "ir/ir.h"

/* Does nothing unless the step makes or takes boxes. Errors point at the label. */
tfcap_status infer_chosen_classes(const ir *self, step *made);
