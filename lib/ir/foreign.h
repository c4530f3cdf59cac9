/* Evaluates what the graph text says of a `kernel` or `capture`: its output, and its launches. */
#pragma once

#include "ir/ir.h"

tfcap_status infer_foreign(const ir *self, step *made);

/* What one launch works on. */
typedef struct {
  const tfcap_frame *frame;
  tfcap_plane buffers[FOREIGN_OUT + 1]; /* The first plane of each input, and of the output. */
} foreign_buffers;

/* Writes the value of argument `index`. */
tfcap_status foreign_write_argument(const ir *self, const step *of, const foreign_buffers *buffers,
                                    guint index, char *out);
/* Fills in the launch's grid, block and shared memory. */
tfcap_status foreign_size_launch(const ir *self, const step *of, const foreign_buffers *buffers,
                                 tfcap_launch *launch);
