/* What each node of a bound program is used for. */
#pragma once

#include "lang/program.h"

/* Tells each node the first output that uses it. */
void program_assign_outputs(const tfcap_program *program);

/* Fails for a node that leads to no output, has no effect and whose size nothing names. */
tfcap_status program_check_all_used(const tfcap_program *program);
