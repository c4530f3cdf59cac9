#include "options.h"

#include <string.h>

GPtrArray *option_values(const char *const *options, const char *name, const char *long_name) {
  GPtrArray *values = g_ptr_array_new();
  for (const char *const *option = options; *option; option++) {
    const char *used = g_str_has_prefix(*option, long_name) ? long_name : name;
    if (!g_str_has_prefix(*option, used)) continue;
    const char *value = *option + strlen(used);
    value = *value ? value + strspn(value, "= ") : option[1];
    if (value) g_ptr_array_add(values, (void *)value);
  }
  return values;
}
