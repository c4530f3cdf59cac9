/* The stages of lib/stages. */
#pragma once

#include "lang/stage.h"

/* Sorted by name. */
const GPtrArray *builtin_stages(void);
/* The stage of a `pixel{ code }`. */
stage *stage_from_code(const token *code);
