/* What every part of the library uses: errors, sized structs, embedded files and quoting. */
#pragma once

#include "cleanup.h"

#define HERE ((tfcap_location){__FILE__, __func__, __LINE__})

void error_set_at(tfcap_location found, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define error_set(...) error_set_at(HERE, __VA_ARGS__)
/* These two change the last error's message, and keep the place that found it. */
#define error_reword(...) error_set_at(tfcap_last_error_location(), __VA_ARGS__)
void error_prefix(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* `return FAIL(status, format, ...)` is the one way to report an error. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))

#define REQUIRE(pointer)                                                                    \
  do {                                                                                      \
    if (!(pointer)) return FAIL(TFCAP_ERROR_INVALID, "%s: %s is NULL", __func__, #pointer); \
  } while (0)

#define TRY(call)                        \
  do {                                   \
    tfcap_status tried = (call);         \
    if (tried != TFCAP_OK) return tried; \
  } while (0)

/* As TRY, and puts "PLACE: " before the message. */
#define TRY_AT(call, ...)                                           \
  do {                                                              \
    tfcap_status tried = (call);                                    \
    if (tried != TFCAP_OK) return error_prefix(__VA_ARGS__), tried; \
  } while (0)

/* These copy a caller's struct, which begins with its size, to or from this release's layout.
 * Fields that the source lacks read as zero. */
tfcap_status sized_read(void *ours, size_t our_size, const void *theirs, const char *type);
tfcap_status sized_write(void *theirs, const void *ours, size_t our_size, const char *type);
/* As sized_read, for an element of a caller's array. All elements have the size that the first one
 * states. */
tfcap_status sized_read_at(void *ours, size_t our_size, const void *array, size_t index,
                           const char *type);

#define SIZED_READ(type, name, theirs) \
  type name;                           \
  TRY(sized_read(&name, sizeof name, theirs, #type))

/* Gives the text of a file that lib/embedded.xml lists, by its path under lib/, or NULL. The text
 * is never freed. */
const char *embedded_text(const char *path);
GStrv embedded_list(const char *folder);

/* Appends `text` in double quotes, as a C string literal or as a DOT string. */
void append_c_string(GString *out, const char *text);
void append_dot_string(GString *out, const char *text);
/* Appends the time in microseconds with three decimals. The decimal sign is a full stop in every
 * locale. */
void append_microseconds(GString *text, uint64_t ns);
