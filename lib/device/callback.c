/* Calls a user's stream callback, and keeps the message that it leaves. */
#include "device/device.h"

static GPrivate callback_message = G_PRIVATE_INIT(g_free);

int tfcap_callback_error(const char *message) {
  g_private_replace(&callback_message, g_strdup(message));
  return -1;
}

tfcap_status call_stream_fn(tfcap_stream_fn fn, tfcap_stream stream, void *data) {
  g_private_replace(&callback_message, NULL);
  const int code = fn(stream, data);
  const char *message = g_private_get(&callback_message);
  if (code == 0) return TFCAP_OK;
  return message ? FAIL(TFCAP_ERROR_CALLBACK, "its callback failed: %s", message)
                 : FAIL(TFCAP_ERROR_CALLBACK, "its callback returned %d", code);
}
