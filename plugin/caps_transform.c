#include "array_caps.h"
#include "caps.h"

typedef enum {
  SIZE_KEPT,    /* The output has the input's size. */
  SIZE_FOLLOWS, /* It has the size that the caps ask for. */
  SIZE_OWN,
  SIZE_ARRAY,
} SizeRule;

static SizeRule size_rule(tfcap_program *program) {
  tfcap_sizing sizing = {sizeof sizing};
  if (tfcap_program_sizing(program, NULL, &sizing) != TFCAP_OK) return SIZE_OWN;
  if (sizing.is_array) return SIZE_ARRAY;
  if (sizing.width.rule != sizing.height.rule) return SIZE_OWN;
  if (sizing.width.rule == TFCAP_SIDE_INPUT) return SIZE_KEPT;
  return sizing.width.rule == TFCAP_SIDE_WANTED ? SIZE_FOLLOWS : SIZE_OWN;
}

/* Every kind of picture, with the fields of `from` that a graph does not change. */
static GstCaps *pictures_like(const GstStructure *from, bool same_size, bool bayer_too) {
  GstCaps *pictures = format_picture_caps(bayer_too);
  for (guint i = 0; i < gst_caps_get_size(pictures); i++) {
    GstStructure *to = gst_caps_get_structure(pictures, i);
    if (!caps_are_pictures(from)) {
      copy_field(to, from, "framerate");
      continue;
    }
    for (guint f = 0; f < (guint)gst_structure_n_fields(from); f++) {
      static const char *const coding[] = {"format", "colorimetry", "chroma-site", NULL};
      static const char *const size[] = {"width", "height", "pixel-aspect-ratio", NULL};
      const char *name = gst_structure_nth_field_name(from, f);
      if (!g_strv_contains(coding, name) && (same_size || !g_strv_contains(size, name)))
        copy_field(to, from, name);
    }
  }
  return pictures;
}

/* A program that fails on this input is offered everything, so that the first frame gets to say
 * what is wrong. */
static GstCaps *outputs_for(tfcap_program *program, SizeRule rule, const GstStructure *from,
                            const GstCaps *described) {
  bool bayer = gst_structure_has_name(from, CAPS_BAYER);
  tfcap_media in = {sizeof in, "rggb"}, out = {sizeof out};
  bool known = gst_structure_get_int(from, "width", &in.width) &&
               gst_structure_get_int(from, "height", &in.height) &&
               tfcap_program_output(program, &in, &out) == TFCAP_OK;
  if (known ? out.rank > 0 : rule == SIZE_ARRAY)
    return array_outputs(from, &in, known ? &out : NULL, described);

  GstCaps *caps = pictures_like(from, rule == SIZE_KEPT, bayer);
  if (known && rule != SIZE_FOLLOWS)
    gst_caps_set_simple(caps, "width", G_TYPE_INT, out.width, "height", G_TYPE_INT, out.height,
                        NULL);
  if (!known && rule == SIZE_OWN) gst_caps_append(caps, array_outputs(from, &in, NULL, described));
  if (bayer) copy_field(gst_caps_get_structure(caps, 1), from, "format");
  return caps;
}

/* The output's own format and size come first, so that a source that can make them does. */
static GstCaps *inputs_for(SizeRule rule, const GstStructure *from) {
  GstCaps *caps = gst_caps_new_empty();
  bool picture = caps_are_pictures(from) && rule != SIZE_ARRAY;
  if (picture && (rule == SIZE_KEPT || rule == SIZE_FOLLOWS)) {
    gst_caps_append_structure(caps, gst_structure_copy(from));
    caps = gst_caps_merge(caps, pictures_like(from, true, true));
  }
  return picture && rule == SIZE_KEPT ? caps
                                      : gst_caps_merge(caps, pictures_like(from, false, true));
}

static GstCaps *pictures_among(const GstCaps *caps) {
  g_autoptr(GstCaps) pictures = format_picture_caps(true);
  return gst_caps_intersect_full((GstCaps *)caps, pictures, GST_CAPS_INTERSECT_FIRST);
}

/* Until the input is settled, and for one that the program fails on, anything may come out. */
static GstCaps *outputs_for_arrays(tfcap_program *program, const GstCaps *caps,
                                   const GstCaps *described) {
  Format in;
  tfcap_media out = {sizeof out};
  if (!gst_caps_is_fixed(caps) || !format_of_input(&in, program, caps, NULL) ||
      tfcap_program_output(program, &in.media, &out) != TFCAP_OK)
    return gst_caps_is_empty(caps) ? gst_caps_new_empty() : gst_caps_new_any();
  const GstStructure *from = gst_caps_get_structure(caps, 0);
  if (tfcap_program_keeps_input(program) && !described)
    return gst_caps_merge(gst_caps_copy(caps), array_outputs(from, &in.media, &out, NULL));
  if (out.rank) return array_outputs(from, &in.media, &out, described);
  g_autoptr(GstStructure) timing = gst_structure_new_empty(CAPS_TENSORS);
  copy_field(timing, from, "framerate");
  GstCaps *pictures = pictures_like(timing, false, false);
  gst_caps_set_simple(pictures, "width", G_TYPE_INT, out.width, "height", G_TYPE_INT, out.height,
                      NULL);
  return pictures;
}

GstCaps *caps_outputs(tfcap_program *program, const GstCaps *caps, const GstCaps *described) {
  if (array_input_type(program)) return outputs_for_arrays(program, caps, described);
  SizeRule rule = size_rule(program);
  g_autoptr(GstCaps) pictures = pictures_among(caps);
  GstCaps *result = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(pictures); i++)
    result = gst_caps_merge(
        result, outputs_for(program, rule, gst_caps_get_structure(pictures, i), described));
  return result;
}

/* Takes `caps`. */
static GstCaps *with_format_first(GstCaps *caps, const char *format) {
  if (!format) return caps;
  g_autoptr(GstCaps) named = format_picture_caps(true);
  gst_caps_set_simple(named, "format", G_TYPE_STRING, format, NULL);
  return gst_caps_merge(gst_caps_intersect_full(caps, named, GST_CAPS_INTERSECT_FIRST), caps);
}

GstCaps *caps_inputs(tfcap_program *program, const GstCaps *caps, const GstCaps *described,
                     const GstCaps *offered) {
  const char *type = array_input_type(program);
  if (type) return array_inputs(type, offered, caps, described);
  SizeRule rule = size_rule(program);
  bool only_pictures = gst_caps_is_any(caps) || rule == SIZE_KEPT || rule == SIZE_FOLLOWS;
  g_autoptr(GstCaps) outputs = only_pictures ? pictures_among(caps) : gst_caps_copy(caps);
  GstCaps *result = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(outputs); i++)
    result = gst_caps_merge(result, inputs_for(rule, gst_caps_get_structure(outputs, i)));
  return with_format_first(result, tfcap_program_input_format(program));
}

GstCaps *caps_by_memory(const GstCaps *caps, bool cuda) {
  if (gst_caps_is_any(caps) && !cuda) return gst_caps_new_any();
  GstCaps *part = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++)
    if (caps_in_cuda(caps, i) == cuda) gst_caps_append(part, gst_caps_copy_nth(caps, i));
  return part;
}
