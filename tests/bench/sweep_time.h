/* Times a filter on random frames in device memory. */
#ifndef TFCAP_BENCH_SWEEP_TIME_H
#define TFCAP_BENCH_SWEEP_TIME_H

#include <glib.h>
#include <tfcap/filter.h>

enum { FRAMES_IN_FLIGHT = 8 };

typedef struct {
  char *data;
  size_t bytes;
} device_block;

/* What all rows share. The caller sets the first three fields, and zeroes the others. */
typedef struct {
  tfcap_device *device;
  double budget_us;         /* About how long a row's batches take together. */
  size_t least_input_bytes; /* More than the GPU's cache holds. */
  double copy_bytes_per_us; /* Read and written by a copy in device memory; 0 if that failed. */
  device_block inputs, outputs;
} bench;

typedef struct {
  tfcap_filter *filter; /* It takes FRAMES_IN_FLIGHT frames, and has had none yet. */
  tfcap_media input;
  size_t padding;           /* Bytes before each frame and after each of its rows. */
  const tfcap_array *array; /* Travels with each frame, unless it is NULL. */
  bool exact_lone_frame;    /* `lone_us` is the median of a few frames that the filter timed. */
  tfcap_overlay overlay;    /* On each frame, unless it is zeros. */
} workload;

typedef struct {
  double us;        /* A frame's share of a batch, in the median batch. */
  double noise;     /* The spread of the middle batches, as a share of `us`. */
  unsigned batches; /* 0 for a filter so slow that `us` is the time of a lone frame. */
  double lone_us;   /* The device's time for a frame with no other in flight. */
  double copy_us;   /* The input's and the output's bytes, at the speed of a copy. */
  unsigned kernels;
  double device_bytes; /* All that the library holds on the device, other than the frames. */
} figures;

/* Allocates and fills the inputs, and times the copy. */
tfcap_status bench_start(bench *self);
tfcap_status bench_time(bench *self, const workload *work, figures *out);
void bench_clear(bench *self);

#endif
