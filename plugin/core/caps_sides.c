#include "caps_sides.h"

const char *const side_fields[] = {"width", "height"};

bool both_sides_are(const tfcap_sizing *sizing, tfcap_side_rule rule) {
  return !sizing->is_array && sizing->width.rule == rule && sizing->height.rule == rule;
}

void set_sides(GstCaps *caps, const tfcap_sizing *sizing, const GstStructure *from,
               const tfcap_media *made) {
  for (int axis = 0; axis < 2; axis++) {
    const tfcap_side *side = axis ? &sizing->height : &sizing->width;
    const char *name = side_fields[axis];
    if (side->rule != TFCAP_SIDE_WANTED && made)
      gst_caps_set_simple(caps, name, G_TYPE_INT, axis ? made->height : made->width, NULL);
    else if (side->rule == TFCAP_SIDE_INPUT && gst_structure_has_field(from, name))
      gst_caps_set_value(caps, name, gst_structure_get_value(from, name));
  }
}

static void append_size(GValue *sizes, int size) {
  for (guint i = 0; i < gst_value_list_get_size(sizes); i++)
    if (g_value_get_int(gst_value_list_get_value(sizes, i)) == size) return;
  g_auto(GValue) added = G_VALUE_INIT;
  g_value_set_int(g_value_init(&added, G_TYPE_INT), size);
  gst_value_list_append_value(sizes, &added);
}

/* Gives the caps the sides that the program makes for this pixel aspect, with each rounding. */
static void set_rounded_sides(GstCaps *caps, const Route *route, const tfcap_media *in,
                              double pixel_aspect) {
  GValue sizes[2] = {G_VALUE_INIT, G_VALUE_INIT};
  for (int axis = 0; axis < 2; axis++) g_value_init(&sizes[axis], GST_TYPE_LIST);
  for (int multiple = 1; multiple <= MOST_SIDE_MULTIPLE; multiple *= 2) {
    tfcap_media out = {sizeof out, .pixel_aspect = pixel_aspect, .side_multiple = multiple};
    if (route_output(route, in, &out) != TFCAP_OK) continue;
    append_size(&sizes[0], out.width);
    append_size(&sizes[1], out.height);
  }
  for (int axis = 0; axis < 2; axis++) {
    const GValue *list = &sizes[axis];
    gst_caps_set_value(caps, side_fields[axis],
                       gst_value_list_get_size(list) == 1 ? gst_value_list_get_value(list, 0)
                                                          : list);
    g_value_unset(&sizes[axis]);
  }
}

static GstCaps *with_pixel_aspect(const GstCaps *caps, double pixel_aspect) {
  GstCaps *result = gst_caps_copy(caps);
  int par_n = 1, par_d = 1;
  gst_util_double_to_fraction(pixel_aspect, &par_n, &par_d);
  gst_caps_set_simple(result, "pixel-aspect-ratio", GST_TYPE_FRACTION, par_n, par_d, NULL);
  return result;
}

GstCaps *with_other_sides(GstCaps *caps, const Route *route, const tfcap_sizing *sizing,
                          const tfcap_media *in, const tfcap_media *made) {
  if (both_sides_are(sizing, TFCAP_SIDE_INPUT) || sizing->width.uses_wanted ||
      sizing->height.uses_wanted)
    return caps;
  set_rounded_sides(caps, route, in, 0);
  tfcap_media square = {sizeof square, .pixel_aspect = 1};
  if (made->pixel_aspect == 1 || route_output(route, in, &square) != TFCAP_OK ||
      (square.width == made->width && square.height == made->height))
    return caps;
  /* The two choices that keep the picture's shape come first. */
  GstCaps *result = with_pixel_aspect(caps, made->pixel_aspect),
          *second = with_pixel_aspect(caps, 1);
  set_rounded_sides(second, route, in, 1);
  gst_caps_append(result, second);
  gst_caps_append(result, caps);
  return result;
}
