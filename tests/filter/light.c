/* Transfer functions, primaries and tone mapping, against the standards' formulas in float64. */
#include "filter/frame.h"

#include <math.h>

/* SMPTE ST 2084, in nits. */
static const double m1 = 0.1593017578125, m2 = 78.84375, c1 = 0.8359375, c2 = 18.8515625,
                    c3 = 18.6875;

static double pq_to_nits(double signal) {
  const double root = pow(signal, 1 / m2);
  return 10000 * pow(fmax(root - c1, 0) / (c2 - c3 * root), 1 / m1);
}

static double nits_to_pq(double nits) {
  const double y = pow(CLAMP(nits / 10000, 0, 1), m1);
  return pow((c1 + c2 * y) / (1 + c3 * y), m2);
}

static double luminance(const double *c) { return 0.2627 * c[0] + 0.6780 * c[1] + 0.0593 * c[2]; }

/* BT.2100's HLG, on a display of 1000 nits. */
static const double a = 0.17883277, b = 0.28466892, c0 = 0.55991073;

static void hlg_to_nits(double *c) {
  for (int i = 0; i < 3; i++)
    c[i] = c[i] <= 0.5 ? c[i] * c[i] / 3 : (exp((c[i] - c0) / a) + b) / 12;
  const double gain = 1000 * pow(luminance(c), 0.2);
  for (int i = 0; i < 3; i++) c[i] *= gain;
}

static void nits_to_hlg(double *c) {
  for (int i = 0; i < 3; i++) c[i] = CLAMP(c[i] / 1000, 0, 1);
  const double gain = pow(fmax(luminance(c), 1e-30), -0.2 / 1.2);
  for (int i = 0; i < 3; i++) {
    const double scene = fmin(c[i] * gain, 1);
    c[i] = scene <= 1.0 / 12 ? sqrt(3 * scene) : a * log(12 * scene - b) + c0;
  }
}

static double gamma_of(tfcap_transfer transfer) {
  return transfer == TFCAP_TRANSFER_GAMMA22 ? 2.2 : transfer == TFCAP_TRANSFER_LINEAR ? 1 : 2.4;
}

static void to_nits(tfcap_transfer transfer, double *c) {
  for (int i = 0; i < 3; i++) {
    c[i] = fmax(c[i], 0);
    if (transfer == TFCAP_TRANSFER_PQ)
      c[i] = pq_to_nits(fmin(c[i], 1));
    else if (transfer == TFCAP_TRANSFER_SRGB)
      c[i] = 203 * (c[i] <= 0.04045 ? c[i] / 12.92 : pow((c[i] + 0.055) / 1.055, 2.4));
    else if (transfer != TFCAP_TRANSFER_HLG)
      c[i] = 203 * pow(c[i], gamma_of(transfer));
  }
  if (transfer == TFCAP_TRANSFER_HLG) hlg_to_nits(c);
}

static void from_nits(tfcap_transfer transfer, double white, double *c) {
  for (int i = 0; i < 3; i++) {
    const double share = CLAMP(c[i] / white, 0, 1);
    if (transfer == TFCAP_TRANSFER_PQ)
      c[i] = nits_to_pq(c[i]);
    else if (transfer == TFCAP_TRANSFER_SRGB)
      c[i] = share <= 0.0031308 ? 12.92 * share : 1.055 * pow(share, 1 / 2.4) - 0.055;
    else if (transfer != TFCAP_TRANSFER_HLG)
      c[i] = pow(share, 1 / gamma_of(transfer));
  }
  if (transfer == TFCAP_TRANSFER_HLG) nits_to_hlg(c);
}

/* The EETF of BT.2390, for a black of 0. */
static double eetf(double nits, double peak, double target) {
  const double top = nits_to_pq(peak), most = nits_to_pq(target) / top, knee = 1.5 * most - 0.5;
  const double signal = fmin(nits_to_pq(nits) / top, 1), t = (signal - knee) / (1 - knee);
  if (signal < knee) return nits;
  return pq_to_nits(top * ((2 * t * t * t - 3 * t * t + 1) * knee +
                           (t * t * t - 2 * t * t + t) * (1 - knee) +
                           (-2 * t * t * t + 3 * t * t) * most));
}

