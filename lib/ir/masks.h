/* Refuses regions, boxes and maps of classes that would not lie on what they mark. */
#pragma once

#include "ir/ir.h"

/* The steps' origins must have been traced. */
tfcap_status check_masks(const ir *self, const step *each);
