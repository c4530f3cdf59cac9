/* Each use of `kernel` or `capture` becomes a stage of its own: its inputs are the buffers among
 * its args, and its parameters the args that have names. */
#pragma once

#include "lang/binder.h"

/* Reads the text parameters of a node whose inputs and values are bound, and replaces its stage. */
tfcap_status bind_foreign(binder *names, node *made);
