/* Binds `model`, and `m.NAME`, which picks an output of a model or of a `capture`. */
#pragma once

#include "lang/binder.h"

/* Gives the node a stage of its own, with an input for each array that the call names. */
tfcap_status bind_model(binder *self, const term *call, int piped, node *made);

/* Whether the term is OWNER.NAME, where that result has outputs to pick from and NAME is no
 * size. */
bool names_an_output(const binder *self, const term *given);
tfcap_status bind_output_name(const binder *self, const term *given, int *out);
/* Gives a new node for the output of node `owner` that has this name or index. */
tfcap_status bind_output(const binder *self, position at, int owner, const char *name, int *out);
