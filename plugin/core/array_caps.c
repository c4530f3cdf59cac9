#include "array_caps.h"

#include "cuda_interop.h"

#include <gst/video/video.h>
#include <string.h>

static const struct {
  const char *type, *format;
} samples[] = {{"int8", "S8"},     {"uint8", "U8"},     {"int16", "S16LE"},   {"uint16", "U16LE"},
               {"int32", "S32LE"}, {"uint32", "U32LE"}, {"float32", "F32LE"}, {"float64", "F64LE"}};

static const char *audio_format(const char *type) {
  for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
    if (g_str_equal(samples[i].type, type)) return samples[i].format;
  return NULL;
}

static bool read_audio(tfcap_media *out, const GstStructure *caps, Error *error) {
  const char *format = audio_format(out->format);
  int channels = 1;
  gst_structure_get_int(caps, "channels", &channels);
  gst_structure_get_int(caps, "rate", &out->rate);
  out->shape[out->rank++] = (size_t)channels;
  if (format && field_is(caps, "format", format) && !field_is(caps, "layout", "non-interleaved"))
    return true;
  g_autofree char *given = gst_structure_to_string(caps);
  return FAIL(error, CORE, NEGOTIATION,
              "the graph takes interleaved samples of %s, and gets %.400s", out->format, given);
}

bool array_from_caps(tfcap_media *out, const char *type, const GstStructure *caps, Error *error) {
  *out = (tfcap_media){sizeof *out, type, .rank = 1};
  /* A user who asks for floats expects the video's pixel values, and would get its raw bytes. */
  if (caps_are_pictures(caps) && !g_str_equal(type, "uint8") && !g_str_equal(type, "uint16")) {
    return FAIL(
        error, CORE, NEGOTIATION,
        "the graph takes an array of %s, and gets a picture, which `tensor` can turn into one",
        type);
  }
  tensor_from_caps(out, caps);
  return !gst_structure_has_name(caps, CAPS_AUDIO) || read_audio(out, caps, error);
}

bool array_fits_caps(const tfcap_media *array, const GstCaps *caps, bool described, Error *error) {
  const GstStructure *fields = gst_caps_get_structure(caps, 0);
  size_t bytes = tfcap_media_bytes(array);
  GstVideoInfo video;
  /* An array of bytes can hold samples of any format. */
  bool other_samples = gst_structure_has_name(fields, CAPS_AUDIO) &&
                       !g_str_equal(array->format, "uint8") &&
                       !field_is(fields, "format", audio_format(array->format));
  bool other_size = gst_structure_has_name(fields, CAPS_RAW) && bytes &&
                    (!gst_video_info_from_caps(&video, caps) || video.size != bytes);
  tfcap_media tensor;
  if (tensor_shape_is_flags(fields))
    return FAIL(error, CORE, NEGOTIATION,
                "GStreamer has read the two dimensions in downstream's caps as a set of flags, so "
                "write them with their type, as in dimensions=(string)160:90");
  if (bytes && tensor_from_caps(&tensor, fields) && !tensors_are_equal(&tensor, array) &&
      !described) {
    g_autoptr(GstCaps) own = gst_caps_truncate(tensor_caps(fields, array, false));
    g_autofree char *given = gst_caps_to_string(own), *wanted = gst_caps_to_string(caps);
    return FAIL(error, CORE, NEGOTIATION, "the graph gives %s, and downstream takes only %.400s",
                given, wanted);
  }
  if (!other_samples && !other_size) return true;
  g_autofree char *text = gst_caps_to_string(caps), *size = g_strdup_printf(" of %zu bytes", bytes);
  return FAIL(error, CORE, NEGOTIATION, "the graph gives a %s array%s, which cannot be %.400s",
              array->format, bytes ? size : "", text);
}

static bool is_all_audio(const GstCaps *caps) {
  for (guint i = 0; i < gst_caps_get_size(caps); i++)
    if (!gst_structure_has_name(gst_caps_get_structure(caps, i), CAPS_AUDIO)) return false;
  return gst_caps_get_size(caps) > 0;
}

