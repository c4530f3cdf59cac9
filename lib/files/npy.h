/* The data of numpy's .npy files. */
#pragma once

#include "files/array.h"

/* Parses a .npy file in memory. A scalar has shape [1], bool becomes uint8, and complex numbers add
 * a last dimension of 2. As in numpy, anything after the first array is ignored. On success the
 * caller owns `out->data`. */
tfcap_status npy_parse(GBytes *content, array_file *out);
