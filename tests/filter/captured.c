/* A library for `capture`, with structs that are right and wrong. */
#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <tfcap/capture.h>

atomic_int creations, enqueues, destructions;

static int create(tfcap_capture_job *job, void **instance) {
  if (strcmp(job->options, "refuse") == 0) {
    (void)snprintf(job->error, sizeof job->error, "no licence");
    return 7;
  }
  job->any_size = strcmp(job->options, "any-size") == 0;
  *instance = job;
  creations++;
  return 0;
}

/* Swaps the halves of its input, and sets the first byte to its argument if it has one. */
static int enqueue(void *instance, tfcap_capture_job *job) {
  size_t half = job->in_bytes / 2;
  enqueues++;
  if (instance != job || strcmp(job->options, "fail") == 0) {
    (void)snprintf(job->error, sizeof job->error, "out of tune");
    return 3;
  }
  if (strcmp(job->options, "synchronize") == 0) return (int)cudaStreamSynchronize(job->stream);
  if (strcmp(job->options, "stream-0") == 0)
    return (int)cudaMemcpyAsync(job->out, job->in, job->in_bytes, cudaMemcpyDefault, NULL);
  return cudaMemcpyAsync(job->out, (const char *)job->in + half, half, cudaMemcpyDefault,
                         job->stream) ||
         cudaMemcpyAsync((char *)job->out + half, job->in, half, cudaMemcpyDefault, job->stream) ||
         (job->num_args &&
          cudaMemsetAsync(job->out, *(const int *)job->args[0]->value, 1, job->stream));
}

static void destroy(void *instance) { destructions += instance != NULL; }

const tfcap_capture_calls swap = {32 /* As built for 1.0. */, create, enqueue, destroy};
/* Gives its input as the first output, and leaves the first byte of the second as it finds it. */
static int enqueue_two(void *instance, tfcap_capture_job *job) {
  if (instance != job || job->num_outputs != 2 || job->outputs[0]->data != job->out ||
      strcmp(job->outputs[1]->name, "rest") != 0)
    return 1;
  const tfcap_tensor *rest = job->outputs[1];
  return cudaMemcpyAsync(job->out, job->in, job->in_bytes, cudaMemcpyDefault, job->stream) ||
         cudaMemsetAsync((char *)rest->data + 1, 7, rest->shape[0] - 1, job->stream);
}

const tfcap_capture_calls two = {sizeof two, create, enqueue_two, destroy,
                                 TFCAP_CAPTURE_NEVER_OVERLAPS};
const tfcap_capture_calls too_small = {sizeof(size_t), create, enqueue, destroy};
const tfcap_capture_calls idle = {sizeof idle};
int a_function(void) { return 0; }
