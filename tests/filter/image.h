/* Pictures in float64, for references that share no code with the library. */
#pragma once

#include "support/check.h"

typedef struct {
  int width, height;
  double values[]; /* Four a pixel. */
} image;

/* Makes a picture of zeros, which lasts until the end of the test. */
image *image_new(int width, int height);

/* The pixel's four values; outside the picture, the nearest pixel's. */
double *image_at(const image *self, int x, int y);

#define FOR_PIXELS(picture, x, y)             \
  for (int y = 0; y < (picture)->height; y++) \
    for (int x = 0; x < (picture)->width; x++)

image *image_transposed(const image *self);
/* The first of these takes every other row, starting at `first`. The second does the reverse. */
image *image_field(const image *self, int first);
image *image_weave(const image *top, const image *bottom);

/* In these means each colour counts by its alpha, except in the plain one. */

/* Bilinear, with pixel centres at half integers. */
void image_sample(const image *self, double x, double y, double out[4]);

image *reference_blur(const image *in, double sigma);
image *reference_plain_blur(const image *in, double sigma);
/* `method` as in the graph text. With antialias Pillow's resize, and without it OpenCV's. */
image *reference_resize(const image *in, int width, int height, const char *method, bool antialias);
/* `inner` with its corner at (left, top), on a picture of `fill`. */
image *reference_place(const image *inner, int width, int height, int left, int top,
                       const double fill[4]);
