/* A .cu file that was written for nvcc, made fit for tfcap_compile. */
#pragma once

#include "base.h"

typedef struct {
  /* Names one kernel. It points into the other members, and at the caller's `path` and
   * `options`. */
  tfcap_source source;
  GString *notes; /* Lines that may explain a compile error. */
  GString *text;
  char *kernels[2];
  GPtrArray *options;
} kernel_source;

/* `text` is the file at `path`, from clean_text. `name` and `options` may be NULL. */
tfcap_status kernel_source_init(kernel_source *self, const char *path, const char *text,
                                const char *name, const char *const *options, bool for_gpu);
void kernel_source_clear(kernel_source *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kernel_source, kernel_source_clear)
