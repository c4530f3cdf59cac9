/* A stage's code, made ready to go into a kernel. */
#pragma once

#include "lang/stage.h"

/* Fills `code`, `includes` and `uses_clock` from a stage's whole text. */
void stage_take_code(stage *self, const char *text);
/* Puts statements from the graph text where the stage's code says STATEMENTS, after `locals`. */
void stage_insert_code(stage *self, const char *locals, const token *code);
/* Explains a failed compile. If the stage's function does not fit its directives, this says so
 * before the last error and returns true. */
bool stage_explain_misfit(const stage *self);
