/* 3x3 matrices that move places in a picture, row by row. */
#pragma once

#include "base.h"

#include <tfcap/filter.h>

/* False if it has no inverse. */
bool matrix_invert(const double matrix[9], double out[9]);
