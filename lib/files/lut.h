/* Colour lookup tables, from .cube files of Adobe's and of DaVinci Resolve's kind, and from Hald
 * pictures. */
#pragma once

#include "files/lut_file.h"

/* Recognizes the format by the file's content. */
tfcap_status lut_load(const char *path, lut_file *out);
