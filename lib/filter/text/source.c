#include "filter/text/source.h"

#include <glib/gstdio.h>
#include <string.h>

enum { LONGEST_COMPARED = 64 };

tfcap_status blame(position at, tfcap_status status) {
  if (status != TFCAP_OK)
    error_prefix("%s, line %d, column %d", at.origin ? at.origin : "graph", at.line, at.column);
  return status;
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

tfcap_status read_text(const char *path, size_t max_mebibytes, char **out) {
  g_autoptr(GBytes) content = NULL;
  gsize bytes = 0;
  TRY(read_file(path, max_mebibytes, &content));
  const char *raw = g_bytes_get_size(content) ? g_bytes_get_data(content, &bytes) : "";
  if (memchr(raw, 0, bytes)) return FAIL(TFCAP_ERROR_INVALID, "'%s' is not UTF-8 text", path);
  *out = clean_text(raw, (gssize)bytes);
  return TFCAP_OK;
}

char *path_from(position at, const char *name) {
  if (!at.origin || g_path_is_absolute(name)) return g_strdup(name);
  g_autofree char *folder = g_path_get_dirname(at.origin);
  return g_build_filename(folder, name, NULL);
}

/* Insertions, deletions, changes and swaps of neighbours, whatever the case. */
static size_t edit_distance(const char *a, const char *b) {
  size_t a_length = MIN(strlen(a), LONGEST_COMPARED), b_length = MIN(strlen(b), LONGEST_COMPARED);
  size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
  for (size_t i = 0; i <= a_length; i++) {
    for (size_t j = 0; j <= b_length; j++) {
      size_t best = i + j;
      if (i > 0 && j > 0) {
        best = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
        best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = MIN(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = best;
    }
  }
  return cost[a_length][b_length];
}

tfcap_status fail_unknown(position at, const char *what, const char *name, const GPtrArray *known) {
  const char *nearest = NULL;
  size_t least = G_MAXSIZE;
  for (guint i = 0; i < known->len; i++) {
    size_t distance = edit_distance(name, known->pdata[i]);
    if (distance < least) least = distance, nearest = known->pdata[i];
  }
  if (!nearest) return FAIL_AT(at, "unknown %s '%.64s'", what, name);
  return FAIL_AT(at, "unknown %s '%.64s'; the nearest is '%s'", what, name, nearest);
}
