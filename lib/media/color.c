#include "media/color.h"

typedef struct {
  double m[3][3];
} matrix3;

static const matrix3 identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

static const struct {
  double red, blue;
} luma_weights[] = {[TFCAP_MATRIX_BT601] = {0.299, 0.114},
                    [TFCAP_MATRIX_BT709] = {0.2126, 0.0722},
                    [TFCAP_MATRIX_BT2020] = {0.2627, 0.0593},
                    [TFCAP_MATRIX_FCC] = {0.30, 0.11},
                    [TFCAP_MATRIX_SMPTE240M] = {0.212, 0.087}};

static matrix3 yuv_matrix(tfcap_color_matrix which, bool from_rgb) {
  double r = luma_weights[which].red, b = luma_weights[which].blue, g = 1 - r - b;
  double cb = 2 * (1 - b), cr = 2 * (1 - r);
  if (from_rgb) return (matrix3){{{r, g, b}, {-r / cb, -g / cb, 0.5}, {0.5, -g / cr, -b / cr}}};
  return (matrix3){{{1, 0, cr}, {1, -cb * b / g, -cr * r / g}, {1, cb, 0}}};
}

void color_yuv_to_rgb(tfcap_color_matrix matrix, double out[3][3]) {
  const matrix3 from = yuv_matrix(matrix, false);
  for (int i = 0; i < 9; i++) out[i / 3][i % 3] = from.m[i / 3][i % 3];
}

void color_rgb_to_yuv(tfcap_color_matrix matrix, double color[3]) {
  matrix3 to = yuv_matrix(matrix, true);
  double r = color[0], g = color[1], b = color[2];
  for (int i = 0; i < 3; i++) color[i] = to.m[i][0] * r + to.m[i][1] * g + to.m[i][2] * b;
}

/* code = zero + span * value */
static void code_range(const media *self, int component, double *zero, double *span) {
  bool chroma = self->format->family == FAMILY_YUV && component > 0;
  bool full = self->info.range == TFCAP_RANGE_FULL;
  double unit = (1 << format_component_bits(self->format, component)) / 256.0;
  *zero = (chroma ? 128 : full ? 0 : 16) * unit;
  *span = full ? 256 * unit - 1 : (chroma ? 224 : 219) * unit;
}

void color_levels(const media *self, bool output, float out[3][2]) {
  for (int i = 0; i < 3; i++) {
    double zero = 0, span = 1;
    code_range(self, i, &zero, &span);
    out[i][0] = (float)(output ? span : 1 / span);
    out[i][1] = (float)(output ? zero : -zero * (double)out[i][0]);
  }
}

void color_matrix(const media *self, bool output, float out[3][4]) {
  bool mixes = self->format->family != FAMILY_RGB;
  matrix3 mix = mixes ? yuv_matrix(self->info.matrix, output) : identity;
  double zero[3], span[3];
  for (int i = 0; i < 3; i++) code_range(self, i, &zero[i], &span[i]);
  for (int row = 0; row < 3; row++) {
    double offset = output ? zero[row] : 0;
    for (int column = 0; column < 3; column++) {
      double factor = mix.m[row][column] * (output ? span[row] : 1 / span[column]);
      out[row][column] = (float)factor;
      /* Kernels subtract chroma's neutral value as they read, so the offset leaves it out. */
      if (!output && (column == 0 || self->format->family == FAMILY_RGB))
        offset -= factor * zero[column];
    }
    out[row][3] = (float)offset;
  }
}

chroma_grid chroma_grid_of(const media *self) {
  const tfcap_siting siting = self->info.siting;
  const int x = self->format->sub_x, y = self->format->sub_y;
  return (chroma_grid){{x, y},
                       {x == 1 || siting == TFCAP_SITING_LEFT || siting == TFCAP_SITING_TOP_LEFT,
                        y == 1 || siting == TFCAP_SITING_TOP || siting == TFCAP_SITING_TOP_LEFT}};
}

bool chroma_grid_equal(chroma_grid a, chroma_grid b) {
  return a.sub[0] == b.sub[0] && a.sub[1] == b.sub[1] && a.cosited[0] == b.cosited[0] &&
         a.cosited[1] == b.cosited[1];
}

float chroma_site(chroma_grid grid, int axis, field which) {
  /* A chroma row keeps its place in the frame, so within a field it does not lie where it would in
   * a progressive picture. */
  static const float sites[2][3] = {
      {[FIELD_TOP] = 0.25F, [FIELD_BOTTOM] = 0.75F, [FIELD_NONE] = 0.5F}, {[FIELD_BOTTOM] = 0.5F}};
  if (grid.sub[axis] == 4) return grid.cosited[axis] ? 0 : 1.5F;
  return grid.sub[axis] == 1 ? 0 : sites[grid.cosited[axis]][axis ? which : FIELD_NONE];
}
