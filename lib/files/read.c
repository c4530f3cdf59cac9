#include "files/read.h"

#include <glib/gstdio.h>
#include <string.h>

bool begins_with(GBytes *content, const char *signature) {
  const void *start = g_bytes_get_region(content, 1, 0, strlen(signature));
  return start && memcmp(start, signature, strlen(signature)) == 0;
}

char *clean_text(const char *raw, gssize bytes) {
  char *text = g_utf8_make_valid(raw, bytes);
  if (g_str_has_prefix(text, "\xef\xbb\xbf")) memmove(text, text + 3, strlen(text) - 2);
  for (char *c = text; (c = strchr(c, '\r')); c++)
    if (c[1] != '\n') *c = '\n';
  return text;
}

tfcap_status read_file(const char *path, size_t max_mebibytes, GBytes **out) {
  g_autoptr(GError) error = NULL;
  char *raw = NULL;
  gsize bytes = 0;
  GStatBuf info;
  if (g_stat(path, &info) == 0) {
    if (!S_ISREG(info.st_mode)) return FAIL(TFCAP_ERROR_FILE, "'%s' is not a regular file", path);
    if ((size_t)info.st_size > max_mebibytes << 20)
      return FAIL(TFCAP_ERROR_LIMIT, "'%s' is past the limit of %zu MiB", path, max_mebibytes);
  }
  if (!g_file_get_contents(path, &raw, &bytes, &error))
    return FAIL(TFCAP_ERROR_FILE, "%s", error->message);
  *out = g_bytes_new_take(raw, bytes);
  return TFCAP_OK;
}

tfcap_status text_from_content(GBytes *content, const char *path, char **out) {
  gsize bytes = 0;
  const char *raw = g_bytes_get_size(content) ? g_bytes_get_data(content, &bytes) : "";
  if (memchr(raw, 0, bytes)) return FAIL(TFCAP_ERROR_INVALID, "'%s' is not UTF-8 text", path);
  *out = clean_text(raw, (gssize)bytes);
  return TFCAP_OK;
}

tfcap_status read_text(const char *path, size_t max_mebibytes, char **out) {
  g_autoptr(GBytes) content = NULL;
  TRY(read_file(path, max_mebibytes, &content));
  return text_from_content(content, path, out);
}
