/* From graph text, or a file of it, to a program. */
#pragma once

#include "lang/program.h"

/* `text` has been through clean_text, and `path` is the file that it came from, or NULL. Tests pass
 * other `builtins` than builtin_stages(), to stand for a later release. */
tfcap_status program_parse(const char *text, const char *path, const GPtrArray *builtins,
                           const GPtrArray *models, tfcap_program **out);
