/* Which steps are interlaced, in a graph that may deinterlace on the way. */
#pragma once

#include "ir/ir.h"

/* Tells each step's type, before it is inferred, if any input is interlaced. */
tfcap_status ir_find_fields(ir *self);

/* What a deinterlacing stage is told of one launch. deinterlace.cu describes the members. */
typedef struct {
  int kept;
  bool is_second, has_next, has_history;
} field_phase;

void step_set_phase(step *self, field_phase phase);
