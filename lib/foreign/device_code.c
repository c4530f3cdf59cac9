#include "foreign/device_code.h"

#include "foreign/macros.h"
#include "foreign/outline.h"
#include "kernel_name.h"

#include <string.h>

/* The toolkit's headers that NVRTC can read. standard.cuh stands in for the others. */
static const struct {
  const char *pattern;
  /* If this is set, the header is slow or optional, and is included only if the code uses a word
   * that matches. */
  const char *words;
} device_headers[] = {
    {"cuda_fp*.h"},
    {"cuda_bf16.h"},
    {"cuda_pipeline*.h"},
    {"cuda_awbarrier*.h"},
    {"cooperative_groups*"},
    {"math_constants.h"},
    {"mma.h"},
    {"nv/*"},
    {"curand_kernel.h", "curand*"},
    {"cuda/*", "cuda"},
    {"cub/block/*", "cub"},
    {"cub/warp/*", "cub"},
    {"cub/thread/*", "cub"},
};

typedef struct {
  const tokens *file;
  GHashTable *macros;
  GArray *outline;
  GHashTable *used; /* The words that the kept code uses. */
  GPtrArray *fresh; /* Used words whose macros have yet to be followed. */
  bool *dropped;    /* For each token. */
} extraction;

static declaration *declaration_at(const extraction *self, guint index) {
  return &g_array_index(self->outline, declaration, index);
}

static void use_word(extraction *self, const char *word) {
  if (is_identifier(word) && g_hash_table_add(self->used, (void *)word))
    g_ptr_array_add(self->fresh, (void *)word);
}

static void follow_macros(extraction *self) {
  while (self->fresh->len) {
    const char *word = g_ptr_array_steal_index(self->fresh, self->fresh->len - 1);
    const GPtrArray *words = macro_words(self->macros, word);
    for (guint i = 0; words && i < words->len; i++) use_word(self, words->pdata[i]);
  }
}

static void set_dropped(extraction *self, const declaration *which, bool dropped) {
  for (guint i = which->first; i < MIN(which->end, self->file->code->len); i++)
    self->dropped[i] = dropped;
}

/* Keeps a declaration, except for its host members, which follow it in the outline. */
static void keep(extraction *self, guint index) {
  const declaration *which = declaration_at(self, index);
  set_dropped(self, which, false);
  while (++index < self->outline->len && declaration_at(self, index)->is_member)
    set_dropped(self, declaration_at(self, index), true);
  for (guint i = which->first; i < MIN(which->end, self->file->code->len); i++)
    if (!self->dropped[i] && !token_is(self->file, i - 1, "."))
      use_word(self, token_at(self->file, i)->text);
}

static bool is_needed(const extraction *self, const declaration *which, const char *kernel,
                      bool is_generated) {
  if (which->role == ROLE_GENERATOR) return is_generated;
  for (guint i = 0; which->names && i < which->names->len; i++) {
    const char *name = which->names->pdata[i];
    if (which->role == ROLE_KERNEL && g_str_equal(name, kernel)) return true;
    if (which->role == ROLE_NAMED && g_hash_table_contains(self->used, name)) return true;
  }
  return which->role == ROLE_UNNAMED;
}

static void keep_needed(extraction *self, const tokens *name, bool is_generated) {
  guint end = 0;
  while (end < name->code->len && !token_is(name, end, "<")) end++;
  const char *kernel = token_at(name, end - 1)->text;
  for (guint i = 0; i < name->code->len; i++) use_word(self, token_at(name, i)->text);
  for (guint i = 0; i < self->outline->len; i++) set_dropped(self, declaration_at(self, i), true);
  /* The walk goes backwards, because things are declared before they are used. Few passes then
   * suffice. */
  for (bool grew = true; grew;) {
    grew = false;
    for (guint i = self->outline->len; i-- > 0;) {
      declaration *each = declaration_at(self, i);
      follow_macros(self);
      if (!self->dropped[each->first] || !is_needed(self, each, kernel, is_generated)) continue;
      keep(self, i);
      grew = true;
    }
  }
}

/* Refuses a __constant__ without a value, which would read as zeros and silently give a wrong
 * result. */
static tfcap_status check_constants(const extraction *self) {
  for (guint i = 0; i < self->outline->len; i++) {
    const declaration *each = declaration_at(self, i);
    bool is_constant = false, has_value = false;
    if (each->role != ROLE_NAMED || self->dropped[each->first]) continue;
    for (guint at = each->first; at < each->end; at++) {
      is_constant |= token_is(self->file, at, "__constant__");
      has_value |= token_is(self->file, at, "= { extern");
    }
    if (is_constant && !has_value && each->names && each->names->len)
      return FAIL(TFCAP_ERROR_UNSUPPORTED,
                  "line %d: the __constant__ '%s' has no value, and the host code that fills it "
                  "does not run; give it one, or pass it as an argument",
                  token_at(self->file, each->first)->line, (const char *)each->names->pdata[0]);
  }
  return TFCAP_OK;
}

static gboolean word_matches(void *word, void *unused G_GNUC_UNUSED, void *pattern) {
  return g_pattern_match_simple(pattern, word);
}

static bool is_device_header(const extraction *self, const char *header) {
  for (size_t i = 0; i < G_N_ELEMENTS(device_headers); i++)
    if (g_pattern_match_simple(device_headers[i].pattern, header))
      return !device_headers[i].words ||
             g_hash_table_find(self->used, word_matches, (void *)device_headers[i].words);
  return false;
}

