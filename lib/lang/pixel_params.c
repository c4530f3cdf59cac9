#include "lang/pixel_params.h"

enum { MAX_PIXEL_PARAMS = 64 };

static const char *const given[] = {"c", "x", "y", "width", "height", "frame", "time", NULL};

static bool is_word_of_code(const char *name) {
  return g_regex_match_simple(
      "^(alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|char16_t|"
      "char32_t|class|compl|const|const_cast|constexpr|continue|decltype|default|delete|do|double|"
      "dynamic_cast|else|enum|explicit|export|extern|false|float|float[234]|for|friend|goto|if|"
      "inline|int|long|mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|private|"
      "protected|public|register|reinterpret_cast|return|short|signed|sizeof|static|static_assert|"
      "static_cast|struct|switch|template|this|thread_local|throw|true|try|typedef|typeid|typename|"
      "union|unsigned|using|virtual|void|volatile|wchar_t|while|xor|xor_eq|Color|Params|"
      "(?i:tfcap).*)$",
      name, 0, 0);
}

/* A list brings the constant NAME_count with it. */
static bool is_count_of(const char *name, const term *list) {
  g_autofree char *count = g_strconcat(list->key.text, "_count", NULL);
  return list->kind == TERM_LIST && g_str_equal(name, count);
}

static tfcap_status check_name(const term *call, const token *key) {
  const char *name = key->text;
  if (!g_ascii_isalpha(*name)) return FAIL_AT(key->at, "a parameter's name starts with a letter");
  if (g_strv_contains(given, name))
    return FAIL_AT(key->at, "the code of pixel has '%s' already, so it cannot name a parameter",
                   name);
  if (is_word_of_code(name))
    return FAIL_AT(key->at, "'%s' is reserved in the code, so it cannot name a parameter", name);
  for (const term *other = call->parts; other; other = other->next) {
    if (!other->key.text) continue;
    if (&other->key != key && g_str_equal(other->key.text, name))
      return FAIL_AT(other->key.at, "'%s' is given twice", name);
    if (is_count_of(name, other))
      return FAIL_AT(key->at, "'%s' is the length of the list '%s', so it cannot name a parameter",
                     name, other->key.text);
  }
  return TFCAP_OK;
}

static size_t count_numbers(const term *written) {
  size_t count = written->kind != TERM_LIST;
  for (const term *part = count ? NULL : written->parts; part; part = part->next)
    count += count_numbers(part);
  return count;
}

static void declare_list(const term *list, GString *directives, GString *locals) {
  const char *name = list->key.text;
  const size_t count = count_numbers(list);
  g_string_append_printf(directives, "//!param float[] %s\n", name);
  if (count >= 2 && count <= 4)
    g_string_append_printf(locals, "const tfcap::lanes::List<float%zu> %s = tfcap_params.%s; ",
                           count, name, name);
  else
    g_string_append_printf(locals, "const auto &%s = tfcap_params.%s; ", name, name);
  g_string_append_printf(locals, "[[maybe_unused]] constexpr int %s_count = %zu; ", name, count);
}

static void declare_single(const term *written, GString *directives, GString *locals) {
  const char *name = written->key.text, *type = "float", *type_in_code = type;
  if (term_is_hex_color(written)) type = "color", type_in_code = "Color";
  if (written->kind == TERM_NAME &&
      (g_str_equal(written->text, "true") || g_str_equal(written->text, "false")))
    type = type_in_code = "bool";
  g_string_append_printf(directives, "//!param %s %s\n", type, name);
  g_string_append_printf(locals, "const %s %s = tfcap_params.%s; ", type_in_code, name, name);
}

tfcap_status pixel_declare_params(const term *call, GString *directives, GString *locals) {
  int count = 0;
  for (const term *arg = call->parts; arg; arg = arg->next) {
    if (!arg->key.text &&
        (arg->kind == TERM_NUMBER || arg->kind == TERM_OPERATOR || arg->kind == TERM_LIST))
      return FAIL_AT(arg->at, "a parameter of pixel needs a name, as in pixel(gain=2){ ... }");
    if (!arg->key.text || g_str_equal(arg->key.text, "in")) continue;
    if (++count > MAX_PIXEL_PARAMS)
      return FAIL_AS(arg->key.at, TFCAP_ERROR_LIMIT, "pixel is past the limit of %d parameters",
                     MAX_PIXEL_PARAMS);
    TRY(check_name(call, &arg->key));
    g_string_append(locals, "[[maybe_unused]] ");
    (arg->kind == TERM_LIST ? declare_list : declare_single)(arg, directives, locals);
  }
  return TFCAP_OK;
}
