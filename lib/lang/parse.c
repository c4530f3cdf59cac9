#include "lang/parse.h"

#include "lang/bind.h"
#include "lang/builtins.h"

#include <string.h>

tfcap_status program_parse(const char *text, const char *path, const GPtrArray *builtins,
                           tfcap_program **out) {
  g_autoptr(tfcap_program) self = program_new();
  term *statements = NULL;
  if (path) path = g_string_chunk_insert(self->tree.strings, path);
  TRY(syntax_parse_statements(&self->tree, text, path, &statements));
  if (path && !statements) return FAIL(TFCAP_ERROR_INVALID, "'%s' holds no graph", path);
  TRY(program_bind(self, statements, builtins));
  *out = g_steal_pointer(&self);
  return TFCAP_OK;
}

tfcap_status tfcap_program_parse(const char *text, tfcap_program **out) {
  REQUIRE(out);
  *out = NULL;
  if (text && strlen(text) > (size_t)MAX_TEXT_MEBIBYTES << 20)
    return FAIL(TFCAP_ERROR_LIMIT, "the graph text is past the limit of %d MiB",
                MAX_TEXT_MEBIBYTES);
  g_autofree char *clean = clean_text(text ? text : "", -1);
  return program_parse(clean, NULL, builtin_stages(), out);
}

tfcap_status tfcap_program_load(const char *path, tfcap_program **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(path);
  g_autofree char *text = NULL;
  TRY(read_text(path, MAX_TEXT_MEBIBYTES, &text));
  return program_parse(text, path, builtin_stages(), out);
}
