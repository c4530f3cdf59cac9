#include "log.h"

typedef struct {
  tfcap_log_level level;
  tfcap_log_fn fn;
  void *data;
} logger;

static GRWLock lock; /* Guards the list, and is held for reading while loggers run. */
static GSList *loggers;

static logger *find_logger(tfcap_log_fn fn, const void *data) {
  for (const GSList *link = loggers; link; link = link->next) {
    logger *each = link->data;
    if (each->fn == fn && each->data == data) return each;
  }
  return NULL;
}

tfcap_status tfcap_add_logger(tfcap_log_level level, tfcap_log_fn fn, void *data) {
  REQUIRE(fn);
  G_GNUC_UNUSED g_autoptr(GRWLockWriterLocker) locker = g_rw_lock_writer_locker_new(&lock);
  logger *added = find_logger(fn, data);
  if (!added) loggers = g_slist_append(loggers, added = g_new(logger, 1));
  *added = (logger){level, fn, data};
  return TFCAP_OK;
}

void tfcap_remove_logger(tfcap_log_fn fn, void *data) {
  G_GNUC_UNUSED g_autoptr(GRWLockWriterLocker) locker = g_rw_lock_writer_locker_new(&lock);
  g_autofree logger *removed = find_logger(fn, data);
  loggers = g_slist_remove(loggers, removed);
}

bool log_is_wanted(tfcap_log_level level) {
  G_GNUC_UNUSED g_autoptr(GRWLockReaderLocker) locker = g_rw_lock_reader_locker_new(&lock);
  for (const GSList *link = loggers; link; link = link->next)
    if (((const logger *)link->data)->level >= level) return true;
  return false;
}

void log_at(tfcap_location location, tfcap_log_level level, const char *topic, const char *format,
            ...) {
  if (!log_is_wanted(level)) return;
  va_list args;
  va_start(args, format);
  g_autofree char *raw = g_strdup_vprintf(format, args), *text = g_utf8_make_valid(raw, -1);
  va_end(args);
  const tfcap_log_entry entry = {sizeof entry, level, topic, text, location};
  G_GNUC_UNUSED g_autoptr(GRWLockReaderLocker) locker = g_rw_lock_reader_locker_new(&lock);
  for (const GSList *link = loggers; link; link = link->next) {
    const logger *each = link->data;
    if (each->level >= level) each->fn(&entry, each->data);
  }
}
