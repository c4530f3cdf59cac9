#include "lang/code_words.h"

#include "files/read.h"
#include "foreign/tokens.h"

enum { MAX_HEADER_MEBIBYTES = 64, MAX_HEADERS = 1024 };

typedef struct {
  const char *const *words;
  word_uses *included;
  GHashTable *seen; /* The paths of headers. */
} search;

/* `around` is the token before the word, the word, and the token after it. */
static void note(const search *self, const char *const around[3], word_uses *uses) {
  if (!is_identifier(around[1]) || is_one_of(around[0], ". ->")) return;
  const bool follows_type = is_identifier(around[0]) && !is_one_of(around[0], "return else do");
  guint64 *bits = *around[2] == '(' && !follows_type ? &uses->called : &uses->named;
  for (int i = 0; self->words[i]; i++)
    if (g_str_equal(around[1], self->words[i])) *bits |= G_GUINT64_CONSTANT(1) << i;
}

static void search_text(search *self, const char *text, const char *folder, word_uses *uses);

static void search_header(search *self, const directive *include, const char *folder) {
  g_autofree char *name = directive_header(include), *text = NULL;
  if (!name || g_hash_table_size(self->seen) == MAX_HEADERS) {
    self->included->named = G_MAXUINT64;
    return;
  }
  if (!folder && !g_path_is_absolute(name)) return;
  char *path = g_canonicalize_filename(name, folder);
  g_autofree char *beside = g_path_get_dirname(path);
  if (g_hash_table_add(self->seen, path) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
      read_text(path, MAX_HEADER_MEBIBYTES, &text) == TFCAP_OK)
    search_text(self, text, beside, self->included);
}

static void search_text(search *self, const char *text, const char *folder, word_uses *uses) {
  g_auto(tokens) file = tokens_scan(text);
  const char *around[3];
  for (guint i = 0; i < file.code->len; i++) {
    for (guint k = 0; k < 3; k++) around[k] = token_at(&file, i + k - 1)->text;
    note(self, around, uses);
  }
  for (guint d = 0; d < file.directives->len; d++) {
    const directive *each = &g_array_index(file.directives, directive, d);
    if (directive_is(each, "include")) search_header(self, each, folder);
    for (guint i = 2; directive_is(each, "define") && i < each->words->len; i++) {
      for (guint k = 0; k < 3; k++) around[k] = directive_word(each, i + k - 1);
      if (i == 2) around[0] = ""; /* The macro's name is no type. */
      note(self, around, uses);
    }
  }
}

void code_find_words(const char *text, const char *const *words, word_uses *own,
                     word_uses *included) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  search_text(&(search){words, included, seen}, text, NULL, own);
}