static void blank_dropped(const extraction *self, char *text, bool for_gpu, GString *notes) {
  const tokens *file = self->file;
  for (guint i = 0; i < file->code->len; i++)
    if (self->dropped[i]) blank(text, token_at(file, i)->begin, token_at(file, i)->end);
  for (guint i = 0; i < file->directives->len; i++) {
    const directive *each = &g_array_index(file->directives, directive, i);
    g_autofree char *header = directive_header(each);
    bool for_device = header && is_device_header(self, header);
    bool for_statement =
        directive_is(each, "pragma") &&
        is_one_of(directive_word(each, 1), "unroll omp hd_warning_disable nv_exec_check_disable");
    if (for_device && !for_gpu)
      g_string_append_printf(notes, "\nnote: %s needs a GPU and is left out", header);
    if (header ? !(for_device && for_gpu) : for_statement && self->dropped[each->next_token])
      blank(text, each->begin, each->end);
  }
}

/* The first definition of each kernel; others may stand in another branch of an #if. */
static GPtrArray *list_kernels(const extraction *self, GStrv *names) {
  GPtrArray *kernels = g_ptr_array_new();
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < self->outline->len; i++) {
    declaration *each = declaration_at(self, i);
    if (!each->kernel || !g_hash_table_add(seen, each->kernel)) continue;
    g_ptr_array_add(kernels, each);
    g_strv_builder_add(builder, each->kernel);
  }
  *names = g_strv_builder_end(builder);
  return kernels;
}

static void note_overloads(const extraction *self, const declaration *chosen, GString *notes) {
  for (guint i = 0; i < self->outline->len && !chosen->is_template; i++) {
    const declaration *each = declaration_at(self, i);
    if (each == chosen || g_strcmp0(each->kernel, chosen->kernel) != 0) continue;
    g_string_append_printf(notes,
                           "\nnote: '%s' is defined again on line %d. Overloads can only be told "
                           "apart in PTX or a cubin, by their symbols",
                           each->kernel, token_at(self->file, each->first)->line);
  }
}

static tfcap_status choose_kernel(const extraction *self, const char *name, char **out,
                                  GString *notes) {
  g_auto(GStrv) names = NULL;
  g_autoptr(GPtrArray) kernels = list_kernels(self, &names);
  g_autofree char *bare = name ? g_strndup(name, strcspn(name, "<")) : NULL;
  const char *arguments = name ? name + strlen(bare) : "";
  size_t index = 0;
  TRY(kernel_name_choose(names, NULL, bare, &index));
  const declaration *chosen = kernels->pdata[index];
  if (chosen->is_template && !*arguments)
    return FAIL(TFCAP_ERROR_INVALID, "the kernel is a template: name it as '%s<ARGUMENTS>'",
                chosen->kernel);
  note_overloads(self, chosen, notes);
  /* The name starts at the global namespace, so that `using namespace std` cannot make a kernel
   * called swap ambiguous. */
  *out = g_strconcat("::", chosen->kernel, arguments, NULL);
  return TFCAP_OK;
}

/* Whether a macro may make the kernel, or open the namespace that `name` has. */
static bool may_be_generated(const extraction *self, const char *name) {
  for (guint i = 0; i < self->outline->len; i++) {
    const declaration *each = declaration_at(self, i);
    bool opens_scope =
        word_says(self->macros, token_at(self->file, each->first)->text) & SAYS_SCOPE;
    if (each->role == ROLE_GENERATOR || (opens_scope && name && strstr(name, "::"))) return true;
  }
  return false;
}

/* Handles a kernel that choose_kernel did not find. If a macro may make it, finding it is left to
 * the compiler. */
static tfcap_status assume_generated(const extraction *self, const char *name, char **out,
                                     GString *notes) {
  const token *unclosed = token_at(self->file, self->file->unclosed);
  if (*unclosed->text)
    return FAIL(TFCAP_ERROR_COMPILE, "%s, line %d: this '%s' is never closed", unclosed->file,
                unclosed->line, unclosed->text);
  if (!may_be_generated(self, name)) return TFCAP_ERROR_INVALID;
  if (!name) return FAIL(TFCAP_ERROR_INVALID, "macros make its kernels, so one has to be named");
  g_string_append_printf(notes, "\nnote: apart from what macros make, %s", tfcap_last_error());
  *out = g_strdup(name);
  return TFCAP_OK;
}

tfcap_status device_code_extract(char *text, const char *name, bool for_gpu, char **kernel,
                                 GString *notes) {
  g_auto(tokens) file = tokens_scan(text);
  g_autoptr(GHashTable) macros = macros_collect(&file);
  g_autoptr(GArray) outline = outline_parse(&file, macros);
  g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) fresh = g_ptr_array_new();
  g_autofree bool *dropped = g_new0(bool, file.code->len + 1);
  extraction self = {&file, macros, outline, used, fresh, dropped};

  bool is_generated = choose_kernel(&self, name, kernel, notes) != TFCAP_OK;
  if (is_generated) TRY(assume_generated(&self, name, kernel, notes));
  g_auto(tokens) full_name = tokens_scan(*kernel);
  keep_needed(&self, &full_name, is_generated);
  blank_dropped(&self, text, for_gpu, notes);
  tfcap_status status = check_constants(&self);
  if (status != TFCAP_OK) g_clear_pointer(kernel, g_free);
  return status;
}
