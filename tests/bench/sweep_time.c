#include "sweep_time.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TRY(call)                        \
  do {                                   \
    tfcap_status tried = (call);         \
    if (tried != TFCAP_OK) return tried; \
  } while (0)

enum { BATCHES = 5, FRAME_ALIGNMENT = 512 };
/* In microseconds. A slow filter gets two lone frames, and a very slow one only the first. */
enum { SLOW = 50000, VERY_SLOW = 300000, LONGEST_WAIT_FOR_SAMPLE = 100000 };

static double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec * 1e-3;
}

/* Memory */

static void block_clear(tfcap_device *device, device_block *block) {
  tfcap_free(device, TFCAP_MEMORY_DEVICE, block->data);
  *block = (device_block){0};
}

/* A block is kept from row to row, and replaced only by a larger one. */
static tfcap_status block_reserve(tfcap_device *device, device_block *block, size_t bytes) {
  if (bytes <= block->bytes) return TFCAP_OK;
  block_clear(device, block);
  TRY(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, bytes, (void **)&block->data));
  block->bytes = bytes;
  return TFCAP_OK;
}

static tfcap_status upload(tfcap_graph *graph, const device_block *block, const void *from) {
  TRY(tfcap_memcpy(tfcap_add(graph, "upload"), block->data, from, block->bytes));
  TRY(tfcap_run(graph, NULL));
  return tfcap_wait(graph);
}

static tfcap_status reserve_inputs(bench *self, size_t bytes) {
  if (bytes <= self->inputs.bytes) return TFCAP_OK;
  TRY(block_reserve(self->device, &self->inputs, bytes));
  size_t words = bytes / sizeof(uint64_t) + 1;
  g_autofree uint64_t *noise = g_new(uint64_t, words);
  uint64_t state = 0x9e3779b97f4a7c15U;
  for (size_t i = 0; i < words; i++) { /* Marsaglia's xorshift generator. */
    state ^= state << 13;
    state ^= state >> 7;
    noise[i] = state ^= state << 17;
  }
  tfcap_graph *graph = tfcap_graph_new(self->device);
  tfcap_status status = upload(graph, &self->inputs, noise);
  tfcap_graph_free(graph);
  if (status != TFCAP_OK) block_clear(self->device, &self->inputs);
  return status;
}

/* Copies the inputs to the outputs a few times, and gives the bytes moved in a microsecond. */
static double copy_speed(const bench *self) {
  enum { COPIES = 10 };
  bool gpu = tfcap_device_backend(self->device) == TFCAP_BACKEND_CUDA;
  size_t bytes = self->inputs.bytes;
  double start = now_us();
  for (int i = 0; i < COPIES; i++) {
    if (!gpu)
      memcpy(self->outputs.data, self->inputs.data, bytes);
    else if (cudaMemcpyAsync(self->outputs.data, self->inputs.data, bytes, cudaMemcpyDefault, NULL))
      return 0;
  }
  if (gpu && cudaDeviceSynchronize()) return 0;
  return 2.0 * COPIES * (double)bytes / (now_us() - start);
}

tfcap_status bench_start(bench *self) {
  /* Twice the minimum also holds the inputs of 2160p RGBA, so they need not be filled again. */
  TRY(reserve_inputs(self, 2 * self->least_input_bytes));
  TRY(block_reserve(self->device, &self->outputs, self->inputs.bytes));
  for (int i = 0; i < BATCHES; i++)
    self->copy_bytes_per_us = fmax(self->copy_bytes_per_us, copy_speed(self));
  return TFCAP_OK;
}

void bench_clear(bench *self) {
  block_clear(self->device, &self->inputs);
  block_clear(self->device, &self->outputs);
}

/* Frames */

/* Where the planes lie in each of a block's frames. */
typedef struct {
  int planes;
  size_t offsets[TFCAP_MAX_PLANES], strides[TFCAP_MAX_PLANES];
  size_t bytes; /* Of a frame, with its padding. */
  size_t step;  /* From one frame to the next. */
  size_t count; /* Of frames. */
} layout;

static tfcap_status layout_init(layout *self, const tfcap_media *media, size_t padding,
                                size_t least_bytes) {
  /* Only the distances between the planes are wanted, so any address will do. */
  char *start = (char *)self;
  size_t unpadded_bytes = tfcap_media_bytes(media);
  tfcap_plane unpadded[TFCAP_MAX_PLANES + 1] = {{0}};
  TRY(tfcap_media_planes(media, start, TFCAP_MEMORY_DEVICE, unpadded));
  *self = (layout){.bytes = padding};
  for (const tfcap_plane *plane = unpadded; plane->data; plane++, self->planes++) {
    size_t from = (size_t)((char *)plane->data - start);
    size_t to = plane[1].data ? (size_t)((char *)plane[1].data - start) : unpadded_bytes;
    size_t rows = media->rank ? 0 : (to - from) / plane->stride;
    self->offsets[self->planes] = self->bytes;
    self->strides[self->planes] = plane->stride + (rows ? padding : 0);
    self->bytes += to - from + rows * padding;
  }
  self->step = (self->bytes / FRAME_ALIGNMENT + 1) * FRAME_ALIGNMENT;
  self->count = MAX(FRAMES_IN_FLIGHT, least_bytes / self->step + 1);
  return TFCAP_OK;
}

static void layout_frame(const layout *self, const device_block *block, size_t number,
                         tfcap_plane *out) {
  char *frame = block->data + number % self->count * self->step;
  for (int i = 0; i < self->planes; i++)
    out[i] = (tfcap_plane){frame + self->offsets[i], self->strides[i],
                           self->bytes - self->offsets[i], TFCAP_MEMORY_DEVICE};
}

