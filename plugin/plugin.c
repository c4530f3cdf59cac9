#include "core/log.h"
#include "core/results.h"
#include "tfcap.h"
#include "tfcapmix.h"

static gboolean plugin_init(GstPlugin *plugin) {
  log_init();
  results_register_meta();
  return gst_element_register(plugin, "tfcap", GST_RANK_NONE, gst_tfcap_get_type()) &&
         gst_element_register(plugin, "tfcapmix", GST_RANK_NONE, gst_tfcap_mix_get_type());
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, tfcap,
                  "CUDA kernels as relaunched CUDA graphs", plugin_init, TFCAP_VERSION, "MIT/X11",
                  PACKAGE, "Unknown package origin")
