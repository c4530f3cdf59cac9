/* Stands in for tensor_meta.c in a build whose GStreamer has no GstTensorMeta. */
#include "tensor_meta.h"

bool tensor_meta_attach(GstBuffer *buffer G_GNUC_UNUSED, const Setup *setup G_GNUC_UNUSED,
                        const SetupOutput *output G_GNUC_UNUSED,
                        const tfcap_attachment *attachment G_GNUC_UNUSED,
                        const GArray *views G_GNUC_UNUSED) {
  return false;
}

bool tensor_meta_check_program(const tfcap_program *program, Error *error) {
  const char *label = program_find_port(program, TFCAP_PORT_ATTACHED_ARRAY);
  return !label || FAIL(error, CORE, DISABLED,
                        "%s: attaching an array needs gstreamer-analytics of GStreamer 1.26 or "
                        "later, and tfcap was built without it; make the array an `output` instead",
                        label);
}