/* Audio keeps its caps through the graph, except for the format and the `described` fields. */
static GstCaps *audio_inputs(const char *type, const GstCaps *outputs, const GstCaps *described) {
  GstCaps *caps = gst_caps_new_empty();
  const GstStructure *changed = described ? gst_caps_get_structure(described, 0) : NULL;
  if (!audio_format(type)) return caps;
  for (guint i = 0; i < gst_caps_get_size(outputs); i++) {
    if (!gst_structure_has_name(gst_caps_get_structure(outputs, i), CAPS_AUDIO)) continue;
    GstStructure *audio = gst_structure_copy(gst_caps_get_structure(outputs, i));
    for (guint f = 0; changed && f < (guint)gst_structure_n_fields(changed); f++)
      gst_structure_remove_field(audio, gst_structure_nth_field_name(changed, f));
    if (changed) gst_structure_remove_field(audio, "channel-mask");
    gst_caps_append_structure(caps, audio);
  }
  if (gst_caps_is_empty(caps)) gst_caps_append_structure(caps, gst_structure_new_empty(CAPS_AUDIO));
  gst_caps_set_simple(caps, "format", G_TYPE_STRING, audio_format(type), "layout", G_TYPE_STRING,
                      "interleaved", NULL);
  return caps;
}

/* Caps cannot say "anything but other audio", so only what is offered can be narrowed. */
GstCaps *array_inputs(const char *type, const GstCaps *offered, const GstCaps *outputs,
                      const GstCaps *described) {
  if (!described && is_all_audio(outputs)) return audio_inputs(type, outputs, NULL);
  if (!offered || gst_caps_is_any(offered)) return gst_caps_new_any();
  GstCaps *caps = audio_inputs(type, outputs, described);
  for (guint i = 0; i < gst_caps_get_size(offered); i++) {
    const GstStructure *each = gst_caps_get_structure(offered, i);
    if (gst_structure_has_name(each, CAPS_AUDIO)) continue;
    if (caps_are_tensors(each) && caps_have_feature(offered, i, FEATURE_CUDA))
      gst_caps_append(caps, gst_caps_copy_nth(offered, i));
    gst_caps_append_structure(caps, gst_structure_copy(each));
  }
  return caps;
}

static void complete(GstStructure *described, const GstStructure *from, const tfcap_media *out) {
  if (out && gst_structure_has_name(described, CAPS_AUDIO) && audio_format(out->format) &&
      !gst_structure_has_field(described, "format"))
    gst_structure_set(described, "format", G_TYPE_STRING, audio_format(out->format), NULL);
  if (!gst_structure_has_name(described, gst_structure_get_name(from))) return;
  bool remixed = gst_structure_has_field(described, "channels");
  for (guint i = 0; i < (guint)gst_structure_n_fields(from); i++) {
    const char *name = gst_structure_nth_field_name(from, i);
    if (!gst_structure_has_field(described, name) &&
        !(remixed && g_str_equal(name, "channel-mask")))
      copy_field(described, from, name);
  }
}

static bool is_like_input(const GstStructure *from, const tfcap_media *in, const tfcap_media *out) {
  bool audio = gst_structure_has_name(from, CAPS_AUDIO);
  return in->rank == out->rank && !in->shape[0] &&
         memcmp(in->shape, out->shape, sizeof in->shape) == 0 &&
         (audio ? audio_format(out->format) != NULL : g_str_equal(in->format, out->format));
}

GstCaps *array_outputs(const GstStructure *from, const tfcap_media *in, const tfcap_media *out,
                       const GstCaps *described) {
  GstCaps *caps = described ? gst_caps_copy(described)
                  : out && is_like_input(from, in, out)
                      ? gst_caps_new_empty_simple(gst_structure_get_name(from))
                      : NULL;
  for (guint i = 0; caps && i < gst_caps_get_size(caps); i++)
    complete(gst_caps_get_structure(caps, i), from, out);
  if (caps) return caps;
  return !out || tfcap_media_bytes(out) ? tensor_caps(from, out, cuda_memory_exists)
                                        : gst_caps_new_empty_simple(CAPS_BYTES);
}
