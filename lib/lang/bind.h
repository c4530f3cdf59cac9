/* From statements to nodes: finds stages and names, and matches arguments to signatures. */
#pragma once

#include "lang/program.h"

/* Gives the statements their meaning, and fills in the program's nodes and its output. */
tfcap_status program_bind(tfcap_program *program, const term *statements, const GPtrArray *builtins,
                          const GPtrArray *models);
