/* A stage's code, made ready to go into a kernel. */
#pragma once

#include "lang/stage.h"

/* Fills `code`, `includes` and `uses_clock` from a stage's whole text. */
void stage_take_code(stage *self, const char *text);
/* Puts statements from the graph text where the stage's code says STATEMENTS. */
void stage_insert_code(stage *self, const token *code);
