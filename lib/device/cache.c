/* An entry is a file KEY.kernel: the HMAC-SHA-256 of the rest under KEY, in hex, then a GVariant of
 * the symbols and the image. */
#include "device/cache.h"

#include "log.h"

#include <glib/gstdio.h>
#include <string.h>
#include <utime.h>

#define ENTRY_SUFFIX ".kernel"
#define ENTRY_TYPE G_VARIANT_TYPE("(asay)")
enum { DIGEST_LENGTH = 64 };

typedef struct {
  char *path;
  int64_t bytes, used;
} entry;

static char *cache_folder(void) {
  const char *chosen = g_getenv("TFCAP_CACHE_DIR");
  if (chosen && *chosen) return g_strdup(chosen);
  return g_build_filename(g_get_user_cache_dir(), "tfcap", NULL);
}

static char *entry_path(const char *key) {
  g_autofree char *folder = cache_folder();
  return g_strconcat(folder, G_DIR_SEPARATOR_S, key, ENTRY_SUFFIX, NULL);
}

static char *entry_digest(const char *key, const void *payload, size_t bytes) {
  return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), payload,
                                 bytes);
}

bool cache_read(const char *key, binary *out) {
  g_autofree char *path = entry_path(key), *content = NULL;
  gsize bytes = 0;
  if (!g_file_get_contents(path, &content, &bytes, NULL) || bytes <= DIGEST_LENGTH) return false;
  g_autofree char *digest = entry_digest(key, content + DIGEST_LENGTH, bytes - DIGEST_LENGTH);
  if (memcmp(digest, content, DIGEST_LENGTH) != 0) {
    LOG(WARNING, "compile", "the cache's file %s is damaged", path);
    return false;
  }

  g_autoptr(GBytes) payload = g_bytes_new(content + DIGEST_LENGTH, bytes - DIGEST_LENGTH);
  g_autoptr(GVariant) value = g_variant_new_from_bytes(ENTRY_TYPE, payload, FALSE);
  g_autoptr(GVariant) image = NULL;
  g_variant_get(value, "(^as@ay)", &out->symbols, &image);
  /* The image is copied, because a cubin has to be aligned. */
  out->image = g_bytes_new(g_variant_get_data(image), g_variant_get_size(image));
  (void)g_utime(path, NULL);
  return true;
}

void cache_write(const char *key, const binary *code) {
  g_autofree char *folder = cache_folder(), *path = entry_path(key);
  GVariant *image = g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, code->image, TRUE);
  g_autoptr(GVariant) value = g_variant_ref_sink(g_variant_new("(^as@ay)", code->symbols, image));
  g_autofree char *digest = entry_digest(key, g_variant_get_data(value), g_variant_get_size(value));
  g_autoptr(GString) content = g_string_new(digest);
  g_string_append_len(content, g_variant_get_data(value), (gssize)g_variant_get_size(value));
  if (g_mkdir_with_parents(folder, 0700) == 0 &&
      g_file_set_contents_full(path, content->str, (gssize)content->len,
                               G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL))
    cache_trim(CACHE_MAX_BYTES);
  else
    LOG(WARNING, "compile", "the cache in %s cannot be written, so later runs compile again",
        folder);
}

static int latest_first(const void *a, const void *b) {
  int64_t first = ((const entry *)a)->used, second = ((const entry *)b)->used;
  return (first < second) - (first > second);
}

void cache_trim(int64_t max_bytes) {
  g_autofree char *folder = cache_folder();
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(entry));
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
    /* Also matches the temporary files of writers that were killed. */
    if (strlen(name) < DIGEST_LENGTH || !g_str_has_prefix(name + DIGEST_LENGTH, ENTRY_SUFFIX))
      continue;
    GStatBuf info;
    char *path = g_build_filename(folder, name, NULL);
    g_ptr_array_add(paths, path);
    if (g_stat(path, &info) == 0)
      g_array_append_vals(entries, &(entry){path, info.st_size, info.st_mtime}, 1);
  }
  g_array_sort(entries, latest_first);
  for (guint i = 0; i < entries->len; i++) {
    max_bytes -= g_array_index(entries, entry, i).bytes;
    if (max_bytes < 0) (void)g_remove(g_array_index(entries, entry, i).path);
  }
}
