#include "properties.h"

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
  PROP_REGISTER_MEMORY,
  PROP_ADD_BORDERS,
  PROP_COUNT,
  PROP_BATCH_SIZE = PROP_COUNT,
  PROP_QOS,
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

static void set_setting(Settings *settings, guint id, const GValue *value) {
  tfcap_filter_config *config = &settings->config;
  switch (id) {
  case PROP_BACKEND: settings->backend = (tfcap_backend)g_value_get_enum(value); break;
  case PROP_DEVICE_ID: settings->device_id = g_value_get_int(value); break;
  case PROP_FRAMES_IN_FLIGHT: config->frames_in_flight = g_value_get_uint(value); break;
  case PROP_OPTIMIZER: config->optimizer = (tfcap_optimizer)g_value_get_enum(value); break;
  case PROP_NUM_STREAMS: config->streams = g_value_get_uint(value); break;
  case PROP_OUTPUT_CAPS: gst_caps_take(&settings->output_caps, described_caps(value)); break;
  case PROP_POST_MESSAGES:
    g_atomic_int_set(&settings->posts_messages, g_value_get_boolean(value));
    break;
  case PROP_FUSE: config->unfused = !g_value_get_boolean(value); break;
  case PROP_REGISTER_MEMORY: settings->registers_memory = g_value_get_boolean(value); break;
  case PROP_ADD_BORDERS: settings->adds_borders = g_value_get_boolean(value); break;
  case PROP_BATCH_SIZE: settings->batch_size = g_value_get_uint(value); break;
  case PROP_QOS: g_atomic_int_set(&settings->drops_late_frames, g_value_get_boolean(value)); break;
  default: g_warn_if_reached();
  }
}

static void set_property(GObject *element, guint id, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED) {
  Engine *engine = engine_of(element);
  if (id == PROP_GRAPH) {
    graph_set(engine->graph, g_value_get_string(value), NULL);
  } else if (id == PROP_GRAPH_FILE) {
    graph_set(engine->graph, NULL, g_value_get_string(value));
  } else {
    GST_OBJECT_LOCK(element);
    set_setting(&engine->settings, id, value);
    GST_OBJECT_UNLOCK(element);
  }
}

static void get_property(GObject *element, guint id, GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED) {
  const Engine *engine = engine_of(element);
  g_auto(Settings) now = engine_copy_settings(engine);
  switch (id) {
  case PROP_GRAPH: g_value_take_string(value, graph_dup_text(engine->graph)); break;
  case PROP_GRAPH_FILE: g_value_take_string(value, graph_dup_path(engine->graph)); break;
  case PROP_BACKEND: g_value_set_enum(value, (int)now.backend); break;
  case PROP_DEVICE_ID: g_value_set_int(value, now.device_id); break;
  case PROP_FRAMES_IN_FLIGHT: g_value_set_uint(value, now.config.frames_in_flight); break;
  case PROP_OPTIMIZER: g_value_set_enum(value, (int)now.config.optimizer); break;
  case PROP_NUM_STREAMS: g_value_set_uint(value, now.config.streams); break;
  case PROP_FUSE: g_value_set_boolean(value, !now.config.unfused); break;
  case PROP_OUTPUT_CAPS: gst_value_set_caps(value, now.output_caps); break;
  case PROP_POST_MESSAGES: g_value_set_boolean(value, now.posts_messages); break;
  case PROP_STATS: g_value_take_boxed(value, setups_stats(engine->setups)); break;
  case PROP_REGISTER_MEMORY: g_value_set_boolean(value, now.registers_memory); break;
  case PROP_ADD_BORDERS: g_value_set_boolean(value, now.adds_borders); break;
  case PROP_BATCH_SIZE: g_value_set_uint(value, now.batch_size); break;
  case PROP_QOS: g_value_set_boolean(value, now.drops_late_frames); break;
  default: g_warn_if_reached();
  }
}

