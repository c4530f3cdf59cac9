#include "caps.h"

typedef enum {
  SIZE_KEPT,    /* The output has the input's size. */
  SIZE_FOLLOWS, /* It has the size that the caps ask for. */
  SIZE_OWN,
  SIZE_TENSOR,
} SizeRule;

static bool probe(tfcap_program *program, int width, int height, int wanted, tfcap_media *out) {
  tfcap_media in = {sizeof in, "rggb", width, height};
  *out = (tfcap_media){sizeof *out, .width = wanted, .height = wanted};
  return tfcap_program_output(program, &in, out) == TFCAP_OK;
}

/* Stages compute their sizes, so the rule is found by trying two. */
static SizeRule size_rule(tfcap_program *program) {
  tfcap_media first, second;
  if (!probe(program, 3840, 2160, 0, &first) || !probe(program, 3841, 2159, 2000, &second))
    return SIZE_OWN;
  if (first.rank) return SIZE_TENSOR;
  if (second.width == 2000 && second.height == 2000 &&
      (first.width != 2000 || first.height != 2000))
    return SIZE_FOLLOWS;
  if (first.width != 3840 || first.height != 2160) return SIZE_OWN;
  return second.width == 3841 && second.height == 2159 ? SIZE_KEPT : SIZE_OWN;
}

static void copy_field(GstStructure *to, const GstStructure *from, const char *name) {
  const GValue *value = gst_structure_get_value(from, name);
  if (value) gst_structure_set_value(to, name, value);
}

/* Every kind of picture, with the fields of `from` that a graph does not change. */
static GstCaps *pictures_like(const GstStructure *from, bool same_size, bool bayer_too) {
  GstCaps *pictures = format_picture_caps(bayer_too, true);
  for (guint i = 0; i < gst_caps_get_size(pictures); i++) {
    GstStructure *to = gst_caps_get_structure(pictures, i);
    if (gst_structure_has_name(from, CAPS_TENSORS)) {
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

static GstCaps *tensor_like(const GstStructure *from, const tfcap_media *array) {
  GstStructure *tensor =
      array ? format_tensor_structure(array) : gst_structure_new_empty(CAPS_TENSORS);
  copy_field(tensor, from, "framerate");
  return gst_caps_new_full(tensor, NULL);
}

/* A program that fails on this input is offered everything, so that the first frame gets to say
 * what is wrong. */
static GstCaps *outputs_for(tfcap_program *program, SizeRule rule, const GstStructure *from) {
  bool bayer = gst_structure_has_name(from, CAPS_BAYER);
  tfcap_media in = {sizeof in, "rggb"}, out = {sizeof out};
  bool known = gst_structure_get_int(from, "width", &in.width) &&
               gst_structure_get_int(from, "height", &in.height) &&
               tfcap_program_output(program, &in, &out) == TFCAP_OK;
  if (known ? out.rank > 0 : rule == SIZE_TENSOR) return tensor_like(from, known ? &out : NULL);

  GstCaps *caps = pictures_like(from, rule == SIZE_KEPT, bayer);
  if (known && rule != SIZE_FOLLOWS)
    gst_caps_set_simple(caps, "width", G_TYPE_INT, out.width, "height", G_TYPE_INT, out.height,
                        NULL);
  if (!known && rule == SIZE_OWN) gst_caps_append(caps, tensor_like(from, NULL));
  if (bayer) copy_field(gst_caps_get_structure(caps, 1), from, "format");
  return caps;
}

/* The output's own format and size come first, so that a source that can make them does. */
static GstCaps *inputs_for(SizeRule rule, const GstStructure *from) {
  GstCaps *caps = gst_caps_new_empty();
  bool picture = !gst_structure_has_name(from, CAPS_TENSORS);
  if (picture && (rule == SIZE_KEPT || rule == SIZE_FOLLOWS)) {
    gst_caps_append_structure(caps, gst_structure_copy(from));
    caps = gst_caps_merge(caps, pictures_like(from, true, true));
  }
  return picture && rule == SIZE_KEPT ? caps
                                      : gst_caps_merge(caps, pictures_like(from, false, true));
}

GstCaps *caps_transform(tfcap_program *program, GstPadDirection direction, const GstCaps *caps) {
  SizeRule rule = size_rule(program);
  GstCaps *result = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    const GstStructure *from = gst_caps_get_structure(caps, i);
    result = gst_caps_merge(result, direction == GST_PAD_SINK ? outputs_for(program, rule, from)
                                                              : inputs_for(rule, from));
  }
  return result;
}

GstCaps *caps_by_memory(const GstCaps *caps, bool cuda) {
  GstCaps *part = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++)
    if (caps_in_cuda(caps, i) == cuda) gst_caps_append(part, gst_caps_copy_nth(caps, i));
  return part;
}
