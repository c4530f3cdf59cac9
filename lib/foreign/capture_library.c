#include "foreign/capture_library.h"

#include <gmodule.h>
#include <string.h>

/* FIRST_SIZE is the size of tfcap_capture_calls in release 1.0. A later member exists only if the
 * struct's `size` covers it. */
enum { FIRST_SIZE = 32, MOST_SIZE = 4096 };

tfcap_status capture_library_load(const char *path, const char *name,
                                  const tfcap_capture_calls **out) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL);
  g_autoptr(GError) error = NULL;
  void *symbol = NULL;
  if (!g_file_test(whole, G_FILE_TEST_IS_REGULAR))
    return FAIL(TFCAP_ERROR_FILE, "there is no file '%s'", whole);
  GModule *library = g_module_open_full(whole, G_MODULE_BIND_LOCAL, &error);
  if (!library) return FAIL(TFCAP_ERROR_FILE, "%s", error->message);
  g_module_make_resident(library);
  if (!g_module_symbol(library, name, &symbol) || !symbol)
    return FAIL(TFCAP_ERROR_INVALID,
                "'%s' exports no symbol '%s'; in C++ it has to be extern \"C\"", path, name);
  const tfcap_capture_calls *calls = symbol;
  size_t size = 0;
  memcpy(&size, symbol, sizeof size); /* A function's code need not be aligned. */
  if (size < FIRST_SIZE || size > MOST_SIZE)
    return FAIL(TFCAP_ERROR_INVALID,
                "'%s' is no tfcap_capture_calls: it begins with the size %zu, not %zu", name, size,
                (size_t)FIRST_SIZE);
  if (!calls->enqueue) return FAIL(TFCAP_ERROR_INVALID, "the enqueue of '%s' is NULL", name);
  *out = calls;
  return TFCAP_OK;
}

uint64_t capture_library_flags(const tfcap_capture_calls *calls) {
  return calls->size >= offsetof(tfcap_capture_calls, flags) + sizeof calls->flags ? calls->flags
                                                                                   : 0;
}
