/* Arrays from files: numpy's .npy, PNG and JPEG. */
#pragma once

#include "files/array.h"

typedef tfcap_status (*array_parser)(GBytes *content, array_file *out);

/* The picture decoder that a file's first bytes call for, or NULL. */
array_parser picture_find_parser(GBytes *start);

/* Recognizes the format by the file's content. On success the caller owns `out->data`; on failure
 * `out` is left as it was, and the message names the file.
 *
 * Pictures are uint8 or uint16, of shape [height, width] if grey, [height, width, 3] if in colour,
 * and [height, width, 4] if they have any transparency. Alpha is straight. Gamma and colour
 * profiles are ignored, and the pixels are in the order in which the file has them. */
tfcap_status array_file_load(const char *path, array_file *out);
