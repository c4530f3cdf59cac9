#include "foreign/macros.h"

typedef struct {
  GPtrArray *words;
  unsigned says;
} macro;

static void macro_free(void *self) {
  g_ptr_array_unref(((macro *)self)->words);
  g_free(self);
}

const GPtrArray *macro_words(GHashTable *macros, const char *word) {
  const macro *found = g_hash_table_lookup(macros, word);
  return found ? found->words : NULL;
}

unsigned word_says(GHashTable *macros, const char *word) {
  if (is_one_of(word, "__device__ __constant__ __shared__ __managed__ constexpr"))
    return SAYS_DEVICE;
  if (is_one_of(word, "__global__")) return SAYS_KERNEL;
  if (is_one_of(word, "const")) return SAYS_CONST;
  if (is_one_of(word, "typedef using struct union enum")) return SAYS_TYPE;
  if (is_one_of(word, "; { }")) return SAYS_END;
  const macro *found = g_hash_table_lookup(macros, word);
  return found ? found->says : 0;
}

static void add_definition(GHashTable *macros, const directive *define) {
  const char *name = directive_word(define, 1);
  macro *self = g_hash_table_lookup(macros, name);
  if (!self) {
    self = g_memdup2(&(macro){g_ptr_array_new()}, sizeof *self);
    g_hash_table_insert(macros, (void *)name, self);
  }
  int braces = 0;
  for (guint i = 2; i < define->words->len; i++) {
    char *word = define->words->pdata[i];
    braces += (*word == '{') - (*word == '}');
    g_ptr_array_add(self->words, word);
  }
  if (braces) self->says |= SAYS_SCOPE;
}

/* Gives each macro the flags of the words in its definition. Returns whether any flag was new. */
static bool spread(GHashTable *macros, const GPtrArray *names) {
  bool changed = false;
  for (guint i = 0; i < names->len; i++) {
    macro *each = g_hash_table_lookup(macros, names->pdata[i]);
    unsigned before = each->says;
    for (guint w = 0; w < each->words->len; w++)
      each->says |= word_says(macros, each->words->pdata[w]);
    changed |= each->says != before;
  }
  return changed;
}

GHashTable *macros_collect(const tokens *file) {
  GHashTable *macros = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, macro_free);
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < file->directives->len; i++) {
    const directive *each = &g_array_index(file->directives, directive, i);
    const char *name = directive_word(each, 1);
    if (!directive_is(each, "define") || !is_identifier(name)) continue;
    if (!g_hash_table_contains(macros, name)) g_ptr_array_add(names, (void *)name);
    add_definition(macros, each);
  }
  while (spread(macros, names)) continue;
  return macros;
}
