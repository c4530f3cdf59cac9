/* The interface of a shared library that graph text runs as `capture('libmine.so', name=fft)`. The
 * library exports
 *
 *     const tfcap_capture_calls fft = {sizeof fft, create, enqueue, destroy};
 *
 * (in C++ as extern "C"), and need not link libtfcap. Each frame in flight has an instance of its
 * own. The calls come from any thread, one at a time for an instance, with the device's context
 * current. */
#ifndef TFCAP_CAPTURE_H
#define TFCAP_CAPTURE_H

#include <tfcap/filter.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TFCAP_MAX_TENSORS 16 /* The most outputs of one `capture` or `model`. */

/* An array in device memory, without padding. Its dimensions go from the slowest to the fastest. */
typedef struct tfcap_tensor {
  size_t size;
  const char *name, *type; /* The type is spelt as in graph text, such as "float32". */
  void *data;
  int rank;
  size_t shape[TFCAP_MAX_RANK];
} tfcap_tensor;

/* Describes an instance's work. tfcap owns it, and it lasts as long as the instance. */
typedef struct tfcap_capture_job {
  size_t size;
  const tfcap_media *input, *output;
  /* Device memory that keeps its address, with no padding in rows or between planes. `out` is
   * zeroed before each frame. Do not change `in`. */
  const void *in;
  void *out;
  size_t in_bytes, out_bytes;
  const tfcap_arg *const *args; /* The stage's `args`, as a kernel would get them. */
  size_t num_args;
  const char *options; /* The stage's `options`, or "". */
  tfcap_stream stream; /* It differs from call to call. */

  /* Your calls may set these two. A frame of another size normally gets a new instance. If `create`
   * sets `any_size`, that happens only when the buffers have to grow. */
  bool any_size;
  char error[256]; /* Why a call failed. */

  /* If the stage's `output` is a list of arrays, these describe them. The first one's data is
   * `out`, and all are zeroed before each frame. Without such a list, `num_outputs` is 0. */
  const tfcap_tensor *const *outputs;
  size_t num_outputs;
} tfcap_capture_job;

typedef enum tfcap_capture_flags {
  /* Set this if the instances share something, such as a workspace. The work of each instance then
   * waits for the one before. */
  TFCAP_CAPTURE_NEVER_OVERLAPS = 1,
} tfcap_capture_flags;

/* `create` and `enqueue` return 0 for success. */
typedef struct tfcap_capture_calls {
  size_t size;
  /* Makes an instance, with its plans, handles and allocations. The other calls get what it stores
   * in `*instance`. It may be NULL. */
  int (*create)(tfcap_capture_job *job, void **instance);
  /* Puts a frame's work on `job->stream`, which is being captured: it must not allocate or
   * synchronize. It is called once, and again only when something has changed. */
  int (*enqueue)(void *instance, tfcap_capture_job *job);
  /* Frees an instance, once its work has finished. It may be NULL. */
  void (*destroy)(void *instance);
  uint64_t flags; /* A combination of tfcap_capture_flags. */
} tfcap_capture_calls;

#ifdef __cplusplus
}
#endif

#endif
