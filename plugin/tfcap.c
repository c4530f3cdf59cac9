/* The base class gives the pads, their activation and the `qos` property, and forwards events and
 * queries. single/stream.c does the rest, because the base class negotiates in several calls, and a new graph
 * could come between them. */
#include "tfcap.h"

#include "core/properties.h"
#include "single/stream.h"

struct _GstTfcap {
  GstBaseTransform parent;
  Stream *stream;
  bool passes; /* What the base class has last been told about passthrough. */
};

G_DEFINE_TYPE_WITH_CODE(GstTfcap, gst_tfcap, GST_TYPE_BASE_TRANSFORM,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, properties_init_child_proxy))

#define BASE GST_BASE_TRANSFORM_CLASS(gst_tfcap_parent_class)

static Stream *stream_of(void *element) { return ((GstTfcap *)element)->stream; }

static void set_context(GstElement *element, GstContext *context) {
  engine_set_context(engine_of(element), context);
  GST_ELEMENT_CLASS(BASE)->set_context(element, context);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change) {
  engine_change_state(engine_of(element), change);
  return GST_ELEMENT_CLASS(BASE)->change_state(element, change);
}

static gboolean start(GstBaseTransform *transform) { return stream_start(stream_of(transform)); }

static gboolean stop(GstBaseTransform *transform) {
  stream_stop(stream_of(transform));
  return TRUE;
}

static gboolean activate_source(GstPad *pad G_GNUC_UNUSED, GstObject *parent, GstPadMode mode,
                                gboolean active) {
  return mode == GST_PAD_MODE_PUSH && engine_activate_source(engine_of(parent), active);
}

/* Tells the base class, for the sake of programs that call gst_base_transform_is_passthrough. */
static void show_passthrough(GstBaseTransform *transform) {
  GstTfcap *self = (GstTfcap *)transform;
  if (self->passes == stream_passes_buffers(self->stream)) return;
  self->passes = !self->passes;
  gst_base_transform_set_passthrough(transform, self->passes);
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *transform,
                                         gboolean discont G_GNUC_UNUSED, GstBuffer *buffer) {
  const GstFlowReturn flow =
      stream_push(stream_of(transform), buffer, gst_base_transform_is_qos_enabled(transform));
  show_passthrough(transform);
  return flow;
}

/* The stream pushes each output itself. */
static GstFlowReturn generate_output(GstBaseTransform *transform G_GNUC_UNUSED, GstBuffer **out) {
  *out = NULL;
  return GST_FLOW_OK;
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  if (stream_take_event(stream_of(transform), &event)) {
    show_passthrough(transform);
    return TRUE;
  }
  /* While the element stops, upstream would turn a refusal into an error. */
  return BASE->sink_event(transform, event) || !gst_pad_is_active(transform->srcpad) ||
         outputs_have_linked_request(engine_of(transform)->outputs);
}

static gboolean src_event(GstBaseTransform *transform, GstEvent *event) {
  event = engine_map_upstream_event(engine_of(transform), transform->srcpad, event);
  return !event || BASE->src_event(transform, event);
}

static gboolean query(GstBaseTransform *transform, GstPadDirection direction, GstQuery *asked) {
  GstPad *pad = direction == GST_PAD_SINK ? transform->sinkpad : transform->srcpad;
  const QueryResult result = stream_answer_query(stream_of(transform), pad, asked);
  return result == QUERY_NOT_OURS ? BASE->query(transform, direction, asked)
                                  : result == QUERY_ANSWERED;
}

static gboolean output_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  event = engine_map_upstream_event(engine_of(parent), pad, event);
  return !event || gst_pad_push_event(GST_BASE_TRANSFORM_SINK_PAD(parent), event);
}

static gboolean output_query(GstPad *pad, GstObject *parent, GstQuery *asked) {
  const QueryResult result = stream_answer_query(stream_of(parent), pad, asked);
  return result == QUERY_NOT_OURS ? gst_pad_peer_query(GST_BASE_TRANSFORM_SINK_PAD(parent), asked)
                                  : result == QUERY_ANSWERED;
}

static GstPad *request_new_pad(GstElement *element, GstPadTemplate *template, const char *name,
                               const GstCaps *caps G_GNUC_UNUSED) {
  const OutputRole role = {requested_name(template, name)};
  return role.name
             ? engine_request_output(engine_of(element), template, role, output_event, output_query)
             : NULL;
}

static void release_pad(GstElement *element, GstPad *pad) {
  outputs_release(engine_of(element)->outputs, pad);
}

static void finalize(GObject *object) {
  stream_free(stream_of(object));
  G_OBJECT_CLASS(BASE)->finalize(object);
}

static void gst_tfcap_init(GstTfcap *self) {
  GstBaseTransform *transform = GST_BASE_TRANSFORM(self);
  self->stream = stream_new(GST_ELEMENT(self), transform->sinkpad, transform->srcpad);
  gst_pad_set_activatemode_function(transform->srcpad, activate_source);
  gst_base_transform_set_passthrough(transform, FALSE);
  gst_base_transform_set_qos_enabled(transform, TRUE);
}

static void gst_tfcap_class_init(GstTfcapClass *klass) {
  GObjectClass *object = G_OBJECT_CLASS(klass);
  GstElementClass *element = GST_ELEMENT_CLASS(klass);
  GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS(klass);
  object->finalize = finalize;
  element->set_context = set_context;
  element->change_state = change_state;
  element->request_new_pad = request_new_pad;
  element->release_pad = release_pad;
  transform->start = start;
  transform->stop = stop;
  transform->submit_input_buffer = submit_input_buffer;
  transform->generate_output = generate_output;
  transform->sink_event = sink_event;
  transform->src_event = src_event;
  transform->query = query;
  properties_install(object);
  /* A kernel may take and give anything. The caps query tells what this graph does. */
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CAPS_ANY));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CAPS_ANY));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("output_%s", GST_PAD_SRC, GST_PAD_REQUEST, GST_CAPS_ANY));
  gst_element_class_set_static_metadata(
      element, "CUDA graph filter", "Filter/Effect/Converter/Video/Scaler/Hardware",
      "Runs a graph of stages on each frame, as one launch of a CUDA graph", "The tfcap authors");
}
