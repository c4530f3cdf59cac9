/* Caps that tell the truth about colour and alpha. */
#include "element/support.h"

#define SIZE ",width=8,height=8,framerate=30/1"
#define HDR10                                                                                \
  "video/x-raw,format=P010_10LE,colorimetry=bt2100-pq,content-light-level=(string)4000:400," \
  "mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:40000000:1" SIZE

/* Makes a grey frame with this 10-bit code. */
static GstBuffer *p010_buffer(guint16 luma) {
  guint16 samples[8 * 12];
  for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
    samples[i] = GUINT16_TO_LE((guint16)((i < 64 ? luma : 512) << 6));
  return gst_buffer_new_memdup(samples, sizeof samples);
}

/* Code 573 is 203 nits. From a peak of 4000 nits, BT.2390 brings that down to 0.631 of white. */
static void hdr_is_converted_where_caps_ask(tfcap_device *device) {
  static const struct {
    const char *pipeline, *chosen;
    int code;
    bool keeps_metadata;
  } cases[] = {
      {"tfcap ! video/x-raw,colorimetry=bt709,format=NV12", "colorimetry=bt709", 197},
      {"tfcap ! video/x-raw,colorimetry=sRGB,format=RGBA", "colorimetry=sRGB", 208},
      {"tfcap ! video/x-raw,colorimetry=bt709", "format=P010_10LE", 787},
      {"tfcap graph=tonemap", "colorimetry=bt709", 787},
      {"tfcap graph=tonemap ! video/x-raw,format=RGBA", "colorimetry=(string)1:1:5:1", 211},
      {"tfcap ! video/x-raw,width=4", "colorimetry=bt2100-pq", 573, true},
      {"tfcap graph=blur", "colorimetry=bt2100-pq", 573, true},
      {"tfcap ! video/x-raw,format=RGBA", "colorimetry=(string)1:1:14:7", 148, true},
      {"tfcap graph=colorspace(hlg)", "colorimetry=bt2100-hlg", 721},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strconcat(cases[i].pipeline, " ! identity", NULL),
                    *chosen = g_strconcat("video/x-raw,", cases[i].chosen, NULL);
    g_autoptr(GstHarness) harness = harness_new(device, text, HDR10);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, p010_buffer(573));
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    const GstStructure *fields = gst_caps_get_structure(caps, 0);
    const frame result = frame_of(out, caps);
    g_test_message("%s", text);
    assert_output_caps(harness, chosen);
    g_assert_cmpint(frame_code(&result, 0, 1, 1), ==, cases[i].code);
    g_assert_cmpint(gst_structure_has_field(fields, "content-light-level"), ==,
                    cases[i].keeps_metadata);
    g_assert_cmpint(gst_structure_has_field(fields, "mastering-display-info"), ==,
                    cases[i].keeps_metadata);
  }
}

static void linear_light_and_hdr_prefer_more_bits(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"tfcap graph=colorspace(linear)", "video/x-raw,format=P016_LE"},
      {"tfcap graph=colorspace(pq)", "video/x-raw,format=P010_10LE"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GstHarness) harness =
        harness_new(device, cases[i][0], "video/x-raw,format=NV12" SIZE);
    assert_output_caps(harness, cases[i][1]);
  }
}

static void sdr_caps_pass_unconverted(tfcap_device *device) {
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap ! video/x-raw,colorimetry=sRGB ! identity",
                  "video/x-raw,format=RGBA,colorimetry=(string)1:1:16:4" SIZE);
  g_autoptr(GstBuffer) in = numbered_buffer(256, 77);
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, gst_buffer_ref(in));
  g_assert_true(gst_buffer_peek_memory(out, 0) == gst_buffer_peek_memory(in, 0));
}

static void a_graph_that_makes_alpha_prefers_a_format_with_it(tfcap_device *device) {
  static const char *const cases[][2] = {{"pixel{ c.a = c.g < 0.5f; }", "BGRA"},
                                         {"chromakey(0x00b140) | scale(4)", "BGRA"},
                                         {"pad(2, fill=[0, 0, 0, 0])", "BGRA"},
                                         {"pixel{ c.g = c.a == 0; c.a = 1; }", "NV12"},
                                         {"overlay(in, chromakey(0x00b140))", "NV12"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strdup_printf(
                        "tfcap graph=\"%s\" ! video/x-raw,format={NV12,BGRA} ! identity",
                        cases[i][0]),
                    *chosen = g_strconcat("video/x-raw,format=", cases[i][1], NULL);
    g_autoptr(GstHarness) harness = harness_new(device, text, "video/x-raw,format=NV12" SIZE);
    assert_output_caps(harness, chosen);
  }
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("hdr-is-converted-where-caps-ask", hdr_is_converted_where_caps_ask);
  add_cpu_test("linear-light-and-hdr-prefer-more-bits", linear_light_and_hdr_prefer_more_bits);
  add_test("sdr-caps-pass-unconverted", sdr_caps_pass_unconverted);
  add_cpu_test("a-graph-that-makes-alpha-prefers-a-format-with-it",
               a_graph_that_makes_alpha_prefers_a_format_with_it);
  return g_test_run();
}
