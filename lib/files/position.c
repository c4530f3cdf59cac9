#include "files/position.h"

#include <string.h>

enum { LONGEST_COMPARED = 64 };

tfcap_status blame(position at, tfcap_status status) {
  if (status != TFCAP_OK)
    error_prefix("%s, line %d, column %d", at.origin ? at.origin : "graph", at.line, at.column);
  return status;
}

char *path_from(position at, const char *name) {
  if (!at.origin || g_path_is_absolute(name)) return g_strdup(name);
  g_autofree char *folder = g_path_get_dirname(at.origin);
  return g_build_filename(folder, name, NULL);
}

/* Counts the insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. A
 * change of case is free. */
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
