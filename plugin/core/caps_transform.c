#include "caps_transform.h"

#include "array_caps.h"
#include "caps_scan.h"
#include "caps_sides.h"
#include "colorimetry.h"
#include "cuda_interop.h"

GstCaps *caps_strip_tensors(GstCaps *caps, const tfcap_program *program) {
  if (!program || !program_find_port(program, TFCAP_PORT_ATTACHED_ARRAY)) return caps;
  caps = gst_caps_make_writable(caps);
  for (guint i = 0; i < gst_caps_get_size(caps); i++)
    if (caps_are_pictures(gst_caps_get_structure(caps, i)))
      gst_structure_remove_field(gst_caps_get_structure(caps, i), TENSORS_FIELD);
  return caps;
}

/* Caps for every kind of picture, with the fields of `from` that a graph does not change. */
static GstCaps *pictures_like(const GstStructure *from, bool same_size, bool bayer_too) {
  static const char *const coding[] = {"format", "colorimetry", "chroma-site", HDR_FIELDS, NULL};
  static const char *const size[] = {"width", "height", "pixel-aspect-ratio", NULL};
  GstCaps *pictures = format_picture_caps(bayer_too);
  for (guint i = 0; i < gst_caps_get_size(pictures); i++) {
    GstStructure *to = gst_caps_get_structure(pictures, i);
    copy_field(to, from, "framerate");
    for (guint f = 0; caps_are_pictures(from) && f < (guint)gst_structure_n_fields(from); f++) {
      const char *name = gst_structure_nth_field_name(from, f);
      if (!g_strv_contains(coding, name) && (same_size || !g_strv_contains(size, name)))
        copy_field(to, from, name);
    }
  }
  return pictures;
}

static GstCaps *pictures_among(const GstCaps *caps) {
  g_autoptr(GstCaps) pictures = format_picture_caps(true), plain = caps_plain(caps);
  return gst_caps_intersect_full(plain, pictures, GST_CAPS_INTERSECT_FIRST);
}

/* Reads a picture's size from its caps. No size depends on the pixel format, so the format may
 * still be open. */
static bool read_size(const GstStructure *from, tfcap_media *in) {
  const char *format = gst_structure_get_string(from, "format");
  int par_n = 0, par_d = 1;
  gst_structure_get_fraction(from, "pixel-aspect-ratio", &par_n, &par_d);
  in->format = !gst_structure_has_name(from, CAPS_BAYER) ? "RGBA" : format ? format : "rggb";
  in->pixel_aspect = (double)MAX(par_n, 0) / par_d;
  return gst_structure_get_int(from, "width", &in->width) &&
         gst_structure_get_int(from, "height", &in->height);
}

/* A program that fails on this input leaves the size open, so that the pads link and the program's
 * own error is posted. */
static GstCaps *outputs_when_turned(const CapsRules *rules, const tfcap_sizing *sizing,
                                    const GstStructure *from, tfcap_orientation orientation) {
  const bool bayer = gst_structure_has_name(from, CAPS_BAYER);
  tfcap_media in = {sizeof in, .orientation = orientation}, out = {sizeof out};
  const bool known = read_size(from, &in) && route_output(&rules->route, &in, &out) == TFCAP_OK;
  if (sizing->is_array) return array_outputs(from, &in, known ? &out : NULL, rules->described);
  GstCaps *caps = pictures_like(from, both_sides_are(sizing, TFCAP_SIDE_INPUT), bayer);
  set_sides(caps, sizing, from, known ? &out : NULL);
  /* Stages that move pixels change the Bayer pattern. */
  if (bayer && known && gst_structure_get_string(from, "format") && format_is_bayer(out.format))
    gst_structure_set(gst_caps_get_structure(caps, 1), "format", G_TYPE_STRING, out.format, NULL);
  return known ? with_other_sides(caps, &rules->route, sizing, &in, &out) : caps;
}

static GstCaps *outputs_for_picture(const CapsRules *rules, const tfcap_sizing *sizing,
                                    const GstStructure *from) {
  GstCaps *caps = outputs_when_turned(rules, sizing, from, rules->orientation);
  if (!rules->may_turn) return caps;
  return gst_caps_merge(caps, outputs_when_turned(rules, sizing, from, TFCAP_ORIENTATION_TURN_90));
}

/* Any output is possible until the input's caps are fixed, and also if the program fails on
 * them. */