/* Between primaries, as colour-science works them out from the chromaticities. */
static const double bt709_to_bt2020[9] = {0.627403896, 0.329283038, 0.043313066,
                                          0.069097289, 0.919540395, 0.011362316,
                                          0.016391439, 0.088013308, 0.895595253};
static const double bt2020_to_bt709[9] = {1.660491002,  -0.587641139, -0.072849863,
                                          -0.124550475, 1.132899897,  -0.008349423,
                                          -0.018150763, -0.100578898, 1.118729661};
static const double dci_p3_to_bt709[9] = {1.157516406,  -0.154962378, -0.002554028,
                                          -0.041500072, 1.045567923,  -0.004067852,
                                          -0.018050039, -0.078578273, 1.096628312};
static const double unchanged[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

typedef struct {
  const char *text;
  tfcap_transfer from, to;
  tfcap_primaries from_primaries, to_primaries;
  const double *matrix;
  double stated_peak;
  double peak, target; /* Of the curve; 0 without one. */
} conversion;

static image *reference(const conversion *how, const image *in) {
  image *out = image_new(in->width, in->height);
  FOR_PIXELS(in, x, y) {
    double c[4], *made = image_at(out, x, y);
    memcpy(c, image_at(in, x, y), sizeof c);
    to_nits(how->from, c);
    for (int i = 0; i < 9; i++) made[i / 3] += how->matrix[i] * c[i % 3];
    const double most = fmax(fmax(made[0], made[1]), made[2]);
    for (int i = 0; how->peak > 0 && most > 0 && i < 3; i++)
      made[i] *= eetf(most, how->peak, how->target) / most;
    from_nits(how->to, how->peak > 0 ? how->target : 203, made);
    made[3] = c[3];
  }
  return out;
}

static void check(tfcap_device *device, const conversion *how, const char *from, const char *to) {
  tfcap_media input = media_of(from, 46, 22), output = media_of(to, 0, 0);
  input.transfer = how->from, input.primaries = how->from_primaries, input.peak = how->stated_peak;
  if (!how->text) output.transfer = how->to, output.primaries = how->to_primaries;
  const frame *in = frame_new(input, 2, 1);
  const frame *out = run_graph(device, how->text, in, output, DEFAULTS);
  g_assert_cmpint(out->media.transfer, ==, how->to);
  g_assert_cmpint(out->media.primaries, ==, how->to_primaries);
  assert_picture(out, reference(how, frame_decode(in)), 1);
}

#define T(name) TFCAP_TRANSFER_##name
#define P(name) TFCAP_PRIMARIES_##name

static void colorspace_keeps_the_light(tfcap_device *device) {
  static const conversion cases[] = {
      {"colorspace(linear)", T(SRGB), T(LINEAR), P(BT709), P(BT709), unchanged},
      {"colorspace(srgb)", T(GAMMA22), T(SRGB), P(BT709), P(BT709), unchanged},
      {"colorspace(pq, bt2020)", T(BT709), T(PQ), P(BT709), P(BT2020), bt709_to_bt2020},
      {"colorspace(hlg)", T(PQ), T(HLG), P(BT2020), P(BT2020), unchanged},
      {"colorspace(linear) | colorspace(pq)", T(HLG), T(PQ), P(BT2020), P(BT2020), unchanged},
      {"colorspace(primaries=bt709)", T(SRGB), T(SRGB), P(DCI_P3), P(BT709), dci_p3_to_bt709},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    check(device, &cases[i], "RGBA64_LE", "Y444_12LE");
}

static void tonemap_follows_bt2390(tfcap_device *device) {
  static const conversion cases[] = {
      {"tonemap", T(PQ), T(BT709), P(BT2020), P(BT709), bt2020_to_bt709, 0, 1000, 203},
      {"tonemap", T(PQ), T(BT709), P(BT2020), P(BT709), bt2020_to_bt709, 4000, 4000, 203},
      {"tonemap(peak=600, target=100)", T(PQ), T(BT709), P(BT2020), P(BT709), bt2020_to_bt709, 4000,
       600, 100},
      {"tonemap", T(HLG), T(BT709), P(BT2020), P(BT709), bt2020_to_bt709, 4000, 1000, 203},
      {"tonemap", T(BT709), T(BT709), P(BT2020), P(BT709), bt2020_to_bt709},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) check(device, &cases[i], "P010_10LE", "RGBA");
}

static void an_output_that_asks_gets_a_conversion(tfcap_device *device) {
  static const conversion cases[] = {
      {NULL, T(PQ), T(SRGB), P(BT2020), P(BT709), bt2020_to_bt709, 0, 1000, 203},
      {NULL, T(PQ), T(HLG), P(BT2020), P(BT2020), unchanged, 4000, 4000, 1000},
      {NULL, T(BT709), T(PQ), P(BT709), P(BT2020), bt709_to_bt2020},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    check(device, &cases[i], "P010_10LE", "P010_10LE");
}

static void sdr_stays_as_it_is(tfcap_device *device) {
  tfcap_media input = media_of("RGBA", 9, 5), output = media_of("RGBA", 0, 0);
  input.transfer = T(BT709), input.primaries = P(SMPTE170M);
  output.transfer = T(SRGB), output.primaries = P(BT709);
  const frame *in = frame_new(input, 0, 1);
  assert_picture(run_graph(device, "tonemap", in, output, DEFAULTS), frame_decode(in), 0.01);
}

/* A file has no light of its own, so it takes that of the picture that it is laid on. */
static void the_result_says_what_it_holds(void) {
  static const struct {
    const char *text;
    tfcap_transfer transfer;
    tfcap_color_matrix matrix;
    double peak;
  } cases[] = {
      {"blur", T(PQ), TFCAP_MATRIX_BT2020, 4000},
      {"colorspace(linear) | blur", T(LINEAR), TFCAP_MATRIX_BT2020, 4000},
      {"tonemap | blur", T(BT709), TFCAP_MATRIX_BT709, 203},
      {"tonemap(target=600, transfer=same, primaries=same)", T(PQ), TFCAP_MATRIX_BT2020, 600},
      {"overlay(extra(uint8[8, 8, 3]), in)", T(PQ), TFCAP_MATRIX_BT2020, 4000}};
  tfcap_media in = media_of("P010_10LE", 8, 8);
  in.matrix = TFCAP_MATRIX_BT2020, in.transfer = T(PQ), in.primaries = P(BT2020), in.peak = 4000;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(tfcap_program) program = NULL;
    tfcap_media out = {sizeof out};
    assert_ok(tfcap_program_parse(cases[i].text, &program));
    assert_ok(tfcap_program_output(program, &in, &out));
    g_assert_cmpint(out.transfer, ==, cases[i].transfer);
    g_assert_cmpint(out.matrix, ==, cases[i].matrix);
    g_assert_cmpfloat(out.peak, ==, cases[i].peak);
    out = (tfcap_media){sizeof out, .transfer = (tfcap_transfer)99};
    assert_fails(tfcap_program_output(program, &in, &out), TFCAP_ERROR_INVALID,
                 "*transfer*unknown");
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("colorspace-keeps-the-light", colorspace_keeps_the_light);
  add_test("tonemap-follows-bt2390", tonemap_follows_bt2390);
  add_test("an-output-that-asks-gets-a-conversion", an_output_that_asks_gets_a_conversion);
  add_test("sdr-stays-as-it-is", sdr_stays_as_it_is);
  g_test_add_func("/the-result-says-what-it-holds", the_result_says_what_it_holds);
  return g_test_run();
}
