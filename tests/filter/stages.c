/* Every stage against its documented formula in float64, fused and unfused. */
#include "filter/frame.h"

#include <math.h>
#include <stdlib.h>

#define NEAREST 0.55
enum { WIDTH = 23, HEIGHT = 14 };

/* Sets one pixel, which starts as a copy of the input's at the same place. */
typedef void formula(const image *in, int x, int y, double *out);

static void set(double *out, const double *from) { memcpy(out, from, 4 * sizeof *out); }
static double luma(const double *c) { return 0.2126 * c[0] + 0.7152 * c[1] + 0.0722 * c[2]; }
static const double blue[] = {0, 0, 1, 1};

#define FORMULA(name)                                                                       \
  static void name(G_GNUC_UNUSED const image *in, G_GNUC_UNUSED int x, G_GNUC_UNUSED int y, \
                   double *out)
#define RGB(c) for (int c = 0; c < 3; c++)
#define RGBA(c) for (int c = 0; c < 4; c++)

FORMULA(crop) { set(out, image_at(in, x + 3, y + 2)); }
FORMULA(pad) {
  set(out, x < 1 || y < 2 || x > WIDTH || y > HEIGHT + 1 ? blue : image_at(in, x - 1, y - 2));
}
FORMULA(mirror) { set(out, image_at(in, WIDTH - 1 - x, y)); }
FORMULA(upside_down) { set(out, image_at(in, x, HEIGHT - 1 - y)); }
FORMULA(half_turn) { set(out, image_at(in, WIDTH - 1 - x, HEIGHT - 1 - y)); }
FORMULA(right_turn) { set(out, image_at(in, y, HEIGHT - 1 - x)); }
FORMULA(left_turn) { set(out, image_at(in, WIDTH - 1 - y, x)); }

static void sample_or_blue(const image *in, double x, double y, double *out) {
  image_sample(in, x, y, out);
  if (x < 0 || y < 0 || x > WIDTH || y > HEIGHT) set(out, blue);
}

FORMULA(turn_30) {
  double radius = hypot(x + 0.5 - 27 / 2.0, y + 0.5 - 12),
         angle = atan2(y + 0.5 - 12, x + 0.5 - 27 / 2.0) - G_PI / 6;
  sample_or_blue(in, WIDTH / 2.0 + radius * cos(angle), HEIGHT / 2.0 + radius * sin(angle), out);
}

/* Solves (1.2 x + 0.1 y + 1.03, -0.2 x + 0.9 y + 2.01) = (u, v) (0.01 x + 0.02 y + 1). */
FORMULA(warp) {
  double u = x + 0.5, v = y + 0.5, a = 1.2 - 0.01 * u, b = 0.1 - 0.02 * u, c = -0.2 - 0.01 * v,
         d = 0.9 - 0.02 * v;
  double e = u - 1.03, f = v - 2.01;
  sample_or_blue(in, (e * d - b * f) / (a * d - b * c), (a * f - e * c) / (a * d - b * c), out);
}

FORMULA(shift) { image_sample(in, x + 0.5 - 2.25, y + 0.5 + 1, out); }
FORMULA(remap) { image_sample(in, 1.7 * y - 1 + 0.5, 2.5 * x + 0.5, out); }

FORMULA(balance) {
  double light = luma(out), cb = (out[2] - light) / 1.8556, cr = (out[0] - light) / 1.5748;
  double strength = hypot(cb, cr) * 1.4 * 0.8, angle = atan2(cr, cb) + G_PI * 40 / 180;
  light = 0.8 * (light - 0.5) + 0.6;
  out[0] = light + 1.5748 * strength * sin(angle);
  out[2] = light + 1.8556 * strength * cos(angle);
  out[1] = (light - 0.2126 * out[0] - 0.0722 * out[2]) / 0.7152;
}

