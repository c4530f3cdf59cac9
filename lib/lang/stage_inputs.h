/* The directive `//!inputs`, and the arrays that it lets a stage take. */
#pragma once

#include "lang/stage.h"

/* Parses what follows `//!inputs`. */
tfcap_status stage_parse_inputs(stage *self, scanner *in);

/* Whether the array has the pattern's type and shape. */
bool array_pattern_matches(const array_pattern *self, const tfcap_media *array);
/* Gives the pattern as a stage file spells it. The caller frees the text. */
char *array_pattern_to_text(const array_pattern *self);
