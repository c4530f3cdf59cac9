/* The element's type, its life from start to stop, and the plugin. */
#include "element.h"

GST_DEBUG_CATEGORY(gst_tfcap_debug);
GstBaseTransformClass *gst_tfcap_base_class;

G_DEFINE_TYPE_WITH_CODE(GstTfcap, gst_tfcap, GST_TYPE_BASE_TRANSFORM,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, init_child_proxy))

static gboolean start(GstBaseTransform *transform) {
  GstTfcap *self = GST_TFCAP(transform);
  GST_OBJECT_LOCK(self);
  g_autoptr(GError) error = self->graph_error ? g_error_copy(self->graph_error) : NULL;
  self->stats = (tfcap_filter_stats){0};
  self->rebuilds = 0;
  GST_OBJECT_UNLOCK(self);
  if (error || !gst_tfcap_open_device(self, &error)) {
    flight_fail(&self->flight, error);
    return FALSE;
  }
  gst_tfcap_warn_of_labels(self);
  self->frame_number = 0;
  self->dropped = self->flow_passed = self->lost_regions = false;
  return TRUE;
}

static gboolean stop(GstBaseTransform *transform) {
  GstTfcap *self = GST_TFCAP(transform);
  flight_discard(&self->flight);
  gst_tfcap_replace_device(self, NULL);
  gst_tfcap_adopt_program(self);
  return TRUE;
}

static void finalize(GObject *object) {
  GstTfcap *self = GST_TFCAP(object);
  g_free(self->graph);
  g_free(self->graph_file);
  gst_clear_caps(&self->output_caps);
  gst_clear_object(&self->context);
  g_clear_error(&self->graph_error);
  tfcap_program_unref(self->program);
  tfcap_program_unref(self->running);
  tfcap_filter_free(self->trial);
  for (guint i = 0; i < self->stages->len; i++) gst_object_unparent(self->stages->pdata[i]);
  g_ptr_array_unref(self->stages);
  g_hash_table_unref(self->missed_labels);
  g_rec_mutex_clear(&self->changing);
  flight_clear(&self->flight);
  G_OBJECT_CLASS(gst_tfcap_parent_class)->finalize(object);
}

static void gst_tfcap_init(GstTfcap *self) {
  GstBaseTransform *transform = GST_BASE_TRANSFORM(self);
  self->settings = (Settings){.device_id = -1, .config = {sizeof self->settings.config}};
  self->stages = g_ptr_array_new();
  self->missed_labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_rec_mutex_init(&self->changing);
  flight_init(&self->flight, transform->srcpad, gst_tfcap_finish_frame);
  gst_pad_set_activatemode_function(transform->srcpad, activate_source);
  gst_base_transform_set_qos_enabled(transform, TRUE);
  gst_tfcap_set_graph(self, NULL, NULL);
}

static void gst_tfcap_class_init(GstTfcapClass *klass) {
  GstElementClass *element = GST_ELEMENT_CLASS(klass);
  GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS(klass);
  gst_tfcap_base_class = gst_tfcap_parent_class;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  transform->start = start;
  transform->stop = stop;
  install_properties(G_OBJECT_CLASS(klass));
  install_device(element);
  install_allocation(transform);
  install_metas(transform);
  install_negotiation(transform);
  install_streaming(transform);
  gst_element_class_set_static_metadata(
      element, "CUDA graph filter", "Filter/Effect/Converter/Video/Scaler/Hardware",
      "Runs a graph of stages on each frame, as one launch of a CUDA graph", "The tfcap authors");
}

static gboolean plugin_init(GstPlugin *plugin) {
  GST_DEBUG_CATEGORY_INIT(gst_tfcap_debug, "tfcap", 0, "CUDA graph filter");
  return gst_element_register(plugin, "tfcap", GST_RANK_NONE, gst_tfcap_get_type());
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, tfcap,
                  "CUDA kernels as relaunched CUDA graphs", plugin_init, TFCAP_VERSION, "MIT/X11",
                  PACKAGE, "Unknown package origin")