FORMULA(gamma_2_2) { RGB(c) out[c] = pow(out[c], 1 / 2.2); }
FORMULA(invert) { RGB(c) out[c] = 1 - out[c]; }
FORMULA(gray) { out[0] = out[1] = out[2] = luma(out); }
FORMULA(threshold) { RGB(c) out[c] = out[c] > 0.31; }
FORMULA(normalize) { RGB(c) out[c] = (out[c] - 0.1 * c) / 0.9; }
FORMULA(blur) { set(out, image_at(reference_blur(in, 1.7), x, y)); }
FORMULA(same) { set(out, image_at(in, x, y)); }

FORMULA(sharpen) {
  const double *soft = image_at(reference_blur(in, 0.8), x, y);
  RGB(c) out[c] += 0.5 * (out[c] - soft[c]);
}

FORMULA(convolve) {
  RGB(c) out[c] = 0.1 + 0.5 * image_at(in, x - 1, y - 1)[c] - 0.25 * image_at(in, x, y + 1)[c];
}
FORMULA(convolve_row) {
  RGB(c) out[c] = 0.75 * image_at(in, x - 2, y)[c] + 0.25 * image_at(in, x + 1, y)[c];
}

FORMULA(sobel) {
  RGB(c) {
    double gx = 0, gy = 0;
    for (int d = -1; d <= 1; d++) {
      gx += (2 - abs(d)) * (image_at(in, x + 1, y + d)[c] - image_at(in, x - 1, y + d)[c]);
      gy += (2 - abs(d)) * (image_at(in, x + d, y + 1)[c] - image_at(in, x + d, y - 1)[c]);
    }
    out[c] = 0.3 * hypot(gx, gy);
  }
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void rank(const image *in, int x, int y, int radius, double share, double *out) {
  int side = 2 * radius + 1, count = side * side;
  double values[15 * 15];
  RGBA(c) {
    for (int i = 0; i < count; i++)
      values[i] = image_at(in, x + i % side - radius, y + i / side - radius)[c];
    qsort(values, (size_t)count, sizeof *values, ascending);
    out[c] = values[(int)(share * (count - 1))];
  }
}

FORMULA(median_1) { rank(in, x, y, 1, 0.5, out); }
FORMULA(median_2) { rank(in, x, y, 2, 0.5, out); }
FORMULA(median_7) { rank(in, x, y, 7, 0.5, out); }
FORMULA(median_3) { rank(in, x, y, 3, 0.5, out); }
FORMULA(erode) { rank(in, x, y, 2, 0, out); }
FORMULA(dilate) { rank(in, x, y, 1, 1, out); }
FORMULA(mix) { RGBA(c) out[c] += -0.6 * (image_at(in, WIDTH - 1 - x, y)[c] - out[c]); }
FORMULA(diff) { RGB(c) out[c] = fabs(out[c] - image_at(in, WIDTH - 1 - x, y)[c]); }

FORMULA(mask) {
  double t = fmin(2 * luma(image_at(in, x, HEIGHT - 1 - y)), 1);
  RGBA(c) out[c] += t * (image_at(in, WIDTH - 1 - x, y)[c] - out[c]);
}

FORMULA(overlay) {
  if (x < 18 || y >= 4) return;
  const double *over = image_at(in, x - 18 + 3, y + 2 + 2);
  double top = 0.7 * over[3], bottom = out[3] * (1 - top);
  RGB(c) out[c] = (top * over[c] + bottom * out[c]) / (top + bottom);
  out[3] = top + bottom;
}

/* The mean of the nearest pixels of each colour, for the pattern GRBG. */
FORMULA(demosaic) {
  RGB(c) {
    double sum = 0, count = 0;
    for (int distance = 0; count == 0; distance++) {
      for (int i = 0; i < 9; i++) {
        int u = x + i % 3 - 1, v = y + i / 3 - 1;
        if (abs(u - x) + abs(v - y) != distance || "GRBG"[(v & 1) * 2 + (u & 1)] != "RGB"[c])
          continue;
        sum += *image_at(in, u == WIDTH ? WIDTH - 2 : abs(u), v == HEIGHT ? HEIGHT - 2 : abs(v));
        count++;
      }
    }
    out[c] = sum / count;
  }
  out[3] = 1;
}

static int mirrored(int place, int size) {
  return place < size ? abs(place) : 2 * size - 2 - place;
}

/* The paper's filters in eighths, for the pattern GRBG. Each is given from its centre outwards. */
FORMULA(malvar) {
  static const double green[3][3] = {{4, 2, -1}, {2}, {-1}},
                      in_row[3][3] = {{5, 4, -1}, {0, -1}, {0.5}},
                      in_column[3][3] = {{5, 0, 0.5}, {4, -1}, {-1}},
                      opposite[3][3] = {{6, 0, -1.5}, {0, 2}, {-1.5}}, own[3][3] = {{8}};
  const double(*const filters[4][3])[3] = {{in_row, own, in_column},
                                           {own, green, opposite},
                                           {opposite, green, own},
                                           {in_column, own, in_row}};
  RGB(c) {
    out[c] = 0;
    for (int j = -2; j <= 2; j++)
      for (int i = -2; i <= 2; i++)
        out[c] += filters[y % 2 * 2 + x % 2][c][abs(j)][abs(i)] / 8 *
                  *image_at(in, mirrored(x + i, WIDTH), mirrored(y + j, HEIGHT));
  }
  out[3] = 1;
}

FORMULA(remap_filled) { sample_or_blue(in, 2.6 * y - 1.3 + 0.5, 2.7 * x - 0.2 + 0.5, out); }

/* A screen whose one strong channel is `c`. */
static void key_out(int c, double level, double lead, const double settings[3], double *out) {
  const double own_lead = fmax(out[c] - fmax(out[(c + 1) % 3], out[(c + 2) % 3]), 0);
  const double distance = 1 - own_lead / ((out[c] + level) / 2) / (lead / level);
  out[3] *= CLAMP((distance - settings[0]) / settings[1], 0, 1);
  out[c] -= settings[2] * own_lead;
}

FORMULA(green_screen) {
  key_out(1, 0xb1 / 255.0, (0xb1 - 0x40) / 255.0, (double[]){0.55, 0.3, 1}, out);
}
FORMULA(blue_screen) { key_out(2, 0.8, 0.5, (double[]){0.2, 0.6, 0.4}, out); }
FORMULA(white_screen) { out[3] *= 1 - fmin(fmin(out[0], out[1]), out[2]) > 0.5; }

static void bilateral(const image *in, int x, int y, int radius, double color, double space,
                      double *out) {
  double sum[3] = {0}, total = 0;
  for (int j = -radius; j <= radius; j++) {
    for (int i = -radius; i <= radius; i++) {
      const double *tap = image_at(in, x + i, y + j);
      double apart = 0;
      if (hypot(i, j) > radius) continue;
      RGB(c) apart += fabs(tap[c] - out[c]);
      const double weight = exp(-pow(apart / color, 2) / 2) * exp(-pow(hypot(i, j) / space, 2) / 2);
      RGB(c) sum[c] += weight * tap[c];
      total += weight;
    }
  }
  RGB(c) out[c] = sum[c] / total;
}

FORMULA(bilateral_2) { bilateral(in, x, y, 2, 0.15, 3, out); }
FORMULA(bilateral_5) { bilateral(in, x, y, 5, 0.6, 2.5, out); }

FORMULA(levels) {
  RGB(c) {
    const double t = (out[c] - 0.1 * c) / (0.9 - 0.1 * c);
    out[c] = 0.95 + (0.2 - 0.95) * pow(CLAMP(t, 0, 1), 1 / (0.5 + 0.5 * c));
  }
}
FORMULA(stretch) { RGB(c) out[c] = CLAMP((out[c] - 0.2) / 0.5, 0, 1); }
FORMULA(limits) { RGB(c) out[c] = CLAMP(out[c], 0.1 * c, 0.7); }

FORMULA(matrix) {
  const double *c = image_at(in, x, y);
  out[0] = 0.5 * c[0] + 0.2 * c[1] - 0.1 * c[2] + 0.1;
  out[1] = c[2];
  out[2] = 0.3 * c[0] + 0.6 * c[1] - 0.2;
}

#define CAMERA "[20, 0, 11.3, 0, 18, 6.4, 0, 0, 1]"
static void through_camera(const image *in, double u, double v, double *out) {
  sample_or_blue(in, 20 * u + 11.3 + 0.5, 18 * v + 6.4 + 0.5, out);
}

FORMULA(barrel) {
  const double u = (x - 11.3) / 20, v = (y - 6.4) / 18, scale = 1 + 0.4 * (u * u + v * v);
  image_sample(in, 20 * u * scale + 11.8, 18 * v * scale + 6.9, out);
}

static void turn(double *a, double *b, double angle) {
  const double first = *a * cos(angle) + *b * sin(angle);
  *b = *b * cos(angle) - *a * sin(angle);
  *a = first;
}

FORMULA(pinhole) {
  const double u = (x - 11.3) / 20, v = (y - 6.4) / 18, r = hypot(u, v);
  const double radial = (1 + 0.5 * pow(r, 2) - 0.2 * pow(r, 4) + 0.3 * pow(r, 6)) /
                        (1 + 0.1 * pow(r, 2) + 0.15 * pow(r, 4) - 0.25 * pow(r, 6));
  /* The ray, and the optical axis, as the tilted sensor sees them. */
  double rays[2][3] = {
      {u * radial + 0.02 * u * v - 0.02 * (r * r + 2 * u * u) + 0.03 * r * r + 0.04 * pow(r, 4),
       v * radial + 0.01 * (r * r + 2 * v * v) - 0.04 * u * v - 0.05 * r * r + 0.06 * pow(r, 4), 1},
      {0, 0, 1}};
  for (int i = 0; i < 2; i++)
    turn(&rays[i][1], &rays[i][2], 0.07), turn(&rays[i][2], &rays[i][0], -0.08);
  const double depth = rays[1][2] / rays[0][2];
  through_camera(in, rays[0][0] * depth - rays[1][0], rays[0][1] * depth - rays[1][1], out);
}

FORMULA(fisheye) {
  const double u = (x - 9) / 11.0, v = (y - 8) / 12.0, angle = atan(hypot(u, v));
  const double bent =
      angle + 0.1 * pow(angle, 3) - 0.2 * pow(angle, 5) + 0.3 * pow(angle, 7) - 0.4 * pow(angle, 9);
  through_camera(in, bent * cos(atan2(v, u)), bent * sin(atan2(v, u)), out);
}

FORMULA(with_parameters) {
  out[0] = out[0] * 0.5 + 0.2;
  out[1] = 0.25 * (x % 3 + 1);
  out[2] *= 0.1 * (y % 5);
}

static const struct {
  const char *text;
  formula *expected;
  int width, height;
  const char *format;
} cases[] = {
    {"crop(3, 2, 9, 6)", crop, 9, 6},
    {"pad(1, 2, 3, 4, 0x0000ff)", pad, WIDTH + 4, HEIGHT + 6},
    {"flip", mirror},
    {"flip(vertical)", upside_down},
    {"flip(both)", half_turn},
    {"rotate(180)", half_turn},
    {"rotate", right_turn, HEIGHT, WIDTH},
    {"rotate(-90)", left_turn, HEIGHT, WIDTH},
    {"rotate(30, fill=[0, 0, 1])", turn_30, 27, 24},
    {"warp([[1.2, 0.1, 1.03], [-0.2, 0.9, 2.01], [0.01, 0.02, 1]], 20, 16, fill, 0x0000ff)", warp,
     20, 16},
    {"warp([1, 0, 2.25, 0, 1, -1, 0, 0, 1])", shift},
    {"remap(in, crop(0, 0, 7, 12) | pixel{ c.r = 1.7f * y - 1; c.g = 2.5f * x; })", remap, 7, 12},
    {"balance(0.1, 0.8, 1.4, 40)", balance},
    {"gamma(2.2)", gamma_2_2},
    {"invert", invert},
    {"gray", gray},
    {"threshold(0.31)", threshold},
    {"normalize([0, 0.1, 0.2], 0.9)", normalize},
    {"demosaic", demosaic, .format = "grbg12le"},
    {"demosaic(grbg)", demosaic, .format = "GRAY8"},
    {"blur(1.7)", blur},
    {"blur(0)", same},
    {"sharpen(0.5, 0.8)", sharpen},
    {"convolve([0.5, 0, 0, 0, 0, 0, 0, -0.25, 0], offset=0.1)", convolve},
    {"convolve([0.75, 0, 0, 0.25, 0], columns=5)", convolve_row},
    {"convolve([[0.75, 0, 0, 0.25, 0]])", convolve_row},
    {"sobel(0.3)", sobel},
    {"median", median_1},
    {"median(2)", median_2},
    {"median(3)", median_3},
    {"median(7)", median_7},
    {"erode(2)", erode},
    {"dilate", dilate},
    {"mix(in, flip, -0.6)", mix},
    {"diff(flip)", diff},
    {"m = flip(vertical) | pixel{ c *= 2; }; mask(b=flip, m=m)", mask},
    {"in | overlay(crop(3, 2, 9, 6), 18, -2, 0.7)", overlay},
    {"previous", same},
    {"demosaic(method=malvar)", malvar, .format = "grbg12le"},
    {"remap(in, crop(0, 0, 7, 12) | pixel{ c.r = 2.6f * y - 1.3f; c.g = 2.7f * x - 0.2f; }, fill, "
     "0x0000ff)",
     remap_filled, 7, 12},
    {"chromakey(0x00b140)", green_screen},
    {"chromakey([0.1, 0.3, 0.8], 0.2, 0.6, 0.4)", blue_screen},
    {"chromakey(0xffffff, 0.5, 0)", white_screen},
    {"bilateral", bilateral_2},
    {"bilateral(5, 0.6, 2.5)", bilateral_5},
    {"levels([0, 0.1, 0.2], 0.9, [0.5, 1, 1.5], 0.95, 0.2)", levels},
    {"levels(0.2, 0.7)", stretch},
    {"clamp([0, 0.1, 0.2], 0.7)", limits},
    {"matrix([[0.5, 0.2, -0.1], [0, 0, 1], [0.3, 0.6, 0]], [0.1, 0, -0.2])", matrix},
    {"undistort(" CAMERA ", [0.4], border=edge)", barrel},
    {"undistort(" CAMERA ", [0.5, -0.2, 0.01, -0.02, 0.3, 0.1, 0.15, -0.25, 0.03, 0.04, -0.05, "
     "0.06, 0.07, -0.08], fill=0x0000ff)",
     pinhole},
    {"undistort(" CAMERA
     ", [0.1, -0.2, 0.3, -0.4], fisheye, [11, 0, 9, 0, 12, 8, 0, 0, 1], 20, 16, fill=0x0000ff)",
     fisheye, 20, 16},
    {"pixel(p=height / 28, tint=0x330000, on=true, few=[0.25, 0.5, 0.75], many=[0, 0.1, 0.2, 0.3, "
     "0.4]){ if (on) c.r = c.r * p + tint.r; c.g = few[x % 3]; c.b *= many[y % many_count]; }",
     with_parameters},
};

static image *apply(formula *expected, const image *in, int width, int height) {
  image *out = image_new(width ? width : WIDTH, height ? height : HEIGHT);
  FOR_PIXELS(out, x, y) {
    set(image_at(out, x, y), image_at(in, x, y));
    expected(in, x, y, image_at(out, x, y));
  }
  return out;
}

/* Each stage is followed by two that undo each other, so that it has something to fuse with. */
static void match_their_formulas(tfcap_device *device) {
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const frame *in =
        frame_new(media_of(cases[i].format ? cases[i].format : "RGBA", WIDTH, HEIGHT), 1, (guint)i);
    const image *expected =
        apply(cases[i].expected, frame_decode(in), cases[i].width, cases[i].height);
    g_autofree char *text = g_strconcat(cases[i].text, " | invert | invert", NULL);
    for (int unfused = 0; unfused <= (on_gpu(device) || is_long_run()); unfused++)
      assert_picture(run_graph(device, text, in, media_of("RGBA", 0, 0),
                               (tfcap_filter_config){.unfused = unfused}),
                     expected, NEAREST);
  }
}

