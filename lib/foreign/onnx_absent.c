/* Stands in for onnx_model.c in a build without ONNX Runtime's header. */
#include "foreign/onnx_model.h"

tfcap_status onnx_model_load(const char *path, model **out G_GNUC_UNUSED) {
  return FAIL(TFCAP_ERROR_UNSUPPORTED,
              "'%s' needs ONNX Runtime, and this tfcap was built without its header", path);
}
