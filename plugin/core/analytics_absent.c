/* Stands in for analytics.c in a build without GStreamer's analytics library. */
#include "analytics.h"

Analytics *analytics_attach(GstBuffer *buffer G_GNUC_UNUSED, const Frame *frame G_GNUC_UNUSED,
                            const tfcap_results *results G_GNUC_UNUSED,
                            const GArray *views G_GNUC_UNUSED,
                            const SetupInput *carried G_GNUC_UNUSED) {
  return NULL;
}

void analytics_free(Analytics *self G_GNUC_UNUSED) {}

int analytics_find_id(const Analytics *self G_GNUC_UNUSED,
                      const tfcap_results *crop G_GNUC_UNUSED) {
  return -1;
}

bool analytics_check_program(const tfcap_program *program, Error *error) {
  const char *label = program_find_port(program, TFCAP_PORT_ATTACHED_BOXES);
  return !label || FAIL(error, CORE, DISABLED,
                        "%s: attaching boxes needs gstreamer-analytics of GStreamer 1.24 or later, "
                        "and tfcap was built without it; `report` gives them as numbers",
                        label);
}
