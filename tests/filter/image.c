#include "filter/image.h"

#include <math.h>

image *image_new(int width, int height) {
  image *self = g_malloc0(sizeof *self + (size_t)width * (size_t)height * 4 * sizeof(double));
  g_test_queue_free(self);
  self->width = width;
  self->height = height;
  return self;
}

double *image_at(const image *self, int x, int y) {
  size_t index = (size_t)CLAMP(y, 0, self->height - 1) * self->width + CLAMP(x, 0, self->width - 1);
  return (double *)self->values + 4 * index;
}

static void copy_pixel(double *to, const double *from) { memcpy(to, from, 4 * sizeof *to); }

static void add_pixel(double *to, const double *from, double weight) {
  for (int c = 0; c < 4; c++) to[c] += weight * from[c];
}

image *image_transposed(const image *self) {
  image *out = image_new(self->height, self->width);
  FOR_PIXELS(out, x, y) copy_pixel(image_at(out, x, y), image_at(self, y, x));
  return out;
}

image *image_field(const image *self, int first) {
  image *out = image_new(self->width, (self->height + 1 - first) / 2);
  FOR_PIXELS(out, x, y) copy_pixel(image_at(out, x, y), image_at(self, x, 2 * y + first));
  return out;
}

image *image_weave(const image *top, const image *bottom) {
  image *out = image_new(top->width, top->height + bottom->height);
  FOR_PIXELS(out, x, y) copy_pixel(image_at(out, x, y), image_at(y % 2 ? bottom : top, x, y / 2));
  return out;
}

/* A mean in which each colour counts by its alpha, from the plain mean and that of the colours times
 * their alpha. Where all are transparent, they count alike. */
static void weigh_pixel(double *plain, const double *premultiplied) {
  for (int c = 0; plain[3] != 0 && c < 3; c++) plain[c] = premultiplied[c] / plain[3];
}

static image *premultiply(const image *in) {
  image *out = image_new(in->width, in->height);
  FOR_PIXELS(in, x, y) add_pixel(image_at(out, x, y), image_at(in, x, y), image_at(in, x, y)[3]);
  return out;
}

static image *weigh(image *plain, const image *premultiplied) {
  FOR_PIXELS(plain, x, y) weigh_pixel(image_at(plain, x, y), image_at(premultiplied, x, y));
  return plain;
}

void image_sample(const image *self, double x, double y, double out[4]) {
  double premultiplied[4] = {0};
  memset(out, 0, 4 * sizeof *out);
  for (int j = (int)floor(y - 0.5); j <= floor(y + 0.5); j++)
    for (int i = (int)floor(x - 0.5); i <= floor(x + 0.5); i++) {
      const double weight = (1 - fabs(i + 0.5 - x)) * (1 - fabs(j + 0.5 - y));
      add_pixel(out, image_at(self, i, j), weight);
      add_pixel(premultiplied, image_at(self, i, j), weight * image_at(self, i, j)[3]);
    }
  weigh_pixel(out, premultiplied);
}

static image *blur_rows(const image *in, double sigma) {
  image *out = image_new(in->width, in->height);
  int radius = (int)ceil(3 * sigma);
  double total = 0;
  for (int d = -radius; d <= radius; d++) total += exp(-d * d / (2 * sigma * sigma));
  FOR_PIXELS(out, x, y) {
    for (int d = -radius; d <= radius; d++)
      add_pixel(image_at(out, x, y), image_at(in, x + d, y),
                exp(-d * d / (2 * sigma * sigma)) / total);
  }
  return image_transposed(out);
}

image *reference_plain_blur(const image *in, double sigma) {
  return blur_rows(blur_rows(in, sigma), sigma);
}

image *reference_blur(const image *in, double sigma) {
  return weigh(reference_plain_blur(in, sigma), reference_plain_blur(premultiply(in), sigma));
}

static double sinc(double x) { return x == 0 ? 1 : sin(G_PI * x) / (G_PI * x); }

static double resize_weight(const char *method, bool pillow, double distance) {
  double x = fabs(distance), a = pillow ? -0.5 : -0.75, lobes = pillow ? 3 : 4;
  if (g_str_equal(method, "bilinear")) return fmax(0, 1 - x);
  if (g_str_equal(method, "lanczos")) return x < lobes ? sinc(x) * sinc(x / lobes) : 0;
  if (x < 1) return (a + 2) * pow(x, 3) - (a + 3) * pow(x, 2) + 1;
  return x < 2 ? a * pow(x, 3) - 5 * a * pow(x, 2) + 8 * a * x - 4 * a : 0;
}

static image *resize_rows(const image *in, int width, const char *method, bool pillow) {
  image *out = image_new(width, in->height);
  double ratio = (double)in->width / width, stretch = pillow ? fmax(ratio, 1) : 1;
  FOR_PIXELS(out, x, y) {
    double center = (x + 0.5) * ratio, total = 0, sum[4] = {0};
    if (g_str_equal(method, "nearest")) {
      copy_pixel(image_at(out, x, y), image_at(in, (2 * x + 1) * in->width / (2 * width), y));
      continue;
    }
    for (int i = (int)(center - 5 * stretch); i <= center + 5 * stretch; i++) {
      if (pillow && (i < 0 || i >= in->width)) continue;
      double weight = resize_weight(method, pillow, (i + 0.5 - center) / stretch);
      add_pixel(sum, image_at(in, i, y), weight);
      total += weight;
    }
    add_pixel(image_at(out, x, y), sum, 1 / total);
  }
  return image_transposed(out);
}

image *reference_resize(const image *in, int width, int height, const char *method,
                        bool antialias) {
  image *both[2];
  for (int i = 0; i < 2; i++)
    both[i] = resize_rows(resize_rows(i ? premultiply(in) : in, width, method, antialias), height,
                          method, antialias);
  return weigh(both[0], both[1]);
}

image *reference_place(const image *inner, int width, int height, int left, int top,
                       const double fill[4]) {
  image *out = image_new(width, height);
  FOR_PIXELS(out, x, y) {
    bool inside = x >= left && x < left + inner->width && y >= top && y < top + inner->height;
    copy_pixel(image_at(out, x, y), inside ? image_at(inner, x - left, y - top) : fill);
  }
  return out;
}
