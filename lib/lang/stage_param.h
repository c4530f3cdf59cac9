/* //!param TYPE NAME [= DEFAULT] [in [MIN, MAX] | in [CHOICE, ...]] [structural] [# ABOUT] */
#pragma once

#include "lang/stage.h"

/* Parses what follows `//!param`. */
tfcap_status stage_parse_param(stage *self, scanner *in);
