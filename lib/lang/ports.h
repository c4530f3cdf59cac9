/* What enters and leaves a program. */
#pragma once

#include "lang/program.h"

/* Gives the index of the output with this name. A NULL name means the main output. */
tfcap_status program_find_output(const tfcap_program *program, const char *name, int *out);

/* Whether any stage, size or output uses `in`. */
bool program_reads_input(const tfcap_program *program);

/* The input that an output follows. It is found by going back through the first input of each
 * stage. */
typedef struct {
  int node; /* `in` or a named input. */
  int item; /* The item of `in` that is picked on the way, or 0. */
} followed_input;

followed_input program_follow_output(const tfcap_program *program, int output);
