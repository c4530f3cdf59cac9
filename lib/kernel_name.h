/* Kernels' plain names, such as fx::reduce<float, 256>, and choosing among them. */
#pragma once

#include "base.h"

/* Gives the kernel's name without C++ mangling and parameters. Template arguments other than
 * built-in types and integers read as "...". A symbol that is not mangled is its own name. */
char *kernel_name_of_symbol(const char *symbol);

/* Finds `wanted` among `names`. If `wanted` is NULL, there has to be just one name. `wanted` may
 * leave out outer namespaces and the template arguments. A failure lists `names`, each with its
 * symbol unless `symbols` is NULL. */
tfcap_status kernel_name_choose(GStrv names, GStrv symbols, const char *wanted, size_t *index);
