/* Agreeing on caps. */
#include "array_caps.h"
#include "caps.h"
#include "element.h"
#include "regions.h"

static GstCaps *other_caps(GstTfcap *self, tfcap_program *program, GstPadDirection direction,
                           const GstCaps *caps, const GstCaps *filter) {
  GST_OBJECT_LOCK(self);
  g_autoptr(GstCaps) described = self->output_caps ? gst_caps_ref(self->output_caps) : NULL;
  /* A bad graph links with anything, so that the start gets to say what is wrong with it. */
  bool bad = self->graph_error;
  bool cuda = self->device ? self->context != NULL : self->settings.backend != TFCAP_BACKEND_CPU;
  GST_OBJECT_UNLOCK(self);
  g_autoptr(GstCaps) all = bad ? gst_caps_new_any()
                           : direction == GST_PAD_SINK
                               ? caps_outputs(program, caps, described)
                               : caps_inputs(program, caps, described, filter);
  return cuda ? g_steal_pointer(&all) : caps_by_memory(all, false);
}

/* CUDA memory goes only to an element that names it, not to one that takes anything. */
static GstCaps *choose_among(GstTfcap *self, tfcap_program *program, const GstCaps *input,
                             const GstCaps *offers) {
  g_autoptr(GstCaps) cuda = caps_by_memory(offers, true), system = caps_by_memory(offers, false);
  if (gst_caps_is_empty(cuda) || gst_caps_is_empty(system))
    return caps_fixate(program, input, offers);
  g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(GST_BASE_TRANSFORM_SRC_PAD(self), NULL);
  g_autoptr(GstCaps) named = caps_by_memory(taken, true);
  return caps_fixate(program, input, gst_caps_is_empty(named) ? system : cuda);
}

static GstCaps *transform_caps(GstBaseTransform *transform, GstPadDirection direction,
                               GstCaps *caps, GstCaps *filter) {
  g_autoptr(tfcap_program) program = gst_tfcap_ref_program(GST_TFCAP(transform));
  g_autoptr(GstCaps) other = other_caps(GST_TFCAP(transform), program, direction, caps, filter);
  return filter ? gst_caps_intersect_full(filter, other, GST_CAPS_INTERSECT_FIRST)
                : gst_caps_ref(other);
}

/* Any input of the right kind is accepted, so that a mismatch gets an error that explains it. */
static gboolean accept_caps(GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps) {
  g_autoptr(tfcap_program) program = gst_tfcap_ref_program(GST_TFCAP(transform));
  g_autoptr(GstCaps) pictures = format_picture_caps(true);
  return direction == GST_PAD_SRC || array_input_type(program) ||
         gst_caps_is_subset(caps, pictures);
}

static GstCaps *fixate_caps(GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps,
                            GstCaps *given) {
  if (direction == GST_PAD_SRC) return gst_caps_fixate(given);
  g_autoptr(GstCaps) offers = given;
  g_autoptr(tfcap_program) program = gst_tfcap_ref_program(GST_TFCAP(transform));
  return choose_among(GST_TFCAP(transform), program, caps, offers);
}

static char *describe_size(const GstCaps *caps) {
  if (gst_caps_is_empty(caps)) return g_strdup("nothing that this device can");
  const GstStructure *first = gst_caps_get_structure(caps, 0);
  int width = 0, height = 0;
  if (!gst_structure_has_name(first, CAPS_RAW)) return gst_structure_to_string(first);
  if (!gst_structure_get(first, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL))
    return g_strdup("video");
  return g_strdup_printf("video of %dx%d", width, height);
}

/* A picture may yet suit the program once the size that downstream wants is known. */
static bool check_input(tfcap_program *program, const GstCaps *input, GError **error) {
  Format in;
  tfcap_media own = {sizeof own};
  if (!format_of_input(&in, program, input, error)) return false;
  tfcap_status status =
      array_input_type(program) ? tfcap_program_output(program, &in.media, &own) : TFCAP_OK;
  return status == TFCAP_OK || set_library_error(error, status);
}

