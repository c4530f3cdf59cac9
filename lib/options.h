/* Reads lists of compiler options. */
#pragma once

#include <glib.h>

/* Lists the values that an option is given under either of its names. A value is joined to the name
 * or is the next word. The values point into `options`. */
GPtrArray *option_values(const char *const *options, const char *name, const char *long_name);
