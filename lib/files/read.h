/* Reading users' files, as people save them. */
#pragma once

#include "base.h"

tfcap_status read_file(const char *path, size_t max_mebibytes, GBytes **out);
tfcap_status read_text(const char *path, size_t max_mebibytes, char **out);
/* The second half of read_text, for a file that has been read. */
tfcap_status text_from_content(GBytes *content, const char *path, char **out);

/* Valid UTF-8 without a byte order mark. `bytes` may be -1. */
char *clean_text(const char *raw, gssize bytes);
bool begins_with(GBytes *content, const char *signature);
