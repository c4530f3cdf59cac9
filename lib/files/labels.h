/* The names of a model's classes, one on each line. */
#pragma once

#include "base.h"

/* A blank line is a class without a name, unless only blank lines follow it. */
tfcap_status labels_load(const char *path, GStrv *out);
