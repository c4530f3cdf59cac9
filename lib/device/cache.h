/* The cache of compiled kernels on disk. Nothing here fails: any error counts as a cache miss. */
#pragma once

#include "device/device.h"

#define CACHE_MAX_BYTES ((int64_t)256 << 20)

/* A digest of the compiler, the source, its options and the files that it includes. */
char *cache_key(const char *compiler_id, const tfcap_source *source);

bool cache_read(const char *key, binary *out);
void cache_write(const char *key, const binary *code);

/* Removes the entries that were used longest ago, until at most `max_bytes` are left. */
void cache_trim(int64_t max_bytes);