/* The type is registered by the first element class that asks. */
static GType enum_type(const char *name, const GEnumValue *values) {
  const GType known = g_type_from_name(name);
  return known ? known : g_enum_register_static(name, values);
}

void properties_install(GObjectClass *klass) {
  const GParamFlags ready = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  const GParamFlags playing =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;
  GParamSpec *specs[PROP_COUNT] = {NULL};
  specs[PROP_GRAPH] = g_param_spec_string("graph", "Graph",
                                          "The graph text, such as \"blur(2) | scale(640, 360)\". "
                                          "Without one, the element converts and "
                                          "scales to what the caps ask for",
                                          NULL, playing);
  specs[PROP_GRAPH_FILE] = g_param_spec_string(
      "graph-file", "Graph file",
      "A file that holds the graph text. It replaces graph, and graph replaces it", NULL, playing);
  specs[PROP_BACKEND] =
      g_param_spec_enum("backend", "Backend", "Where the kernels run",
                        enum_type("GstTfcapBackend", backends), TFCAP_BACKEND_AUTO, ready);
  specs[PROP_DEVICE_ID] = g_param_spec_int("cuda-device-id", "CUDA device ID",
                                           "The GPU to use (-1 = a neighbour's, or else the first)",
                                           -1, G_MAXINT, -1, ready);
  specs[PROP_FRAMES_IN_FLIGHT] = g_param_spec_uint(
      "frames-in-flight", "Frames in flight",
      "How many frames may be on the device at once (0 = auto). With 1 the element has no thread, "
      "and otherwise it is a queue. The output never depends on it",
      0, TFCAP_MAX_FRAMES_IN_FLIGHT, 0, ready);
  specs[PROP_OPTIMIZER] = g_param_spec_enum(
      "optimizer", "Optimizer", "How a frame's kernels are laid out in its CUDA graph",
      enum_type("GstTfcapOptimizer", optimizers), TFCAP_OPTIMIZER_AUTO, ready);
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
  specs[PROP_REGISTER_MEMORY] = g_param_spec_boolean(
      "register-memory", "Register memory",
      "Pins other elements' memory that keeps coming back, which saves a CPU copy of each frame. "
      "Turn it off if the application gives that memory to CUDA itself",
      TRUE, ready);
  specs[PROP_ADD_BORDERS] = g_param_spec_boolean(
      "add-borders", "Add borders",
      "Without a graph, keeps the picture's shape with black bars where the caps fix another. If "
      "false, it is stretched",
      TRUE, ready);
  klass->set_property = set_property;
  klass->get_property = get_property;
  g_object_class_install_properties(klass, PROP_COUNT, specs);
}

void properties_install_for_mixing(GObjectClass *klass) {
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  g_object_class_install_property(
      klass, PROP_BATCH_SIZE,
      g_param_spec_uint(
          "batch-size", "Batch size",
          "How many items `in` has (0 = as many as the sink pads of the first frame need)", 0,
          TFCAP_MAX_INPUTS, 0, flags | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property(
      klass, PROP_QOS,
      g_param_spec_boolean("qos", "QoS",
                           "Skips frames that downstream has said would come too late", TRUE,
                           flags | GST_PARAM_MUTABLE_PLAYING));
}

static Children *children_of(GstChildProxy *element) {
  return graph_children(engine_of(element)->graph);
}

static GObject *get_child_by_index(GstChildProxy *proxy, guint index) {
  return children_ref_by_index(children_of(proxy), index);
}

static GObject *get_child_by_name(GstChildProxy *proxy, const char *label) {
  return children_ref_by_label(children_of(proxy), label);
}

static guint get_children_count(GstChildProxy *proxy) { return children_count(children_of(proxy)); }

void properties_init_child_proxy(void *interface, void *unused G_GNUC_UNUSED) {
  GstChildProxyInterface *proxy = interface;
  proxy->get_child_by_index = get_child_by_index;
  proxy->get_child_by_name = get_child_by_name;
  proxy->get_children_count = get_children_count;
}
