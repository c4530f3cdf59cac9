/* The steps that an output needs, and that no graph text names. */
#pragma once

#include "ir/ir.h"

/* Adds and infers the steps that convert the picture `*last` to `wanted`, and sets `*last` to the
 * last of them. */
tfcap_status add_implicit_steps(ir *self, tfcap_media *wanted, const step **last);

/* Adds the step that draws the input's overlays, if the input may have any. */
tfcap_status add_overlays_step(ir *self);

/* Sets the parameters of an implicit `tonemap` step so that it gives the `wanted` light, and infers
 * the step. */
tfcap_status infer_tonemap(const ir *self, step *added, light wanted);
