/* What enters and leaves a program. */
#pragma once

#include "lang/program.h"

/* Gives the index among the program's outputs of the one with this name, or with NULL of the main one. */
tfcap_status program_find_output(const tfcap_program *program, const char *name, int *out);

/* Whether any stage, size or output uses `in`. */
bool program_reads_input(const tfcap_program *program);

/* Where the first inputs of an output's stages lead back to. */
typedef struct {
  int node; /* `in` or a named input. */
  int item; /* Of `in`. */
} followed_input;

followed_input program_follow_output(const tfcap_program *program, int output);
