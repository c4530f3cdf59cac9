#include "media/matrix.h"

#include <math.h>
#include <string.h>

const double identity_matrix[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

/* Multiplying and inverting run several times for each item of a frame, so they are written out for
 * speed. */
void matrix_multiply(const double a[9], const double b[9], double out[restrict 9]) {
  for (int row = 0; row < 9; row += 3) {
    out[row] = a[row] * b[0] + a[row + 1] * b[3] + a[row + 2] * b[6];
    out[row + 1] = a[row] * b[1] + a[row + 1] * b[4] + a[row + 2] * b[7];
    out[row + 2] = a[row] * b[2] + a[row + 1] * b[5] + a[row + 2] * b[8];
  }
}

bool matrix_invert(const double m[9], double out[9]) {
  const double adjugate[9] = {
      m[4] * m[8] - m[5] * m[7], m[7] * m[2] - m[8] * m[1], m[1] * m[5] - m[2] * m[4],
      m[5] * m[6] - m[3] * m[8], m[8] * m[0] - m[6] * m[2], m[2] * m[3] - m[0] * m[5],
      m[3] * m[7] - m[4] * m[6], m[6] * m[1] - m[7] * m[0], m[0] * m[4] - m[1] * m[3]};
  double determinant = m[0] * adjugate[0] + m[1] * adjugate[3] + m[2] * adjugate[6];
  if (!isnormal(determinant)) return false;
  for (int i = 0; i < 9; i++)
    out[i] = adjugate[i] / determinant + 0; /* Adding 0 turns -0 into 0. */
  return true;
}

bool tfcap_map_box(const double matrix[9], bool inverse, double box[4]) {
  double inverted[9], low[2] = {HUGE_VAL, HUGE_VAL}, high[2] = {-HUGE_VAL, -HUGE_VAL}, side = 0;
  if (!matrix || !box || (inverse && !matrix_invert(matrix, inverted))) return false;
  const double *m = inverse ? inverted : matrix;
  for (int corner = 0; corner < 4; corner++) {
    double x = box[0] + (corner & 1 ? box[2] : 0), y = box[1] + (corner & 2 ? box[3] : 0);
    double w = m[6] * x + m[7] * y + m[8];
    /* If the corners lie on both sides of the horizon, the mapped box has no bounds. */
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
