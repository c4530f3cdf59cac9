/* Parses a stage file. docs/writing-a-stage.md describes the format. */
#pragma once

#include "lang/stage.h"

tfcap_status stage_parse(const char *text, const char *origin, bool builtin, stage **out);
tfcap_status stage_load(const char *path, position named_at, stage **out);
