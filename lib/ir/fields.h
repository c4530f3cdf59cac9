/* Which steps are interlaced, in a graph that may deinterlace on the way. */
#pragma once

#include "ir/ir.h"

/* Sets `interlaced` and `alternate` in each step's type, before the rest of the type is
 * inferred. */
tfcap_status ir_find_fields(ir *self);

/* Fails if the step deinterlaces single fields of a picture with fewer than three rows. One of
 * those fields may have no row of chroma. */
tfcap_status check_field_rows(const ir *self, const step *made);

/* What a deinterlacing stage is told of one launch. deinterlace.cu describes the members. */
typedef struct {
  int kept;
  bool is_second, has_next, has_history;
} field_phase;

void step_set_phase(step *self, field_phase phase);
