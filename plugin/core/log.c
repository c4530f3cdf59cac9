#include "log.h"

#include <tfcap/device.h>

GST_DEBUG_CATEGORY(log_element);
GST_DEBUG_CATEGORY(log_caps);
GST_DEBUG_CATEGORY(log_memory);
GST_DEBUG_CATEGORY_STATIC(log_library);

static void log_entry(const tfcap_log_entry *entry, void *unused G_GNUC_UNUSED) {
  static const GstDebugLevel levels[] = {[TFCAP_LOG_ERROR] = GST_LEVEL_ERROR,
                                         [TFCAP_LOG_WARNING] = GST_LEVEL_WARNING,
                                         [TFCAP_LOG_INFO] = GST_LEVEL_INFO,
                                         [TFCAP_LOG_DEBUG] = GST_LEVEL_DEBUG};
  const tfcap_location *at = &entry->location;
  if (levels[entry->level] <= gst_debug_category_get_threshold(log_library))
    gst_debug_log(log_library, levels[entry->level], at->file, at->function, at->line, NULL,
                  "%s: %s", entry->topic, entry->text);
}

void log_init(void) {
  GST_DEBUG_CATEGORY_INIT(log_element, "tfcap", 0, "tfcap's graphs, changes and rebuilds");
  GST_DEBUG_CATEGORY_INIT(log_caps, "tfcap-caps", 0, "which caps tfcap chooses, and why");
  GST_DEBUG_CATEGORY_INIT(log_memory, "tfcap-memory", 0, "tfcap's pools, contexts and copies");
  GST_DEBUG_CATEGORY_INIT(log_library, "tfcap-library", 0, "libtfcap's kernels and compiles");
  tfcap_add_logger(TFCAP_LOG_DEBUG, log_entry, NULL);
}
