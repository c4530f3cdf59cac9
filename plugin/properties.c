/* The element's own properties. */
#include "element.h"

enum {
  PROP_GRAPH = 1,
  PROP_GRAPH_FILE,
  PROP_BACKEND,
  PROP_DEVICE_ID,
  PROP_FRAMES_IN_FLIGHT,
  PROP_OPTIMIZER,
  PROP_NUM_STREAMS,
  PROP_FUSE,
  PROP_OUTPUT_CAPS,
  PROP_POST_MESSAGES,
  PROP_STATS,
  PROP_COUNT,
};

static const GEnumValue backends[] = {
    {TFCAP_BACKEND_AUTO, "CUDA, or without a GPU the CPU and a warning", "auto"},
    {TFCAP_BACKEND_CUDA, "CUDA, or without a GPU an error", "cuda"},
    {TFCAP_BACKEND_CPU, "The CPU", "cpu"},
    {0},
};

static const GEnumValue optimizers[] = {
    {TFCAP_OPTIMIZER_AUTO, "The graph's own order, at most num-streams wide", "auto"},
    {TFCAP_OPTIMIZER_SEQUENTIAL, "One kernel at a time", "sequential"},
    {TFCAP_OPTIMIZER_LINEAR, "A single chain; a branch is an error", "linear"},
    {TFCAP_OPTIMIZER_ROUND_ROBIN, "Each level dealt out over num-streams", "round-robin"},
    {TFCAP_OPTIMIZER_EXACT, "The graph's own edges and no others", "exact"},
    {0},
};

static GstCaps *described_caps(const GValue *value) {
  const GstCaps *caps = gst_value_get_caps(value);
  return caps && gst_caps_get_size(caps) ? gst_caps_copy(caps) : NULL;
}

static void set_setting(GstTfcap *self, guint id, const GValue *value) {
  Settings *settings = &self->settings;
  tfcap_filter_config *config = &settings->config;
  switch (id) {
  case PROP_BACKEND: settings->backend = (tfcap_backend)g_value_get_enum(value); break;
  case PROP_DEVICE_ID: settings->device_id = g_value_get_int(value); break;
  case PROP_FRAMES_IN_FLIGHT: config->frames_in_flight = g_value_get_uint(value); break;
  case PROP_OPTIMIZER: config->optimizer = (tfcap_optimizer)g_value_get_enum(value); break;
  case PROP_NUM_STREAMS: config->streams = g_value_get_uint(value); break;
  case PROP_OUTPUT_CAPS: gst_caps_take(&self->output_caps, described_caps(value)); break;
  case PROP_POST_MESSAGES:
    g_atomic_int_set(&self->post_messages, g_value_get_boolean(value));
    break;
  case PROP_FUSE: config->unfused = !g_value_get_boolean(value); break;
  default: g_warn_if_reached();
  }
}

static void set_property(GObject *object, guint id, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED) {
  GstTfcap *self = GST_TFCAP(object);
  if (id == PROP_GRAPH) {
    gst_tfcap_set_graph(self, g_value_get_string(value), NULL);
  } else if (id == PROP_GRAPH_FILE) {
    gst_tfcap_set_graph(self, NULL, g_value_get_string(value));
  } else {
    GST_OBJECT_LOCK(self);
    set_setting(self, id, value);
    GST_OBJECT_UNLOCK(self);
  }
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  GstTfcap *self = GST_TFCAP(object);
  const tfcap_filter_config *config = &self->settings.config;
  if (id == PROP_STATS) {
    g_value_take_boxed(value, gst_tfcap_stats(self));
    return;
  }
  GST_OBJECT_LOCK(self);
  switch (id) {
  case PROP_GRAPH: g_value_set_string(value, self->graph); break;
  case PROP_GRAPH_FILE: g_value_set_string(value, self->graph_file); break;
  case PROP_BACKEND: g_value_set_enum(value, (int)self->settings.backend); break;
  case PROP_DEVICE_ID: g_value_set_int(value, self->settings.device_id); break;
  case PROP_FRAMES_IN_FLIGHT: g_value_set_uint(value, config->frames_in_flight); break;
  case PROP_OPTIMIZER: g_value_set_enum(value, (int)config->optimizer); break;
  case PROP_NUM_STREAMS: g_value_set_uint(value, config->streams); break;
  case PROP_OUTPUT_CAPS: gst_value_set_caps(value, self->output_caps); break;
  case PROP_POST_MESSAGES:
    g_value_set_boolean(value, g_atomic_int_get(&self->post_messages));
    break;
  case PROP_FUSE: g_value_set_boolean(value, !config->unfused); break;
  default: G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
  }
  GST_OBJECT_UNLOCK(self);
}

void install_properties(GObjectClass *klass) {
  const GParamFlags ready = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  const GParamFlags playing =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;
  static GParamSpec *specs[PROP_COUNT];
  specs[PROP_GRAPH] = g_param_spec_string("graph", "Graph",
                                          "The graph text, such as \"blur(2) | scale(640, 360)\". "
                                          "Without one, the element converts and "
                                          "scales to what the caps ask for",
                                          NULL, playing);
  specs[PROP_GRAPH_FILE] = g_param_spec_string(
      "graph-file", "Graph file",
      "A file that holds the graph text. It replaces graph, and graph replaces it", NULL, playing);
  specs[PROP_BACKEND] = g_param_spec_enum("backend", "Backend", "Where the kernels run",
                                          g_enum_register_static("GstTfcapBackend", backends),
                                          TFCAP_BACKEND_AUTO, ready);
  specs[PROP_DEVICE_ID] = g_param_spec_int("cuda-device-id", "CUDA device ID",
                                           "The GPU to use (-1 = a neighbour's, or else the first)",
                                           -1, G_MAXINT, -1, ready);
  specs[PROP_FRAMES_IN_FLIGHT] = g_param_spec_uint(
      "frames-in-flight", "Frames in flight",
      "How many frames may be on the device at once (0 = auto). The output never depends on it", 0,
      TFCAP_MAX_FRAMES_IN_FLIGHT, 0, ready);
  specs[PROP_OPTIMIZER] = g_param_spec_enum(
      "optimizer", "Optimizer", "How a frame's kernels are laid out in its CUDA graph",
      g_enum_register_static("GstTfcapOptimizer", optimizers), TFCAP_OPTIMIZER_AUTO, ready);
  specs[PROP_NUM_STREAMS] = g_param_spec_uint(
      "num-streams", "Streams",
      "How many of a frame's kernels may run side by side (0 = the optimizer's default)", 0,
      TFCAP_MAX_STREAMS, 0, ready);
  specs[PROP_FUSE] = g_param_spec_boolean(
      "fuse", "Fuse", "Joins neighbouring stages into one kernel. If false, each stage has its own",
      TRUE, ready);
  specs[PROP_OUTPUT_CAPS] =
      g_param_spec_boxed("output-caps", "Output caps",
                         "The caps of an array that the graph gives. If they are of the input's "
                         "kind, it fills in the fields that they lack",
                         GST_TYPE_CAPS, ready);
  specs[PROP_POST_MESSAGES] = g_param_spec_boolean(
      "post-messages", "Post messages",
      "Posts each frame's reports on the bus too, as an element message named tfcap", FALSE,
      playing);
  specs[PROP_STATS] = g_param_spec_boxed(
      "stats", "Statistics",
      "The device, and counts of frames, launches and updates since the element started",
      GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  klass->set_property = set_property;
  klass->get_property = get_property;
  g_object_class_install_properties(klass, PROP_COUNT, specs);
}
