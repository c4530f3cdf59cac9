#include "foreign/includes.h"

#include "files/read.h"
#include "foreign/tokens.h"
#include "options.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 64, MAX_MEBIBYTES = 32 };

typedef struct {
  GString *out, *notes;
  GPtrArray *folders;
  /* For each open branch of an #if, the guarded headers that were expanded in it. Any branch may
   * be one that the compiler skips, so a header counts as seen only until that branch ends. */
  GPtrArray *seen;
  int nesting;
} expansion;

static void open_branch(expansion *self) {
  g_ptr_array_add(self->seen, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
}

static bool was_seen(const expansion *self, const char *identity) {
  for (guint i = 0; i < self->seen->len; i++)
    if (g_hash_table_contains(self->seen->pdata[i], identity)) return true;
  return false;
}

static char *identity_of(const char *path) {
  g_autofree char *real = realpath(path, NULL);
  return g_compute_checksum_for_string(G_CHECKSUM_SHA1, real ? real : path, -1);
}

static char *file_in(const char *folder, const char *name) {
  char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) g_clear_pointer(&path, g_free);
  return path;
}

static bool holds_system_headers(const char *folder) {
  g_autofree char *of_c = file_in(folder, "stdio.h"), *of_cuda = file_in(folder, "cuda_fp16.h");
  return of_c || of_cuda;
}

static char *find_header(const expansion *self, const char *from, const directive *include) {
  g_autofree char *name = directive_header(include), *beside = g_path_get_dirname(from);
  if (!name) return NULL;
  bool quoted = *directive_word(include, 1) == '"';
  char *path = quoted ? file_in(beside, name) : NULL;
  for (guint i = 0; !path && i < self->folders->len; i++)
    if (!holds_system_headers(self->folders->pdata[i]))
      path = file_in(self->folders->pdata[i], name);
  /* The samples' <helper_math.h> is the one header in angle brackets that kernels often miss. */
  if (!path && (quoted || g_str_equal(name, "helper_math.h")))
    g_string_append_printf(self->notes, "\nnote: %s is not beside %s or in a -I folder", name,
                           from);
  return path;
}

static bool is_pragma_once(const directive *each) {
  return directive_is(each, "pragma") && g_str_equal(directive_word(each, 1), "once");
}

/* Whether the file has an include guard: an #ifndef around all of it, whose next directive defines
 * that macro. */
static bool has_guard(const tokens *file) {
  const directive *all = (const directive *)file->directives->data;
  guint count = file->directives->len, depth = 1, i = 2;
  if (count < 3 || all[0].next_token > 0 || !directive_is(&all[0], "ifndef") ||
      !directive_is(&all[1], "define") ||
      !g_str_equal(directive_word(&all[0], 1), directive_word(&all[1], 1)))
    return false;
  for (; i < count && depth; i++) {
    if (depth == 1 && directive_is(&all[i], "elif else")) return false;
    depth += directive_is(&all[i], "if ifdef ifndef");
    depth -= directive_is(&all[i], "endif");
  }
  return i == count && all[count - 1].next_token == file->code->len;
}

static bool has_pragma_once(const tokens *file) {
  for (guint i = 0; i < file->directives->len; i++)
    if (is_pragma_once(&g_array_index(file->directives, directive, i))) return true;
  return false;
}

static void append_origin(GString *out, const char *path, int line) {
  g_string_append_printf(out, "\n#line %d ", line);
  append_c_string(out, path);
}

static tfcap_status expand(expansion *self, const char *path, const char *text);

static tfcap_status expand_header(expansion *self, const char *path) {
  g_autofree char *identity = identity_of(path), *text = NULL;
  if (was_seen(self, identity)) return TFCAP_OK;
  if (self->nesting == MAX_NESTING)
    return FAIL(TFCAP_ERROR_LIMIT, "'%s' is included more than %d deep", path, MAX_NESTING);
  if (self->out->len > (size_t)MAX_MEBIBYTES << 20)
    return FAIL(TFCAP_ERROR_LIMIT, "its headers are past the limit of %d MiB", MAX_MEBIBYTES);
  TRY(read_text(path, MAX_MEBIBYTES, &text));
  self->nesting++;
  TRY(expand(self, path, text));
  self->nesting--;
  return TFCAP_OK;
}

static tfcap_status expand(expansion *self, const char *path, const char *text) {
  g_auto(tokens) file = tokens_scan(text);
  g_autofree char *identity = identity_of(path);
  bool guarded = has_guard(&file), once = has_pragma_once(&file);
  guint outside = self->seen->len;
  if (guarded || once) g_hash_table_add(self->seen->pdata[outside - 1], g_strdup(identity));
  if (once)
    g_string_append_printf(self->out, "#ifndef TFCAP_%s\n#define TFCAP_%s", identity, identity);
  append_origin(self->out, path, 1);
  g_string_append_c(self->out, '\n');

  size_t copied = 0;
  for (guint i = guarded; i < file.directives->len; i++) {
    const directive *each = &g_array_index(file.directives, directive, i);
    g_autofree char *header = find_header(self, path, each);
    size_t until = header || is_pragma_once(each) ? each->begin : each->end;
    g_string_append_len(self->out, text + copied, (gssize)(until - copied));
    copied = each->end;
    if (header) TRY(expand_header(self, header));
    if (directive_is(each, "elif else endif") && self->seen->len > outside)
      g_ptr_array_remove_index(self->seen, self->seen->len - 1);
    if (directive_is(each, "if ifdef ifndef elif else")) open_branch(self);
    /* In a branch that is skipped, the #line behind a header is skipped too. */
    if (header || directive_is(each, "elif else endif"))
      append_origin(self->out, path, each->next_line);
  }
  g_string_append_printf(self->out, "%s\n%s", text + copied, once ? "\n#endif\n" : "");
  return TFCAP_OK;
}

tfcap_status includes_expand(const char *path, const char *text, const char *const *options,
                             GString *out, GString *notes) {
  g_autoptr(GPtrArray) folders = option_values(options, "-I", "--include-path");
  g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
  expansion self = {out, notes, folders, seen};
  open_branch(&self);
  return expand(&self, path, text);
}
