/* Reads users' files, and cleans up their text. */
#pragma once

#include "base.h"

tfcap_status read_file(const char *path, size_t max_mebibytes, GBytes **out);
tfcap_status read_text(const char *path, size_t max_mebibytes, char **out);
/* Does what read_text does, for a file whose content has already been read. */
tfcap_status text_from_content(GBytes *content, const char *path, char **out);

/* Gives a copy that is valid UTF-8, with no byte order mark and with each lone CR made a line feed.
 * `bytes` may be -1. */
char *clean_text(const char *raw, gssize bytes);
bool begins_with(GBytes *content, const char *signature);
