/* Colour matrices, ranges and chroma siting. */
#pragma once

#include "media/media.h"

/* From code values to R'G'B', or for an output the other way. An input's chroma codes are taken
 * without their neutral value. */
void color_matrix(const media *self, bool output, float out[3][4]);
/* A factor and an offset for each component: from codes to Y' from 0 to 1 and Cb and Cr from -0.5 to
 * 0.5, or for an output the other way. */
void color_levels(const media *self, bool output, float out[3][2]);

/* Between R'G'B' and that scaled Y'CbCr. The first gives the matrix, and the second works in place. */
void color_yuv_to_rgb(tfcap_color_matrix matrix, double out[3][3]);
void color_rgb_to_yuv(tfcap_color_matrix matrix, double color[3]);

/* Where a picture's samples lie among the frame's pixels, across and down. */
typedef struct {
  int sub[2];      /* Pixels for each sample: 1 or 2, or across also 4. */
  bool cosited[2]; /* A sample lies on the first of its pixels, and not in their middle. */
} chroma_grid;

#define FULL_GRID ((chroma_grid){{1, 1}, {true, true}})

chroma_grid chroma_grid_of(const media *self);
bool chroma_grid_equal(chroma_grid a, chroma_grid b);
/* How far the first sample is from the centre of the first pixel, of the frame or of one field. */
float chroma_site(chroma_grid grid, int axis, field which);