static GstCaps *outputs_for_array(const CapsRules *rules, const GstCaps *caps) {
  Format in;
  tfcap_media out = {sizeof out};
  if (!gst_caps_is_fixed(caps) || !format_of_input(&in, rules->route.program, caps, NULL) ||
      route_output(&rules->route, &in.media, &out) != TFCAP_OK)
    return gst_caps_is_empty(caps) ? gst_caps_new_empty() : gst_caps_new_any();
  const GstStructure *from = gst_caps_get_structure(caps, 0);
  if (route_keeps_input(&rules->route) && !rules->described)
    return gst_caps_merge(gst_caps_copy(caps), array_outputs(from, &in.media, &out, NULL));
  if (out.rank) return array_outputs(from, &in.media, &out, rules->described);
  g_autoptr(GstStructure) timing = gst_structure_new_empty(CAPS_BYTES);
  copy_field(timing, from, "framerate");
  GstCaps *pictures = pictures_like(timing, false, false);
  const tfcap_sizing sizing = route_sizing(&rules->route);
  set_sides(pictures, &sizing, timing, &out);
  return pictures;
}

static GstCaps *outputs_for_tensor(const CapsRules *rules, const tfcap_sizing *sizing,
                                   const GstCaps *caps) {
  GstCaps *known = outputs_for_array(rules, caps);
  if (!gst_caps_is_any(known)) return known;
  gst_caps_unref(known);
  GstCaps *open = outputs_for_picture(rules, sizing, gst_caps_get_structure(caps, 0));
  return route_keeps_input(&rules->route) ? gst_caps_merge(gst_caps_copy(caps), open) : open;
}

static GstCaps *outputs_for_pictures(const CapsRules *rules, const GstCaps *given) {
  const tfcap_sizing sizing = route_sizing(&rules->route);
  g_autoptr(GstCaps) all =
      gst_caps_is_any(given) ? format_picture_caps(true) : gst_caps_copy(given);
  /* An overlay's metadata can be scaled with the picture, but it cannot turn or bend with it. */
  const bool keeps_overlays = sizing.only_scales && (both_sides_are(&sizing, TFCAP_SIDE_INPUT) ||
                                                     both_sides_are(&sizing, TFCAP_SIDE_WANTED));
  const unsigned frames = rules->route.frames;
  if (gst_caps_is_any(given)) {
    gst_caps_append(all, caps_with_overlay(all));
    all = caps_scan_inputs(all, given, 0);
  }
  GstCaps *result = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(all); i++) {
    g_autoptr(GstCaps) one = gst_caps_copy_nth(all, i), pictures = pictures_among(one);
    if (caps_are_tensors(gst_caps_get_structure(one, 0)))
      result = gst_caps_merge(result, outputs_for_tensor(rules, &sizing, one));
    for (guint k = 0; k < gst_caps_get_size(pictures); k++) {
      GstCaps *made = outputs_for_picture(rules, &sizing, gst_caps_get_structure(pictures, k));
      if (caps_have_feature(one, 0, FEATURE_OVERLAY) && keeps_overlays)
        made = gst_caps_merge(caps_with_overlay(made), made);
      result = gst_caps_merge(result, caps_scan_outputs(made, one, frames));
    }
  }
  return result;
}

/* Takes ownership of `caps`. */
static GstCaps *in_usable_memory(const CapsRules *rules, GstCaps *caps) {
  if (rules->cuda) return caps;
  g_autoptr(GstCaps) all = caps;
  return caps_by_feature(all, FEATURE_CUDA, false);
}

/* A bad graph links with anything, so that the element can say what is wrong with it when it
 * starts. */
GstCaps *caps_outputs(const CapsRules *rules, const GstCaps *caps) {
  if (!rules->route.program) return gst_caps_new_any();
  GstCaps *all = array_input_type(rules->route.program) ? outputs_for_array(rules, caps)
                                                        : outputs_for_pictures(rules, caps);
  return caps_strip_tensors(in_usable_memory(rules, all), rules->route.program);
}

/* Whether to ask upstream for the output's size first. That is wrong if the graph scales to the
 * wanted size itself, because upstream would then scale before the stages have run, and without
 * their method or bars. */
static bool prefers_output_size(const Route *route) {
  const tfcap_sizing sizing = route_sizing(route);
  return route_is_empty(route) || sizing.is_array ||
         !(sizing.width.uses_wanted || sizing.height.uses_wanted);
}

/* The input caps that can lead to the output `from`. The output's own format comes first, so that a
 * source that can make that format chooses it. */
