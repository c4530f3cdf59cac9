/* 3x3 matrices that transform positions in a picture. They are stored row by row. */
#pragma once

#include "base.h"

#include <tfcap/filter.h>

extern const double identity_matrix[9];

/* Gives the matrix that does `b` and then `a`. */
void matrix_multiply(const double a[9], const double b[9], double out[restrict 9]);
/* Gives false if the matrix has no inverse. */
bool matrix_invert(const double matrix[9], double out[9]);
