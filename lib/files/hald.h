/* Colour lookup tables from Hald pictures. */
#pragma once

#include "files/array.h"
#include "files/lut_file.h"

tfcap_status lut_from_hald(const array_file *picture, lut_file *out);