static GstCaps *inputs_for(const Route *route, const tfcap_sizing *sizing,
                           const GstStructure *from) {
  const bool picture = caps_are_pictures(from) && !sizing->is_array;
  const bool kept = picture && both_sides_are(sizing, TFCAP_SIDE_INPUT);
  GstCaps *caps = gst_caps_new_empty();
  if (kept || (picture && route_is_empty(route))) {
    gst_caps_append_structure(caps, gst_structure_copy(from));
    caps = gst_caps_merge(caps, pictures_like(from, true, true));
  } else if (picture && both_sides_are(sizing, TFCAP_SIDE_WANTED)) {
    GstStructure *any_size = gst_structure_copy(from);
    gst_structure_remove_field(any_size, "pixel-aspect-ratio");
    gst_structure_set(any_size, "width", GST_TYPE_INT_RANGE, 1, TFCAP_MAX_SIDE, "height",
                      GST_TYPE_INT_RANGE, 1, TFCAP_MAX_SIDE, NULL);
    gst_caps_append_structure(caps, any_size);
  }
  if (kept) return caps;
  GstCaps *others = pictures_like(from, false, true);
  for (int axis = 0; picture && axis < 2; axis++) {
    const GValue *side = gst_structure_get_value(from, side_fields[axis]);
    if (side && (axis ? sizing->height : sizing->width).rule == TFCAP_SIDE_INPUT)
      gst_caps_set_value(others, side_fields[axis], side);
  }
  return gst_caps_merge(caps, others);
}

/* Takes ownership of `caps`. */
static GstCaps *with_format_first(GstCaps *caps, const char *format) {
  if (!format) return caps;
  g_autoptr(GstCaps) named = format_picture_caps(true);
  gst_caps_set_simple(named, "format", G_TYPE_STRING, format, NULL);
  return gst_caps_merge(gst_caps_intersect_full(caps, named, GST_CAPS_INTERSECT_FIRST), caps);
}

static GstCaps *picture_inputs(const Route *route, const GstCaps *caps) {
  const tfcap_sizing sizing = route_sizing(route);
  const bool only_pictures = gst_caps_is_any(caps) || both_sides_are(&sizing, TFCAP_SIDE_INPUT) ||
                             both_sides_are(&sizing, TFCAP_SIDE_WANTED);
  g_autoptr(GstCaps) outputs = only_pictures ? pictures_among(caps) : gst_caps_copy(caps);
  GstCaps *pictures = gst_caps_new_empty(), *tensors = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(outputs); i++) {
    const GstStructure *each = gst_caps_get_structure(outputs, i);
    pictures = gst_caps_merge(pictures, inputs_for(route, &sizing, each));
    tensors = gst_caps_merge(tensors, tensor_caps(each, NULL, cuda_memory_exists));
  }
  for (guint i = 0; route_keeps_input(route) && i < gst_caps_get_size(caps); i++)
    if (caps_are_tensors(gst_caps_get_structure(caps, i)))
      tensors = gst_caps_merge(tensors, gst_caps_copy_nth(caps, i));
  pictures = with_format_first(pictures, tfcap_program_input_format(route->program));
  gst_caps_append(pictures, caps_with_overlay(pictures));
  pictures = caps_scan_inputs(pictures, caps, route->frames);
  gst_caps_append(pictures, tensors);
  return pictures;
}

/* The caps that the sink pad can have when the source pad has `caps`. `offered` is what upstream has, or NULL. */
static GstCaps *caps_inputs(const CapsRules *rules, const GstCaps *caps, const GstCaps *offered) {
  if (!rules->route.program) return gst_caps_new_any();
  const char *type = array_input_type(rules->route.program);
  GstCaps *all = type ? array_inputs(type, offered, caps, rules->described)
                      : picture_inputs(&rules->route, caps);
  return caps_strip_tensors(in_usable_memory(rules, all), rules->route.program);
}

GstCaps *caps_across(const CapsRules *rules, GstPad *other, GstCaps *filter) {
  const bool for_sink = GST_PAD_IS_SRC(other);
  g_autoptr(GstCaps) asked = !filter    ? NULL
                             : for_sink ? caps_outputs(rules, filter)
                                        : caps_inputs(rules, filter, NULL);
  if (asked && gst_caps_is_empty(asked)) return g_steal_pointer(&asked);
  g_autoptr(GstCaps) peers =
      caps_strip_tensors(gst_pad_peer_query_caps(other, asked), rules->route.program);
  g_autoptr(GstCaps) all =
      for_sink ? caps_inputs(rules, peers, filter) : caps_outputs(rules, peers);
  GstCaps *ours =
      filter ? gst_caps_intersect_full(filter, all, GST_CAPS_INTERSECT_FIRST) : gst_caps_ref(all);
  if (for_sink && rules->route.program && !prefers_output_size(&rules->route)) return ours;
  /* Caps that need no conversion come first. */
  return gst_caps_merge(gst_caps_intersect_full(peers, ours, GST_CAPS_INTERSECT_FIRST), ours);
}
