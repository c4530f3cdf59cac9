/* Joins a source file and its own headers into one text. */
#pragma once

#include "base.h"

/* Appends `text`, the file at `path`, to `out`. Each header that is found beside its includer or
 * in a -I folder replaces its #include, and #line keeps every line's origin. Other #includes stay,
 * and `notes` gets a line for each of those that may be the user's. */
tfcap_status includes_expand(const char *path, const char *text, const char *const *options,
                             GString *out, GString *notes);
