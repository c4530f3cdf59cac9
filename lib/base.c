#include "base.h"

#include "config.h"
#include "embedded.h"

#include <string.h>

static GPrivate last_error = G_PRIVATE_INIT(g_free);
static _Thread_local tfcap_location last_location = {"", ""};

const char *tfcap_last_error(void) {
  const char *message = g_private_get(&last_error);
  return message ? message : "";
}

tfcap_location tfcap_last_error_location(void) { return last_location; }

void error_set_at(tfcap_location found, const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *message = g_strdup_vprintf(format, args);
  va_end(args);
  g_private_replace(&last_error, g_utf8_make_valid(message, -1));
  last_location = found;
}

void error_prefix(const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *place = g_strdup_vprintf(format, args);
  va_end(args);
  error_reword("%s: %s", place, tfcap_last_error());
}

const char *tfcap_version(void) { return TFCAP_VERSION; }

void tfcap_text_free(char *text) { g_free(text); }

static tfcap_status check_size(const void *theirs, const char *type, size_t *size) {
  enum { MOST_BYTES = 4096 };
  if (!theirs) return FAIL(TFCAP_ERROR_INVALID, "the %s is NULL", type);
  *size = *(const size_t *)theirs;
  if (*size <= sizeof(size_t) || *size > MOST_BYTES)
    return FAIL(TFCAP_ERROR_INVALID, "set the size field of a %s to sizeof(%s)", type, type);
  return TFCAP_OK;
}

tfcap_status sized_read(void *ours, size_t our_size, const void *theirs, const char *type) {
  size_t size = 0;
  memset(ours, 0, our_size);
  TRY(check_size(theirs, type, &size));
  memcpy(ours, theirs, MIN(size, our_size));
  *(size_t *)ours = our_size;
  return TFCAP_OK;
}

tfcap_status sized_read_at(void *ours, size_t our_size, const void *array, size_t index,
                           const char *type) {
  return sized_read(ours, our_size, (const char *)array + index * *(const size_t *)array, type);
}

tfcap_status sized_write(void *theirs, const void *ours, size_t our_size, const char *type) {
  size_t size = 0;
  TRY(check_size(theirs, type, &size));
  memset(theirs, 0, size);
  memcpy(theirs, ours, MIN(size, our_size));
  *(size_t *)theirs = size;
  return TFCAP_OK;
}

/* GLib creates the resource on first use, and meanwhile gives other threads NULL. */
static GResource *embedded(void) {
  while (!embedded_get_resource()) g_thread_yield();
  return embedded_get_resource();
}

const char *embedded_text(const char *path) {
  g_autofree char *name = g_strconcat("/tfcap/", path, NULL);
  /* Uncompressed resources point into the library's own image, and end in a zero byte. */
  g_autoptr(GBytes) bytes = g_resource_lookup_data(embedded(), name, 0, NULL);
  return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}

GStrv embedded_list(const char *folder) {
  g_autofree char *name = g_strconcat("/tfcap/", folder, NULL);
  return g_resource_enumerate_children(embedded(), name, 0, NULL);
}

void append_c_string(GString *out, const char *text) {
  g_string_append_c(out, '"');
  for (const char *c = text; *c; c++) {
    if (*c == '"' || *c == '\\') g_string_append_c(out, '\\');
    g_string_append_c(out, g_ascii_iscntrl(*c) ? ' ' : *c);
  }
  g_string_append_c(out, '"');
}

void append_dot_string(GString *out, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GString) escaped = g_string_new(valid);
  g_string_replace(escaped, "\\", "\\\\", 0);
  g_string_replace(escaped, "\"", "\\\"", 0);
  g_string_replace(escaped, "&", "&amp;", 0);
  g_string_replace(escaped, "\n", "\\n", 0);
  g_string_append_printf(out, "\"%s\"", escaped->str);
}

void append_microseconds(GString *text, uint64_t ns) {
  g_string_append_printf(text, "%" G_GUINT64_FORMAT ".%03u", ns / 1000, (unsigned)(ns % 1000));
}
