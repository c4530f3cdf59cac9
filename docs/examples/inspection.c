/* Scores each frame of a grey or Bayer camera. The frames pass through, and only the results leave
 * the GPU. Run it beside flatfield.cu and your calibration:
 *   numpy.save('flat.npy', white / white.mean())   # [height, width] */
#include "pipeline.h"

static const char middle[] = "tfcap name=scores post-messages=true graph=\""
                             "use 'flatfield.cu'; even = flatfield(in, load('flat.npy'));"
                             "even | sobel | mean | report@focus;"
                             "even | histogram(8) | report@levels; in\"";

static void print_reports(const char *where, const GstStructure *fields) {
  const GstStructure *reports = gst_value_get_structure(gst_structure_get_value(fields, "reports"));
  const GValue *focus = gst_structure_get_value(reports, "focus");
  g_autofree char *levels = gst_value_serialize(gst_structure_get_value(reports, "levels"));
  g_print("%s: focus %.7f, levels %s\n", where,
          g_value_get_double(gst_value_array_get_value(focus, 0)), levels);
}

static GstPadProbeReturn on_buffer(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                   void *data G_GNUC_UNUSED) {
  print_reports("buffer",
                gst_custom_meta_get_structure(gst_buffer_get_custom_meta(info->data, "TfcapMeta")));
  return GST_PAD_PROBE_OK;
}

static void on_message(const GstStructure *fields) { print_reports("bus", fields); }

int main(int argc, char **argv) {
  GstElement *pipeline = pipeline_around(middle, argc, argv);
  on_each_buffer(pipeline, "scores", on_buffer);
  play(pipeline, on_message);
}
