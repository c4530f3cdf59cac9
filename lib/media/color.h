/* Colour matrices, ranges and chroma siting. */
#pragma once

#include "media/media.h"

/* Gives the matrix from code values to R'G'B', or for an output the other way. For an input, it
 * expects chroma codes from which the neutral value has been subtracted. */
void color_matrix(const media *self, bool output, float out[3][4]);
/* Gives a factor and an offset for each component. They turn codes into Y' from 0 to 1 and Cb and
 * Cr from -0.5 to 0.5, or for an output the other way. */
void color_levels(const media *self, bool output, float out[3][2]);

/* These convert between R'G'B' and Y'CbCr in those ranges. The first gives the matrix, and the
 * second converts one colour in place. */
void color_yuv_to_rgb(tfcap_color_matrix matrix, double out[3][3]);
void color_rgb_to_yuv(tfcap_color_matrix matrix, double color[3]);

/* Where a picture's samples lie among the frame's pixels, across and down. */
typedef struct {
  int sub[2];      /* Pixels per sample: 1 or 2, and across also 4. */
  bool cosited[2]; /* A sample lies on the first of its pixels, and not in their middle. */
} chroma_grid;

#define FULL_GRID ((chroma_grid){{1, 1}, {true, true}})

chroma_grid chroma_grid_of(const media *self);
bool chroma_grid_equal(chroma_grid a, chroma_grid b);
/* How many pixels the first chroma sample lies from the centre of the first pixel, in the frame or
 * in one field. */
float chroma_site(chroma_grid grid, int axis, field which);
