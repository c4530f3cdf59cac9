#include "rate.h"

unsigned rate_frames_out(Outputs *outputs, tfcap_program *program) {
  g_autoptr(GPtrArray) ports = outputs_ref_linked(outputs, program);
  unsigned most = 0;
  for (guint i = 0; i < ports->len; i++) {
    const unsigned own =
        tfcap_program_deinterlaces_output(program, output_port_role(ports->pdata[i]).name);
    most = MAX(most, own);
  }
  return most;
}

/* Some streams state their clock's rate, such as 90,000, for want of a frame rate. */
void rate_follow_input(Rate *fastest, const GstCaps *caps, unsigned frames_out) {
  enum { MOST_FRAMES_A_SECOND = 1000 };
  const GstStructure *fields = gst_caps_get_structure(caps, 0);
  Rate own = {0, 1};
  gst_structure_get_fraction(fields, "framerate", &own.frames, &own.seconds);
  if (gst_util_fraction_compare(own.frames, own.seconds, MOST_FRAMES_A_SECOND, 1) > 0) return;
  if (frames_out == 2 && gst_structure_has_field(fields, "interlace-mode") &&
      !field_is(fields, "interlace-mode", "progressive"))
    gst_util_fraction_multiply(own.frames, own.seconds, 2, 1, &own.frames, &own.seconds);
  if (gst_util_fraction_compare(own.frames, own.seconds, fastest->frames, fastest->seconds) > 0)
    *fastest = own;
}

/* The frame rates that the pad's peer takes, as caps with no other field. */
static GstCaps *rates_taken_by_peer(GstPad *pad) {
  g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(pad, NULL);
  if (gst_caps_is_any(taken)) return gst_caps_new_empty_simple("rate");
  GstCaps *rates = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(taken); i++) {
    GstStructure *rate = gst_structure_new_empty("rate");
    copy_field(rate, gst_caps_get_structure(taken, i), "framerate");
    rates = gst_caps_merge_structure(rates, rate);
  }
  return rates;
}

/* An output that shares no rate with the outputs before it is ignored here, and gets an error when
 * its caps are chosen. */
Rate rate_choose(Outputs *outputs, Rate wanted) {
  g_autoptr(GPtrArray) ports = outputs_ref_all(outputs);
  g_autoptr(GstCaps) common = gst_caps_from_string("rate, framerate = " GST_VIDEO_FPS_RANGE),
                     exact = gst_caps_new_simple("rate", "framerate", GST_TYPE_FRACTION,
                                                 wanted.frames, wanted.seconds, NULL);
  for (guint i = 0; i < ports->len; i++) {
    if (output_port_role(ports->pdata[i]).is_item) continue;
    g_autoptr(GstCaps) taken = rates_taken_by_peer(output_port_pad(ports->pdata[i]));
    if (gst_caps_can_intersect(common, taken))
      gst_caps_take(&common, gst_caps_intersect_full(common, taken, GST_CAPS_INTERSECT_FIRST));
  }
  if (gst_caps_can_intersect(common, exact)) return wanted;
  g_autoptr(GstStructure) nearest = gst_structure_copy(gst_caps_get_structure(common, 0));
  gst_structure_fixate_field_nearest_fraction(nearest, "framerate", wanted.frames, wanted.seconds);
  gst_structure_get_fraction(nearest, "framerate", &wanted.frames, &wanted.seconds);
  return wanted;
}
