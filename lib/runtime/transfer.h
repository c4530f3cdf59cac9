/* Moves one frame's planes between the caller's memory and the device.
 *
 * Copies are 1-D spans, padding included, because CUDA cannot update a pitched copy node. */
#pragma once

#include "codegen/kernel/layout.h"
#include "media/media.h"
#include "runtime/buffer.h"

/* There is a span for each plane, and one for each row of chroma that an input lacks. */
enum { MAX_SPANS = TFCAP_MAX_PLANES + 2 };

typedef struct span {
  tfcap_task *task; /* Added when it is first needed. */
  char *given;      /* The caller's memory. */
  tfcap_memory memory;
  size_t bytes;
  size_t skipped;          /* The span's offset in the device's buffer. */
  size_t room;             /* What the device's buffer has to hold, if that is more than `bytes`. */
  const struct span *into; /* Unless NULL, it goes into that span's buffer instead of its own. */
  buffer on_device, staging;
  SpanLayout set; /* What the graph copies. */
} span;

/* The kernel of copy.cuh, which replaces the copy nodes of the spans from `first` on. It runs in
 * the task of span `first`. */
typedef struct {
  tfcap_function *function; /* NULL for none. */
  unsigned blocks;
  int first;
} copy_kernel;

typedef struct {
  tfcap_device *device;
  tfcap_graph *graph;
  bool is_output;
  GPtrArray *kernels; /* The tasks that follow an input's copies, or precede an output's. */
  copy_kernel kernel;
  span spans[MAX_SPANS];
} transfer;

void transfer_init(transfer *self, tfcap_device *device, tfcap_graph *graph, bool is_output);
void transfer_clear(transfer *self);

/* The device memory that the copy of a frame without padding takes. */
size_t transfer_room(const media *described);
/* Whether transfer_prepare would copy only `rows`, which takes a span for each plane. */
bool transfer_cuts(const media *described, const row_range *rows);
/* Checks the planes and sets up their copies. Unless `rows` is NULL, the other rows may be left
 * out. Device memory is used where it is, unless `detached` asks for a copy or the memory does not
 * suit the kernels. `out` gets the planes as kernels see them. */
tfcap_status transfer_prepare(transfer *self, const media *described, const tfcap_plane *planes,
                              const row_range *rows, bool detached, tfcap_plane *out);
/* Marks all spans as unused, for a frame that lacks this endpoint. */
void transfer_skip(transfer *self);
/* How many copy tasks the transfer has added to the graph. */
int transfer_count_tasks(const transfer *self);
/* Makes sure that there are `count` copy tasks, and switches off those that this frame does not
 * use. Their work becomes a copy of `spare`, so that they have nodes and switching them on is a
 * node update. */
tfcap_status transfer_switch_off_unused(transfer *self, int count, SpanLayout spare);
/* Adds the task of the first copy, without work, unless it exists already. */
tfcap_status transfer_add_task(transfer *self);
/* Makes the kernels that write `output` wait for the copies of this input. */
tfcap_status transfer_precede(const transfer *self, const transfer *output);
/* Copies with this kernel, until a frame comes in memory that kernels cannot reach. The call does
 * nothing once the transfer has a task, which even a refused frame may have added. */
void transfer_use_kernel(transfer *self, copy_kernel chosen);
/* Makes the first copy wait for the first copy of `earlier`. */
tfcap_status transfer_follow(transfer *self, transfer *earlier);
/* Adds the latest frame's copies to `stats`. */
void transfer_count(const transfer *self, tfcap_filter_stats *stats);
/* After the launch, copies a staged output from the pinned buffer to the caller's memory. */
void transfer_finish(const transfer *self);
