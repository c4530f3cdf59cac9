/* Prints what users name at run time, a line for each thing: the elements' pads, properties, stats and
 * results, the pixel formats, and the stages with their parameters. */
#include "element/support.h"

#include <gst/base/base.h>

static char *default_of(GParamSpec *spec) {
  const GValue *value = g_param_spec_get_default_value(spec);
  return G_VALUE_HOLDS_BOXED(value)  ? g_strdup("NULL")
         : G_VALUE_HOLDS_ENUM(value) ? g_strdup_printf("%d", g_value_get_enum(value))
                                     : g_strdup_value_contents(value);
}

static void print_property(GParamSpec *spec) {
  g_autofree char *initial = default_of(spec);
  g_print("property %s: %s = %s%s%s\n", spec->name, g_type_name(spec->value_type), initial,
          spec->flags & G_PARAM_WRITABLE ? ", writable" : "",
          spec->flags & GST_PARAM_MUTABLE_PLAYING ? " while playing" : "");
  if (G_IS_PARAM_SPEC_INT(spec))
    g_print("property %s in [%d, %d]\n", spec->name, G_PARAM_SPEC_INT(spec)->minimum,
            G_PARAM_SPEC_INT(spec)->maximum);
  if (G_IS_PARAM_SPEC_UINT(spec))
    g_print("property %s in [%u, %u]\n", spec->name, G_PARAM_SPEC_UINT(spec)->minimum,
            G_PARAM_SPEC_UINT(spec)->maximum);
  for (guint i = 0; G_IS_PARAM_SPEC_ENUM(spec) && i < G_PARAM_SPEC_ENUM(spec)->enum_class->n_values;
       i++) {
    const GEnumValue *choice = &G_PARAM_SPEC_ENUM(spec)->enum_class->values[i];
    g_print("property %s choice %d: %s\n", spec->name, choice->value, choice->value_nick);
  }
  /* gst-inspect shows it. */
  g_assert_cmpuint(strlen(g_param_spec_get_blurb(spec)), >, 10);
}

static void print_fields(const char *what, const GstStructure *fields) {
  for (int i = 0; i < gst_structure_n_fields(fields); i++) {
    const char *name = gst_structure_nth_field_name(fields, (guint)i);
    g_print("%s %s: %s\n", what, name, g_type_name(gst_structure_get_field_type(fields, name)));
  }
}

static void print_children(GstChildProxy *tfcap) {
  for (guint i = 0; i < gst_child_proxy_get_children_count(tfcap); i++) {
    g_autoptr(GObject) stage = gst_child_proxy_get_child_by_index(tfcap, i);
    guint count = 0;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(stage), &count);
    for (guint k = 0; k < count; k++)
      if (specs[k]->owner_type == G_OBJECT_TYPE(stage))
        g_print("child %s::%s: %s\n", GST_OBJECT_NAME(stage), specs[k]->name,
                g_type_name(G_TYPE_FUNDAMENTAL(specs[k]->value_type)));
  }
}

static void print_element(void) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(NULL, "videotestsrc num-buffers=1 ! tfcap backend=cpu post-messages=true "
                         "graph=\"mean | report; gamma | gamma | scale(8, 8) | normalize | "
                         "tensor\" ! appsink name=out");
  GstElement *tfcap = tfcap_in(pipeline);
  g_autoptr(GstStructure) stats = NULL;
  guint count = 0;
  g_autofree GParamSpec **specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(tfcap), &count);
  for (guint i = 0; i < count; i++)
    if (specs[i]->owner_type == G_OBJECT_TYPE(tfcap)) print_property(specs[i]);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstSample) sample = gst_app_sink_pull_sample(GST_APP_SINK(child(pipeline, "out")));
  g_autoptr(GstMessage) message =
      gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ELEMENT);
  g_object_get(tfcap, "stats", &stats, NULL);
  print_fields(gst_structure_get_name(stats), stats);
  print_children(GST_CHILD_PROXY(tfcap));
  g_print("qos = %d\n", gst_base_transform_is_qos_enabled(GST_BASE_TRANSFORM(tfcap)));
  print_fields("other/tensors", gst_caps_get_structure(gst_sample_get_caps(sample), 0));
  print_fields("TfcapMeta", meta_of(gst_sample_get_buffer(sample)));
  print_fields(gst_structure_get_name(gst_message_get_structure(message)),
               gst_message_get_structure(message));
}

static void print_pads(const char *element) {
  g_autoptr(GstElementFactory) factory = gst_element_factory_find(element);
  for (const GList *each = gst_element_factory_get_static_pad_templates(factory); each;
       each = each->next)
    g_print("%s pad %s\n", element, ((const GstStaticPadTemplate *)each->data)->name_template);
}

static void print_first_entry(const GstStructure *meta, const char *list) {
  const GValue *first = gst_value_array_get_value(gst_structure_get_value(meta, list), 0);
  g_autofree char *what = g_strconcat("TfcapMeta ", list, NULL);
  print_fields(what, gst_value_get_structure(first));
}

/* What it has beyond `tfcap`. */
static void print_mixer(void) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      NULL, "tfcapmix name=m backend=cpu graph=\"input bg; mix(in, bg) | scale(8, 8) | tensor\" "
            "! appsink name=out videotestsrc num-buffers=1 ! m.sink_0 "
            "videotestsrc num-buffers=1 ! m.input_bg");
  GObjectClass *mixer = G_OBJECT_GET_CLASS(child(pipeline, "m"));
  print_property(g_object_class_find_property(mixer, "batch-size"));
  print_property(g_object_class_find_property(mixer, "qos"));
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstSample) sample = gst_app_sink_pull_sample(GST_APP_SINK(child(pipeline, "out")));
  print_first_entry(meta_of(gst_sample_get_buffer(sample)), "items");
  print_first_entry(meta_of(gst_sample_get_buffer(sample)), "inputs");
}

static void print_param(const char *stage, int index, const tfcap_param *param) {
  g_print("stage %s parameter %d: %s, type %d", stage, index, param->name, param->type);
  if (param->is_array) g_print("[%zu]", param->count);
  for (size_t i = 0; param->defaults && i < param->count; i++)
    g_print("%s%g", i ? ", " : " = ", param->defaults[i]);
  g_print("%s\n", param->defaults ? "" : ", required");
  if (param->type <= TFCAP_TYPE_INT)
    g_print("stage %s parameter %d in [%g, %g]\n", stage, index, param->min, param->max);
  if (param->live) g_print("stage %s parameter %d is live\n", stage, index);
  for (int i = 0; param->choices && param->choices[i]; i++)
    g_print("stage %s parameter %d choice %d: %s\n", stage, index, i, param->choices[i]);
}

static void print_stages(void) {
  const tfcap_stage *stage = NULL;
  for (size_t i = 0; (stage = tfcap_builtin_stage(i)); i++) {
    g_autofree char *inputs = g_strjoinv(", ", (char **)stage->inputs);
    g_print("stage %s(%s)\n", stage->name, inputs);
    for (int k = 0; stage->params[k]; k++) print_param(stage->name, k, stage->params[k]);
  }
}

int main(int argc, char **argv) {
  gst_init(&argc, &argv);
  g_autoptr(GstPlugin) plugin = gst_plugin_load_file(g_getenv("TFCAP_PLUGIN"), NULL);
  g_assert_nonnull(plugin);
  print_element();
  print_mixer();
  print_pads("tfcap");
  print_pads("tfcapmix");
  for (size_t i = 0; tfcap_format_name(i); i++) g_print("format %s\n", tfcap_format_name(i));
  print_stages();
  return 0;
}