static void none_is_left_out(void) {
  static const char *const elsewhere[] = {
      "argmax",      "attach",     "boxes",  "capture", "clahe", "colorspace", "crops",
      "deinterlace", "detections", "draw",   "extra",   "grid",  "histogram",  "history",
      "item",        "kernel",     "load",   "lut3d",   "mean",  "model",      "orient",
      "palette",     "regions",    "report", "scale",   "state", "tensor",     "tiles",
      "tonemap",     "top",        NULL};
  const tfcap_stage *stage = NULL;
  for (size_t s = 0; (stage = tfcap_builtin_stage(s)); s++) {
    bool tested = g_strv_contains(elsewhere, stage->name);
    g_autofree char *word = g_strdup_printf("\\b%s\\b", stage->name);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
      tested = tested || g_regex_match_simple(word, cases[i].text, 0, 0);
    if (!tested) g_error("%s has no case", stage->name);
  }
}

/* Screens are lit unevenly, and are paler and yellower than their paint. */
static void the_default_key_takes_a_real_screen(tfcap_device *device) {
  static const guint8 colors[][4] = {
      {0, 177, 64, 0},      {0, 255, 0, 0},      {70, 160, 80, 0},     {120, 190, 110, 0},
      {110, 180, 60, 0},    {20, 80, 35, 0},     {224, 172, 140, 255}, {90, 56, 37, 255},
      {220, 200, 120, 255}, {250, 230, 20, 255}, {40, 190, 200, 255},  {255, 255, 255, 255},
      {8, 14, 8, 255},      {190, 205, 190, 255}};
  const frame *in = frame_new(media_of("RGB", G_N_ELEMENTS(colors), 1), 0, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(colors); i++) memcpy(in->data + 3 * i, colors[i], 3);
  const frame *out = run_graph(device, "chromakey(0x00b140)", in, media_of("RGBA", 0, 0), DEFAULTS);
  for (int i = 0; i < (int)G_N_ELEMENTS(colors); i++)
    g_assert_cmpint(frame_code(out, 3, i, 0), ==, colors[i][3]);
}

