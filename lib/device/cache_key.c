#include "device/cache.h"

#include "options.h"

#include <string.h>

typedef struct {
  GChecksum *sum;
  GPtrArray *folders; /* Where includes are looked for. */
  GHashTable *seen;
} digest;

static void add_text(digest *self, const char *text) {
  g_checksum_update(self->sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_list(digest *self, const char *const *list) {
  for (; *list; list++) add_text(self, *list);
  add_text(self, "");
}

static void add_source(digest *self, const char *text, const char *folder);
static void add_included(digest *self, const char *folder, const char *name);

static void add_file(digest *self, const char *folder, const char *name) {
  char *path = g_canonicalize_filename(name, folder);
  g_autofree char *text = NULL;
  if (!g_hash_table_add(self->seen, path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents(path, &text, NULL, NULL))
    return;
  g_autofree char *own_folder = g_path_get_dirname(path);
  add_text(self, path);
  add_source(self, text, own_folder);
}

/* Hashes the text and every file that an #include in it could mean, whether or not the compiler
 * would reach that file. */
static void add_source(digest *self, const char *text, const char *folder) {
  add_text(self, text);
  if (!strstr(text, "include")) return;
  /* Only the compiler knows which file a macro names, so such a source gets a key of its own. */
  if (g_regex_match_simple("^\\s*#\\s*include\\s+\\w", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0)) {
    g_autofree char *unique = g_uuid_string_random();
    add_text(self, unique);
  }
  g_autoptr(GRegex) pattern =
      g_regex_new("#\\s*include\\s*[\"<]([^\">\\n]+)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    add_included(self, folder, name);
  }
}

static void add_included(digest *self, const char *folder, const char *name) {
  add_file(self, folder, name);
  for (guint i = 0; i < self->folders->len; i++) {
    g_autofree char *searched = g_canonicalize_filename(self->folders->pdata[i], NULL);
    add_file(self, searched, name);
  }
}

char *cache_key(const char *compiler_id, const tfcap_source *source) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  g_autoptr(GPtrArray) folders = option_values(source->options, "-I", "--include-path");
  g_autoptr(GPtrArray) first = option_values(source->options, "-include", "--pre-include");
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *path = g_canonicalize_filename(source->name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  digest self = {sum, folders, seen};
  add_text(&self, compiler_id);
  add_text(&self, source->name);
  add_list(&self, source->kernels);
  add_list(&self, source->options);
  for (guint i = 0; i < first->len; i++) add_included(&self, folder, first->pdata[i]);
  add_source(&self, source->text, folder);
  return g_strdup(g_checksum_get_string(sum));
}
