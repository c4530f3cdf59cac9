/* Compilers' options. */
#pragma once

#include <glib.h>

/* What an option was given, by either of its names, joined to it or as the next word. The values
 * point into `options`. */
GPtrArray *option_values(const char *const *options, const char *name, const char *long_name);
