/* The directive `//!inputs`, and the arrays that it lets a stage take. */
#pragma once

#include "lang/stage.h"

/* Reads the list of inputs. */
tfcap_status stage_parse_inputs(stage *self, scanner *in);

/* Whether the array has that type and shape. */
bool array_pattern_matches(const array_pattern *self, const tfcap_media *array);
/* As a stage file spells it. The caller frees it. */
char *array_pattern_to_text(const array_pattern *self);
