/* Errors in GStreamer's terms, with the place in the code that found them. */
#pragma once

#include <gst/gst.h>
#include <tfcap/filter.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_program, tfcap_program_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_device, tfcap_device_unref)

/* Holds a GMutex until the end of the block. */
#define LOCKED(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(mutex)

/* An Error starts as zeros. A function that takes one also accepts NULL. */
typedef struct {
  GError *cause;
  tfcap_location found;
} Error;

void error_clear(Error *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Error, error_clear)

void error_set(Error *self, tfcap_location found, GQuark domain, int code, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

/* Sets the error and evaluates to false, as in `return FAIL(error, CORE, NEGOTIATION, format,
 * ...)`. */
#define FAIL(error, domain, code, ...)                                                    \
  (error_set(error, (tfcap_location){__FILE__, __func__, __LINE__}, GST_##domain##_ERROR, \
             GST_##domain##_ERROR_##code, __VA_ARGS__),                                   \
   false)

/* Whether a call of the library has succeeded. If not, the library's error is copied to `error`. */
bool succeeded(tfcap_status status, Error *error);

/* Posts the error on the bus as an error or a warning message, with `prefix` before its text. */
void error_post(const Error *self, GstElement *element, GstMessageType type, const char *prefix);