/* Timing */

typedef struct {
  const bench *shared;
  const workload *work;
  layout in, out;
  size_t submitted;
} run;

static tfcap_status submit(run *self) {
  size_t number = self->submitted++;
  tfcap_frame frame = {sizeof frame, .number = (int)number, .time = (double)number / 60,
                       .arrays = self->work->array, .num_arrays = self->work->array ? 1 : 0};
  frame.overlays = self->work->overlay.data ? &self->work->overlay : NULL;
  frame.num_overlays = frame.overlays != NULL;
  if (self->work->input.interlaced && number % 2) frame.flags = TFCAP_FRAME_SECOND_FIELD;
  layout_frame(&self->in, &self->shared->inputs, number, frame.in);
  layout_frame(&self->out, &self->shared->outputs, number, frame.out);
  return tfcap_filter_submit(self->work->filter, &frame);
}

/* Runs a batch from an empty filter to an empty filter, and gives the time for each frame. */
static tfcap_status time_batch(run *self, size_t frames, double *us) {
  double start = now_us();
  for (size_t sent = 0, received = 0; received < frames; received++) {
    for (; sent < frames && sent - received < FRAMES_IN_FLIGHT; sent++) TRY(submit(self));
    TRY(tfcap_filter_receive(self->work->filter, true, NULL));
  }
  *us = (now_us() - start) / (double)frames;
  return TFCAP_OK;
}

static tfcap_filter_stats stats_of(const run *self) {
  tfcap_filter_stats stats = {sizeof stats};
  (void)tfcap_filter_get_stats(self->work->filter, &stats);
  return stats;
}

/* Runs one frame, and gives its time on the device. The filter times only some frames; for the
 * others, the host's clock gives an upper bound. */
static tfcap_status time_lone_frame(run *self, double *us) {
  tfcap_filter_stats before = stats_of(self);
  TRY(time_batch(self, 1, us));
  tfcap_filter_stats after = stats_of(self);
  if (after.timed_frames == before.timed_frames + 1)
    *us = (double)(after.device_ns - before.device_ns) / 1e3;
  return TFCAP_OK;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Gives the median of the lone frames that the filter times. `us` stays if it times none soon. */
static tfcap_status time_until_sampled(run *self, double *us) {
  const uint64_t before = stats_of(self).timed_frames;
  const double deadline = now_us() + LONGEST_WAIT_FOR_SAMPLE;
  double samples[BATCHES];
  size_t count = 0;
  for (; count < BATCHES && now_us() < deadline; count = stats_of(self).timed_frames - before)
    TRY(time_lone_frame(self, &samples[count]));
  qsort(samples, count, sizeof *samples, compare_doubles);
  if (count) *us = samples[count / 2];
  return TFCAP_OK;
}

static tfcap_status time_batches(run *self, figures *out) {
  double us[BATCHES], budget = self->shared->budget_us;
  TRY(time_batch(self, FRAMES_IN_FLIGHT, &us[0]));
  /* The first batch tells how many frames fit in the budget. If it has used up the budget, it is
   * the only one. */
  double rounds = budget / (us[0] * FRAMES_IN_FLIGHT);
  out->batches = rounds < 1 ? 1 : rounds < BATCHES ? 3 : BATCHES;
  size_t frames = FRAMES_IN_FLIGHT * (size_t)fmax(1, rounds / BATCHES);
  for (unsigned i = frames == FRAMES_IN_FLIGHT; i < out->batches; i++)
    TRY(time_batch(self, frames, &us[i]));
  qsort(us, out->batches, sizeof *us, compare_doubles);
  out->us = us[out->batches / 2];
  /* The slowest and the fastest batch are left out, as far as there are enough. */
  out->noise = (us[(out->batches - 1) * 3 / 4] - us[out->batches / 4]) / out->us;
  return TFCAP_OK;
}

static tfcap_status time_frames(run *self, figures *out) {
  double warm_up_us = 0;
  TRY(time_lone_frame(self, &out->lone_us));
  if (out->lone_us > SLOW && out->lone_us < VERY_SLOW) TRY(time_lone_frame(self, &out->lone_us));
  out->us = out->lone_us;
  if (out->lone_us > SLOW) return TFCAP_OK;

  /* Each slot of the filter builds its graph and allocates its memory with its first frame. */
  TRY(time_batch(self, FRAMES_IN_FLIGHT, &warm_up_us));
  TRY(time_lone_frame(self, &out->lone_us));
  if (self->work->exact_lone_frame) TRY(time_until_sampled(self, &out->lone_us));
  return time_batches(self, out);
}

tfcap_status bench_time(bench *self, const workload *work, figures *out) {
  run timed = {self, work};
  tfcap_media output = {sizeof output};
  TRY(tfcap_filter_output(work->filter, 0, &output));
  TRY(layout_init(&timed.in, &work->input, work->padding, self->least_input_bytes));
  TRY(layout_init(&timed.out, &output, work->padding, 0));
  TRY(reserve_inputs(self, timed.in.count * timed.in.step));
  TRY(block_reserve(self->device, &self->outputs, timed.out.count * timed.out.step));
  TRY(time_frames(&timed, out));

  tfcap_device_counters counters = {sizeof counters};
  TRY(tfcap_device_get_counters(self->device, &counters));
  out->device_bytes =
      (double)counters.device_bytes - (double)(self->inputs.bytes + self->outputs.bytes);
  out->kernels = stats_of(&timed).kernels;
  out->copy_us = (double)(tfcap_media_bytes(&work->input) + tfcap_media_bytes(&output)) /
                 self->copy_bytes_per_us;
  return TFCAP_OK;
}
