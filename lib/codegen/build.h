/* Takes a plan through all the steps of plan.h. */
#pragma once

#include "codegen/plan.h"

/* For a plan whose `ir` is inferred. */
void plan_build(plan *self, plan_options options);

/* Brings what depends on live values up to date, after the steps have taken new ones. */
void plan_follow_values(plan *self);

void plan_clear(plan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(plan, plan_clear)
