/* The small arrays that travel with a frame: regions, overlays and `extra` to the device, and
 * reports back. */
#pragma once

#include "runtime/bindings.h"
#include "runtime/buffer.h"

/* One such array, for one frame in flight. */
typedef struct {
  buffer on_host, on_device;
  size_t bytes;
  tfcap_media media; /* Describes the array, if it is a report. */
  GArray *overlays;  /* The latest list of overlays, or NULL. */
  bool has_launched; /* A launch has uploaded those overlays. */
  struct {
    const void *to, *from;
    size_t bytes;
  } set; /* What its task copies. */
} side_data;

void side_data_clear(side_data *self, tfcap_device *device);

/* Gives `task` the copy for an OP_UPLOAD, and tells `memory` where its port's data will be. */
tfcap_status side_data_upload(side_data *self, tfcap_task *task, const bindings *memory,
                              const op *upload);
/* Switches such a task off, for an item that the frame does not have. The graph still gets its
 * node. */
tfcap_status side_data_switch_off(side_data *self, tfcap_task *task);
/* Gives `task` the copy of the op that an OP_REPORT reads. */
tfcap_status side_data_report(side_data *self, tfcap_task *task, const bindings *memory,
                              const op *reported);
