#include "lang/parse.h"

#include "lang/bind.h"
#include "lang/builtins.h"

#include <string.h>

tfcap_status program_parse(const char *text, const char *path, const GPtrArray *builtins,
                           const GPtrArray *models, tfcap_program **out) {
  g_autoptr(tfcap_program) self = program_new();
  term *statements = NULL;
  if (path) path = g_string_chunk_insert(self->tree.strings, path);
  TRY(syntax_parse_statements(&self->tree, text, path, &statements));
  if (path && !statements) return FAIL(TFCAP_ERROR_INVALID, "'%s' holds no graph", path);
  TRY(program_bind(self, statements, builtins, models));
  *out = g_steal_pointer(&self);
  return TFCAP_OK;
}

static tfcap_status parse_text(const char *text, const GPtrArray *models, tfcap_program **out) {
  if (text && strlen(text) > (size_t)MAX_TEXT_MEBIBYTES << 20)
    return FAIL(TFCAP_ERROR_LIMIT, "the graph text is past the limit of %d MiB",
                MAX_TEXT_MEBIBYTES);
  g_autofree char *clean = clean_text(text ? text : "", -1);
  return program_parse(clean, NULL, builtin_stages(), models, out);
}

static tfcap_status parse_file(const char *path, const GPtrArray *models, tfcap_program **out) {
  g_autofree char *text = NULL;
  TRY(read_text(path, MAX_TEXT_MEBIBYTES, &text));
  return program_parse(text, path, builtin_stages(), models, out);
}

tfcap_status tfcap_program_parse(const char *text, tfcap_program **out) {
  REQUIRE(out);
  *out = NULL;
  return parse_text(text, NULL, out);
}

tfcap_status tfcap_program_load(const char *path, tfcap_program **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(path);
  return parse_file(path, NULL, out);
}

/* Continues after a model that cannot be read, so that the other models are still released. */
static tfcap_status take_models(const tfcap_program_config *config, GPtrArray *out) {
  tfcap_status status = TFCAP_OK;
  if (config->num_models) REQUIRE(config->models);
  for (size_t i = 0; i < config->num_models; i++) {
    tfcap_model given;
    if (sized_read(&given, sizeof given, config->models[i], "tfcap_model") == TFCAP_OK)
      g_ptr_array_add(out, model_new(&given));
    else
      status = TFCAP_ERROR_INVALID;
  }
  return status;
}

static tfcap_status check_models(const GPtrArray *models) {
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < models->len; i++) {
    const tfcap_model *each = &((const model *)models->pdata[i])->calls;
    if (!each->name || !each->describe || !each->run)
      return FAIL(TFCAP_ERROR_INVALID, "model %u lacks its name, describe or run", i + 1);
    if (!g_hash_table_add(names, (void *)each->name))
      return FAIL(TFCAP_ERROR_INVALID, "two models are called '%s'", each->name);
  }
  return TFCAP_OK;
}

tfcap_status tfcap_program_new(const tfcap_program_config *given, tfcap_program **out) {
  g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func(model_unref);
  if (out) *out = NULL;
  SIZED_READ(tfcap_program_config, config, given);
  TRY(take_models(&config, models));
  REQUIRE(out);
  TRY(check_models(models));
  return config.path ? parse_file(config.path, models, out) : parse_text(config.text, models, out);
}
