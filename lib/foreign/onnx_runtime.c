#include "foreign/onnx_runtime.h"

#include "log.h"

#include <gmodule.h>

/* The API of ONNX Runtime 1.17, the oldest with every call that we use. Later releases still offer
 * it. */
enum { API_VERSION = 17 };

const OrtApi *ort;
OrtEnv *ort_env;

tfcap_status ort_status_at(tfcap_location found, OrtStatus *returned) {
  if (!returned) return TFCAP_OK;
  g_autofree char *message = g_utf8_make_valid(ort->GetErrorMessage(returned), -1);
  ort->ReleaseStatus(returned);
  error_set_at(found, "%s", g_strstrip(message));
  return TFCAP_ERROR_INVALID;
}

/* Everything is logged as INFO, because the runtime's errors also come back as statuses, and its
 * warnings are mostly about how a model was exported. */
static void forward_log(void *data G_GNUC_UNUSED, OrtLoggingLevel level G_GNUC_UNUSED,
                        const char *category G_GNUC_UNUSED, const char *id G_GNUC_UNUSED,
                        const char *place G_GNUC_UNUSED, const char *message) {
  LOG(INFO, "model", "ONNX Runtime: %s", message);
}

static tfcap_status find_api(const char *path, const OrtApi **out) {
  g_autoptr(GError) error = NULL;
  const OrtApiBase *(*get_base)(void) = NULL;
  GModule *library = g_module_open_full(path, G_MODULE_BIND_LOCAL, &error);
  if (!library)
    return FAIL(TFCAP_ERROR_UNSUPPORTED,
                "ONNX Runtime cannot be loaded; set TFCAP_ONNXRUNTIME to its library (%s)",
                error->message);
  g_module_make_resident(library);
  if (!g_module_symbol(library, "OrtGetApiBase", (void **)&get_base))
    return FAIL(TFCAP_ERROR_UNSUPPORTED, "'%s' is not ONNX Runtime's library", path);
  *out = get_base()->GetApi(API_VERSION);
  const char *version = get_base()->GetVersionString();
  if (!*out)
    return FAIL(TFCAP_ERROR_UNSUPPORTED, "'%s' is ONNX Runtime %s, and models need 1.%d or newer",
                path, version, API_VERSION);
  LOG(INFO, "model", "ONNX Runtime %s from %s", version, path);
  return TFCAP_OK;
}

tfcap_status onnx_runtime_open(void) {
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  const char *named = g_getenv("TFCAP_ONNXRUNTIME");
  if (ort_env) return TFCAP_OK;
  TRY(find_api(named && *named ? named : "libonnxruntime.so.1", &ort));
  TRY(ORT(
      CreateEnvWithCustomLogger(forward_log, NULL, ORT_LOGGING_LEVEL_WARNING, "tfcap", &ort_env)));
  return ORT(DisableTelemetryEvents(ort_env));
}
