#include "error.h"

void error_clear(Error *self) { g_clear_error(&self->cause); }

void error_set(Error *self, tfcap_location found, GQuark domain, int code, const char *format,
               ...) {
  if (!self) return;
  va_list args;
  va_start(args, format);
  GError *cause = g_error_new_valist(domain, code, format, args);
  va_end(args);
  error_clear(self);
  *self = (Error){cause, found};
}

bool succeeded(tfcap_status status, Error *error) {
  if (status == TFCAP_OK) return true;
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
  error_set(error, tfcap_last_error_location(), domain, code, "%s", tfcap_last_error());
  return false;
}

void error_post(const Error *self, GstElement *element, GstMessageType type, const char *prefix) {
  /* Caps and file names can hold any bytes. */
  g_autofree char *text = g_strconcat(prefix, self->cause->message, NULL);
  gst_element_message_full(element, type, self->cause->domain, self->cause->code,
                           g_utf8_make_valid(text, -1), NULL, self->found.file,
                           self->found.function, self->found.line);
}
