/* Colour lookup tables from .cube files. */
#pragma once

#include "files/lut_file.h"

/* Overwrites parts of `text` as it parses. */
tfcap_status lut_parse_cube(char *text, const char *origin, lut_file *out);
