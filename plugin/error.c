#include "error.h"

bool set_library_error(GError **error, tfcap_status status) {
  GQuark domain = GST_RESOURCE_ERROR;
  int code = GST_RESOURCE_ERROR_FAILED;
  switch (status) {
  case TFCAP_ERROR_NO_DEVICE: code = GST_RESOURCE_ERROR_NOT_FOUND; break;
  case TFCAP_ERROR_OUT_OF_MEMORY: code = GST_RESOURCE_ERROR_NO_SPACE_LEFT; break;
  case TFCAP_ERROR_FILE: code = GST_RESOURCE_ERROR_OPEN_READ; break;
  case TFCAP_ERROR_DEVICE:
  case TFCAP_ERROR_DEVICE_LOST: break;
  default: domain = GST_LIBRARY_ERROR, code = GST_LIBRARY_ERROR_SETTINGS;
  }
  g_set_error_literal(error, domain, code, tfcap_last_error());
  return false;
}

bool fits_buffer(size_t bytes, GError **error) {
  if (bytes <= G_MAXINT) return true;
  g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
              "an array of %zu bytes is past the limit of 2 GiB for a buffer", bytes);
  return false;
}
