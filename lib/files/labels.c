#include "files/labels.h"

#include "files/read.h"

enum { MAX_LABELS_MEBIBYTES = 16 };

tfcap_status labels_load(const char *path, GStrv *out) {
  g_autofree char *text = NULL;
  TRY(read_text(path, MAX_LABELS_MEBIBYTES, &text));
  if (!*g_strchomp(text)) return FAIL(TFCAP_ERROR_INVALID, "'%s' holds no labels", path);
  *out = g_strsplit(text, "\n", -1);
  for (GStrv line = *out; *line; line++) g_strstrip(*line);
  return TFCAP_OK;
}
