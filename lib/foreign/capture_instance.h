/* One frame in flight's instance of a `capture`. */
#pragma once

#include "media/media.h"

#include <tfcap/capture.h>

typedef struct capture_instance capture_instance;

capture_instance *capture_instance_new(tfcap_task *task, const tfcap_capture_calls *calls,
                                       const char *options);
/* Its work must have finished. */
void capture_instance_free(capture_instance *self, tfcap_device *device);

typedef struct {
  const media *input, *output;
  void *in, *out;
  const tfcap_arg *args; /* They stay as they are until the next update. */
  size_t num_args;
  bool new_args;
} capture_frame;

/* Creates the instance if it has none that fits, and has the task captured if anything changed. */
tfcap_status capture_instance_update(capture_instance *self, const capture_frame *frame);

/* After a run has failed: adds what the library has said of it to the last error. */
void capture_instance_explain(capture_instance *self);
