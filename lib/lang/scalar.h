/* The types of the numbers that `kernel` and `capture` are given, such as i32 and f32. */
#pragma once

#include "base.h"

typedef struct {
  const char *name;
  size_t bytes;
  bool is_float;
  double min, max;
} scalar_type;

/* NULL if there is no such type. */
const scalar_type *scalar_type_find(const char *name);
/* Writes the number as that type, rounded down for an integer type. Fails if it does not fit. */
tfcap_status scalar_write(const scalar_type *type, double number, void *out);
