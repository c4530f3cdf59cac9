/* Colour matrices, ranges and chroma siting. */
#include "media/media.h"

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

void media_rgb_to_yuv(const media *self, double color[3]) {
  matrix3 to = yuv_matrix(self->info.matrix, true);
  double r = color[0], g = color[1], b = color[2];
  for (int i = 0; i < 3; i++) color[i] = to.m[i][0] * r + to.m[i][1] * g + to.m[i][2] * b;
}

/* code = zero + span * value */
static void code_range(const media *self, int component, double *zero, double *span) {
  bool chroma = self->format->family == FAMILY_YUV && component > 0;
  bool full = self->info.range == TFCAP_RANGE_FULL;
  double unit = 1 << (self->format->bits - 8);
  *zero = (chroma ? 128 : full ? 0 : 16) * unit;
  *span = full ? 256 * unit - 1 : (chroma ? 224 : 219) * unit;
}

static void fill_matrix(const media *self, bool output, bool on_planes, float out[3][4]) {
  bool mixes = !on_planes && self->format->family != FAMILY_RGB;
  matrix3 mix = mixes ? yuv_matrix(self->info.matrix, output) : identity;
  double zero[3], span[3];
  for (int i = 0; i < 3; i++) code_range(self, i, &zero[i], &span[i]);
  for (int row = 0; row < 3; row++) {
    double offset = output ? zero[row] : 0;
    for (int column = 0; column < 3; column++) {
      double factor = mix.m[row][column] * (output ? span[row] : 1 / span[column]);
      out[row][column] = (float)factor;
      /* Kernels read chroma with its zero taken off. */
      if (!output && (column == 0 || self->format->family == FAMILY_RGB))
        offset -= factor * zero[column];
    }
    out[row][3] = (float)offset;
  }
}

void media_describe(const media *self, field which, bool output, bool on_planes,
                    SurfaceLayout *out) {
  tfcap_siting siting = self->info.siting;
  bool left = siting == TFCAP_SITING_LEFT || siting == TFCAP_SITING_TOP_LEFT;
  bool top = siting == TFCAP_SITING_TOP || siting == TFCAP_SITING_TOP_LEFT;
  /* Chroma rows keep their place in the frame, which in a field is off its centre. */
  static const float field_sites[2][3] = {{0.25F, 0.75F, 0.5F}, {0, 0.5F, 0}};
  out->width = self->info.width;
  out->height = field_rows(self->info.height, which);
  out->site_x = left ? 0 : 0.5F;
  out->site_y = field_sites[top][which];
  out->opaque = (float)((1 << self->format->bits) - 1);
  fill_matrix(self, output, on_planes, out->matrix);
}
