/* The small arrays that travel with a frame: regions and `extra` to the device, and reports back. */
#pragma once

#include "plan/plan.h"
#include "runtime/block.h"

/* One of them, for one frame in flight. */
typedef struct {
  block on_host, on_device;
  size_t bytes;
  tfcap_media media; /* Of a report. */
  struct {
    const void *to, *from;
    size_t bytes;
  } set; /* What its task copies. */
} luggage;

void luggage_clear(luggage *self, tfcap_device *device);

/* Each gives `task` the copy for an OP_UPLOAD or an OP_REPORT. */
tfcap_status luggage_upload(luggage *self, tfcap_task *task, const plan *planned, const op *upload,
                            const tfcap_frame *frame);
tfcap_status luggage_report(luggage *self, tfcap_task *task, const op *reported,
                            const bindings *memory);