bool gst_tfcap_choose_output(GstTfcap *self, tfcap_program *program, GstCaps *input,
                             GstCaps **output, GError **error) {
  GstPad *pad = GST_BASE_TRANSFORM_SRC_PAD(self);
  if (!check_input(program, input, error)) return false;
  g_autoptr(GstCaps) possible = other_caps(self, program, GST_PAD_SINK, input, NULL);
  g_autoptr(GstCaps) offers = gst_pad_peer_query_caps(pad, possible);
  if (!gst_caps_is_empty(offers)) {
    if (output) *output = choose_among(self, program, input, offers);
    return true;
  }
  g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(pad, NULL);
  g_autofree char *given = describe_size(possible), *wanted = gst_caps_to_string(taken);
  g_set_error(error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
              "the graph gives %s, and downstream takes only %.400s", given, wanted);
  return false;
}

/* The filter is made here so that the pools know its depth. If that fails, the error is posted and
 * the caps are still taken: a refusal would bring a second, vaguer error from upstream. */
static gboolean set_caps(GstBaseTransform *transform, GstCaps *input, GstCaps *output) {
  GstTfcap *self = GST_TFCAP(transform);
  g_autoptr(tfcap_program) program = gst_tfcap_ref_program(self);
  g_autoptr(GError) error = NULL;
  if (!flight_drain(&self->flight)) return FALSE;
  gst_tfcap_drop_filter(self);
  self->new_program = true;
  self->takes_regions = regions_are_used(program);
  bool good = format_of_input(&self->in, program, input, &error) &&
              format_of_output(&self->out, program, &self->in, output, &error);
  bool kept = good && format_is_kept(program, &self->in, &self->out);
  gst_base_transform_set_passthrough(transform, kept);
  if (good && !(kept && program_is_empty(program))) good = gst_tfcap_make_filter(self, &error);
  if (!good) flight_fail(&self->flight, error);
  GST_OBJECT_LOCK(self);
  g_autoptr(tfcap_filter) trial = self->program == program ? g_steal_pointer(&self->trial) : NULL;
  GST_OBJECT_UNLOCK(self);
  return TRUE;
}

/* The base class calls set_caps only for caps that differ from the last. */
void gst_tfcap_follow_program(GstTfcap *self) {
  GstBaseTransform *transform = GST_BASE_TRANSFORM(self);
  if (!gst_tfcap_adopt_program(self)) return;
  g_autoptr(tfcap_program) program = gst_tfcap_ref_program(self);
  g_autoptr(GstCaps) input = gst_pad_get_current_caps(transform->sinkpad), chosen = NULL;
  g_autoptr(GstCaps) output = gst_pad_get_current_caps(transform->srcpad);
  g_autoptr(GError) error = NULL;
  if (!input || !output || !flight_drain(&self->flight)) return;
  if (!gst_tfcap_choose_output(self, program, input, &chosen, &error)) {
    flight_fail(&self->flight, error);
    return;
  }
  bool was_idle = gst_base_transform_is_passthrough(transform),
       same = gst_caps_is_equal(chosen, output);
  if (!set_caps(transform, input, chosen)) return;
  if (!same) gst_pad_set_caps(transform->srcpad, chosen);
  if (was_idle != gst_base_transform_is_passthrough(transform))
    gst_base_transform_reconfigure_sink(transform);
  if (was_idle || !same) gst_base_transform_reconfigure_src(transform);
}

void install_negotiation(GstBaseTransformClass *klass) {
  GstElementClass *element = GST_ELEMENT_CLASS(klass);
  /* A kernel may take and give anything. The caps query tells what this graph does. */
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CAPS_ANY));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CAPS_ANY));
  klass->transform_caps = transform_caps;
  klass->accept_caps = accept_caps;
  klass->fixate_caps = fixate_caps;
  klass->set_caps = set_caps;
}
