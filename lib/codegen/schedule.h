/* Divides a dispatch into phases. Each fills one tile, or is the last and stores the result; all
 * other ops are computed in the phases that need them. */
#pragma once

#include "codegen/plan.h"

/* Decides everything about each member except its shared memory. */
void schedule_dispatch(const plan *self, dispatch *which, bool tuned);

/* The halo of a member's first input in this dispatch, or NONE if that is not read from a tile. */
int member_halo(const plan *self, const dispatch *which, const member *sampler);
/* Whether the sampler's reads may go past its halo. */
bool halo_is_checked(const op *sampler);

/* Packed chroma is a mean over neighbouring pixels. This returns how far those reach beyond a
 * patch. */
margins chroma_margins(const op *pack);
