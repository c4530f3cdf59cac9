/* The base class gives the pads, their activation and the `qos` property, and forwards events and
 * queries. The engine does the rest, because the base class negotiates in several calls, and a new graph
 * could come between them. */
#include "tfcap.h"

#include "core/properties.h"

struct _GstTfcap {
  GstBaseTransform parent;
  Settings settings;
  Engine *engine;
  bool passes; /* As the base class has been told. */
};

static Engine *engine_of(void *element) { return ((GstTfcap *)element)->engine; }
static Children *children_of(void *element) {
  return graph_children(engine_graph(engine_of(element)));
}

static GObject *get_child_by_index(GstChildProxy *proxy, guint index) {
  return children_ref_by_index(children_of(proxy), index);
}

static GObject *get_child_by_name(GstChildProxy *proxy, const char *label) {
  return children_ref_by_label(children_of(proxy), label);
}

static guint get_children_count(GstChildProxy *proxy) { return children_count(children_of(proxy)); }

static void init_child_proxy(void *interface, void *unused G_GNUC_UNUSED) {
  GstChildProxyInterface *proxy = interface;
  proxy->get_child_by_index = get_child_by_index;
  proxy->get_child_by_name = get_child_by_name;
  proxy->get_children_count = get_children_count;
}

G_DEFINE_TYPE_WITH_CODE(GstTfcap, gst_tfcap, GST_TYPE_BASE_TRANSFORM,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, init_child_proxy))

#define BASE GST_BASE_TRANSFORM_CLASS(gst_tfcap_parent_class)

static void set_property(GObject *object, guint id, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED) {
  properties_set(GST_ELEMENT(object), &GST_TFCAP(object)->settings, engine_of(object), id, value);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED) {
  properties_get(GST_ELEMENT(object), &GST_TFCAP(object)->settings, engine_of(object), id, value);
}

static void set_context(GstElement *element, GstContext *context) {
  engine_set_context(engine_of(element), context);
  GST_ELEMENT_CLASS(BASE)->set_context(element, context);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change) {
  engine_change_state(engine_of(element), change);
  return GST_ELEMENT_CLASS(BASE)->change_state(element, change);
}

static gboolean start(GstBaseTransform *transform) { return engine_start(engine_of(transform)); }

static gboolean stop(GstBaseTransform *transform) {
  engine_stop(engine_of(transform));
  return TRUE;
}

static gboolean activate_source(GstPad *pad G_GNUC_UNUSED, GstObject *parent, GstPadMode mode,
                                gboolean active) {
  return mode == GST_PAD_MODE_PUSH && engine_activate_source(engine_of(parent), active);
}

/* For programs that call gst_base_transform_is_passthrough. */
static void show_passthrough(GstBaseTransform *transform) {
  GstTfcap *self = (GstTfcap *)transform;
  if (self->passes == engine_passes_buffers(self->engine)) return;
  self->passes = !self->passes;
  gst_base_transform_set_passthrough(transform, self->passes);
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *transform,
                                         gboolean discont G_GNUC_UNUSED, GstBuffer *buffer) {
  const GstFlowReturn flow =
      engine_push(engine_of(transform), buffer, gst_base_transform_is_qos_enabled(transform));
  show_passthrough(transform);
  return flow;
}

/* The engine pushes each output itself. */
static GstFlowReturn generate_output(GstBaseTransform *transform G_GNUC_UNUSED, GstBuffer **out) {
  *out = NULL;
  return GST_FLOW_OK;
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  if (engine_take_event(engine_of(transform), &event)) {
    show_passthrough(transform);
    return TRUE;
  }
  /* While the element stops, upstream would turn a refusal into an error. */
  return BASE->sink_event(transform, event) || !gst_pad_is_active(transform->srcpad);
}

static gboolean src_event(GstBaseTransform *transform, GstEvent *event) {
  return BASE->src_event(transform, engine_map_upstream_event(engine_of(transform), event));
}

static gboolean query(GstBaseTransform *transform, GstPadDirection direction, GstQuery *asked) {
  const QueryResult result = engine_answer_query(engine_of(transform), direction, asked);
  return result == QUERY_NOT_OURS ? BASE->query(transform, direction, asked)
                                  : result == QUERY_ANSWERED;
}

static void finalize(GObject *object) {
  engine_free(engine_of(object));
  settings_clear(&GST_TFCAP(object)->settings);
  G_OBJECT_CLASS(BASE)->finalize(object);
}

static void gst_tfcap_init(GstTfcap *self) {
  GstBaseTransform *transform = GST_BASE_TRANSFORM(self);
  self->settings = SETTINGS_DEFAULT;
  self->engine =
      engine_new(GST_ELEMENT(self), &self->settings, transform->sinkpad, transform->srcpad);
  gst_pad_set_activatemode_function(transform->srcpad, activate_source);
  gst_base_transform_set_passthrough(transform, FALSE);
  gst_base_transform_set_qos_enabled(transform, TRUE);
}

static void gst_tfcap_class_init(GstTfcapClass *klass) {
  GObjectClass *object = G_OBJECT_CLASS(klass);
  GstElementClass *element = GST_ELEMENT_CLASS(klass);
  GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS(klass);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  element->set_context = set_context;
  element->change_state = change_state;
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
  gst_element_class_set_static_metadata(
      element, "CUDA graph filter", "Filter/Effect/Converter/Video/Scaler/Hardware",
      "Runs a graph of stages on each frame, as one launch of a CUDA graph", "The tfcap authors");
}
