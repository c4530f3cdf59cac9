/* Moves one frame's planes between the caller's memory and the device.
 *
 * Copies are 1-D spans, padding included, because CUDA cannot update a pitched copy node. */
#pragma once

#include "codegen/kernel/layout.h"
#include "media/media.h"
#include "runtime/buffer.h"

/* One for each plane, and one for each row of chroma that an input lacks. */
enum { MAX_SPANS = TFCAP_MAX_PLANES + 2 };

typedef struct span {
  tfcap_task *task; /* Added when it is first needed. */
  char *given;      /* The caller's memory. */
  tfcap_memory memory;
  size_t bytes;
  size_t skipped;          /* On the device it starts after so many bytes that are not copied. */
  size_t room;             /* What the device's buffer has to hold, if that is more than `bytes`. */
  const struct span *into; /* Unless NULL, it goes into that span's buffer instead of its own. */
  buffer on_device, staging;
  SpanLayout set; /* What the graph copies. */
} span;

/* The kernel of copy.cuh, in place of the copy nodes of the spans from `first` on. It runs in that
 * span's task. */
typedef struct {
  tfcap_function *function; /* NULL for none. */
  unsigned blocks;
  int first;
} copy_kernel;

typedef struct {
  tfcap_device *device;
  tfcap_graph *graph;
  bool is_output;
  GPtrArray *kernels; /* The tasks that the copies come before, or for an output after. */
  copy_kernel kernel;
  span spans[MAX_SPANS];
} transfer;

void transfer_init(transfer *self, tfcap_device *device, tfcap_graph *graph, bool is_output);
void transfer_clear(transfer *self);

/* The device memory that the copy of a frame without padding takes. */
size_t transfer_room(const media *described);
/* Whether transfer_prepare would leave the other rows out, with a span for each plane. */
bool transfer_cuts(const media *described, const row_range *rows);
/* Checks the planes and sets up their copies, which may leave out all but `rows`, unless that is NULL.
 * Device memory is used where it is, unless it is to be `detached` or does not suit the kernels. `out`
 * gets the planes as kernels see them. */
tfcap_status transfer_prepare(transfer *self, const media *described, const tfcap_plane *planes,
                              const row_range *rows, bool detached, tfcap_plane *out);
/* For a frame that has nothing for it. */
void transfer_skip(transfer *self);
/* How many copies the graph has for it. */
int transfer_count_tasks(const transfer *self);
/* Makes sure of so many copies, and switches off those that this frame does not use. They then copy
 * `spare`, so that the graph has their nodes and switching them on is a node update. */
tfcap_status transfer_rest_unused(transfer *self, int count, SpanLayout spare);
/* Adds the task of its first copy, without work, unless it has that. */
tfcap_status transfer_add_task(transfer *self);
/* Makes the kernels that write `output` wait for the copies of this input. */
tfcap_status transfer_precede(const transfer *self, const transfer *output);
/* Uses it up to the first memory that kernels cannot reach. Too late once a frame has
 * been prepared, even one that was then refused. */
void transfer_use_kernel(transfer *self, copy_kernel chosen);
/* Makes its first copy wait for that of `earlier`. */
tfcap_status transfer_follow(transfer *self, transfer *earlier);
/* Adds them to the counts of copies. */
void transfer_count(const transfer *self, tfcap_filter_stats *stats);
/* Hands a staged output over, after the launch. */
void transfer_finish(const transfer *self);
