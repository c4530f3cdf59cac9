/* Sends text to the application's loggers. */
#pragma once

#include "base.h"

/* Whether any logger takes this level, for text that is costly to put together. */
bool log_is_wanted(tfcap_log_level level);

void log_at(tfcap_location location, tfcap_log_level level, const char *topic, const char *format,
            ...) G_GNUC_PRINTF(4, 5);

/* As in LOG(INFO, "compile", format, ...). */
#define LOG(level, topic, ...) log_at(HERE, TFCAP_LOG_##level, topic, __VA_ARGS__)
