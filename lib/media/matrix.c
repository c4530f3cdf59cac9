#include "media/matrix.h"

#include <math.h>
#include <string.h>

const double identity_matrix[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

void matrix_multiply(const double a[9], const double b[9], double out[9]) {
  for (size_t at = 0; at < 9; at++) {
    const double *row = a + at / 3 * 3, *column = b + at % 3;
    out[at] = row[0] * column[0] + row[1] * column[3] + row[2] * column[6];
  }
}

bool matrix_invert(const double m[9], double out[9]) {
  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 3; column++) {
      int a = (column + 1) % 3 * 3, b = (column + 2) % 3 * 3, j = (row + 1) % 3, k = (row + 2) % 3;
      out[3 * row + column] = m[a + j] * m[b + k] - m[a + k] * m[b + j];
    }
  }
  double determinant = m[0] * out[0] + m[1] * out[3] + m[2] * out[6];
  if (!isnormal(determinant)) return false;
  for (int i = 0; i < 9; i++) out[i] = out[i] / determinant + 0; /* Adding 0 turns -0 into 0. */
  return true;
}

bool tfcap_map_box(const double matrix[9], bool inverse, double box[4]) {
  double inverted[9], low[2] = {HUGE_VAL, HUGE_VAL}, high[2] = {-HUGE_VAL, -HUGE_VAL}, side = 0;
  if (!matrix || !box || (inverse && !matrix_invert(matrix, inverted))) return false;
  const double *m = inverse ? inverted : matrix;
  for (int corner = 0; corner < 4; corner++) {
    double x = box[0] + (corner & 1 ? box[2] : 0), y = box[1] + (corner & 2 ? box[3] : 0);
    double w = m[6] * x + m[7] * y + m[8];
    /* Corners on both sides of the horizon have infinity between them. */
    if (corner == 0) side = w;
    if (!(w * side > 0)) return false;
    for (size_t axis = 0; axis < 2; axis++) {
      double at = (m[3 * axis] * x + m[3 * axis + 1] * y + m[3 * axis + 2]) / w;
      if (!isfinite(at)) return false;
      low[axis] = MIN(low[axis], at), high[axis] = MAX(high[axis], at);
    }
  }
  memcpy(box, (double[]){low[0], low[1], high[0] - low[0], high[1] - low[1]}, 4 * sizeof *box);
  return true;
}
