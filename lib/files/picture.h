/* The picture decoders, which keep the contract of array_file_load. */
#pragma once

#include "files/array.h"

tfcap_status picture_parse_png(GBytes *content, array_file *out);
tfcap_status picture_parse_jpeg(GBytes *content, array_file *out);

/* Checks a picture's size against the limits. Gives its array without data, and the bytes that the
 * data needs. */
tfcap_status picture_describe(size_t width, size_t height, size_t channels, int bits,
                              array_file *out, size_t *bytes);