static void geometry_moves_yuv_planes_exactly(tfcap_device *device) {
  const frame *in = frame_new(media_of("NV12", 24, 16), 1, 1);
  const frame *out =
      run_graph(device, "crop(4, 2, 12, 8) | rotate | flip | pad(2, 4, 0, 0, 0xff0000)", in,
                (tfcap_media){.format = "I420"}, DEFAULTS);
  for (int c = 0; c < 3; c++) {
    int sub = c ? 2 : 1;
    const double red[4] = {c == 0 ? 63 : c == 1 ? 102 : 240};
    const image *cut =
        reference_place(frame_component(in, c), 12 / sub, 8 / sub, -4 / sub, -2 / sub, red);
    assert_component(
        out, c, reference_place(image_transposed(cut), 10 / sub, 16 / sub, 2 / sub, 4 / sub, red),
        0);
  }
}

static double half_to_double(guint16 bits) {
  int exponent = bits >> 10 & 31;
  return (bits >> 15 ? -1 : 1) *
         ldexp((bits & 1023) + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
}

static void tensors_hold_the_picture(tfcap_device *device) {
  static const double grey[] = {114 / 255.0, 114 / 255.0, 114 / 255.0, 1},
                      mean[] = {0.485, 0.456, 0.406}, std[] = {0.229, 0.224, 0.225};
  const frame *in = frame_new(media_of("NV12", 32, 18), 0, 1);
  const image *boxed = reference_place(reference_resize(frame_decode(in), 16, 9, "bilinear", true),
                                       16, 12, 0, 1, grey);
#define BOXED "scale(16, 12, fit=letterbox, fill=0x727272) | "
#define NORMALIZED BOXED "normalize(mean=[0.485, 0.456, 0.406], std=[0.229, 0.224, 0.225]) | "
  const frame *floats =
      run_graph(device, NORMALIZED "tensor(nchw, float32)", in, (tfcap_media){0}, DEFAULTS);
  const frame *halves =
      run_graph(device, NORMALIZED "tensor(nhwc, float16)", in, (tfcap_media){0}, DEFAULTS);
  const frame *bytes =
      run_graph(device, BOXED "tensor(nhwc, uint8, bgr)", in, (tfcap_media){0}, DEFAULTS);
  g_assert_cmpmem(floats->media.shape, 4 * sizeof(size_t), ((size_t[]){1, 3, 12, 16}),
                  4 * sizeof(size_t));
  g_assert_cmpmem(bytes->media.shape, 4 * sizeof(size_t), ((size_t[]){1, 12, 16, 3}),
                  4 * sizeof(size_t));
  FOR_PIXELS(boxed, x, y) {
    RGB(c) {
      double value = image_at(boxed, x, y)[c], normal = (value - mean[c]) / std[c];
      int pixel = y * 16 + x;
      g_assert_cmpfloat_with_epsilon(((float *)floats->data)[c * 16 * 12 + pixel], normal, 1e-5);
      g_assert_cmpfloat_with_epsilon(half_to_double(((guint16 *)halves->data)[3 * pixel + c]),
                                     normal, fabs(normal) / 2048 + 1e-5);
      g_assert_cmpfloat_with_epsilon(bytes->data[3 * pixel + 2 - c], 255 * CLAMP(value, 0, 1),
                                     NEAREST);
    }
  }
}

static void sizes_are_checked(tfcap_device *device) {
  static const char *const refusals[][2] = {
      {"small = scale(4, 4)\nmix(in, small)",
       "graph, line 2, column 1: mix: its inputs differ in size: 'a' is 8x8 and 'b' is 4x4"},
      {"invert | crop@cut(4, 4, 5, 1)",
       "*column 10: cut: the rectangle is not inside the picture (its input is 8x8)"},
      {"convolve([1, 2, 3])", "*convolve: the weights do not fill their rows*"},
      {"convolve([1, 2, 3, 4])", "*convolve: the weights need an odd number*"},
      {"undistort(" CAMERA ", [0, 0, 0, 0, 0], fisheye)", "*a fisheye lens 4*"},
      {"demosaic", "*the input is not Bayer video*"},
      {"tensor | invert", "*column 10: invert takes a picture, and tensor gives an array"},
      {"mask(in)", "*mask needs its input 'b'"},
      {"crop(1, 1)", "*crop needs its parameter 'width'"},
      {"normalize([1, 2])", "*column 11: mean takes 3 values, not 2"},
  };
  tfcap_media media = media_of("RGBA", 8, 8);
  tfcap_media bayer = media_of("rggb", 8, 8);
  tfcap_filter *filter = NULL;
  assert_fails(
      try_filter(device, "warp | demosaic", (tfcap_filter_config){.input = &bayer}, &filter),
      TFCAP_ERROR_INVALID, "*give a pattern*");
  for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
    assert_fails(
        try_filter(device, refusals[i][0], (tfcap_filter_config){.input = &media}, &filter),
        TFCAP_ERROR_INVALID, refusals[i][1]);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_long_test("match-their-formulas", match_their_formulas);
  g_test_add_func("/stages/none-is-left-out", none_is_left_out);
  add_test("geometry-moves-yuv-planes-exactly", geometry_moves_yuv_planes_exactly);
  add_test("the-default-key-takes-a-real-screen", the_default_key_takes_a_real_screen);
  add_test("tensors-hold-the-picture", tensors_hold_the_picture);
  add_cpu_test("sizes-are-checked", sizes_are_checked);
  return g_test_run();
}
