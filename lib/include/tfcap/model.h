/* Models that an application gives to a program, whose text then runs them as `model(NAME)`. An ONNX file
 * needs none of this. device.h has the conventions. */
#ifndef TFCAP_MODEL_H
#define TFCAP_MODEL_H

#include <tfcap/capture.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a model is asked to do. The library owns it, and it lasts until the call returns. */
typedef struct tfcap_model_job {
  size_t size;
  /* The first input has no name. The others have those that the graph text gives them. */
  const tfcap_tensor *const *inputs;
  tfcap_tensor *const *outputs;
  size_t num_inputs, num_outputs;
  tfcap_device *device; /* NULL in `describe`. */
  tfcap_stream stream;  /* In `run` on a GPU. It differs from call to call. */
  bool is_capturing; /* That stream is being captured, so `run` must not allocate or synchronize. */
  char error[1024];  /* Yours to set: why a call failed. */
} tfcap_model_job;

/* Its calls return 0 for success. They come from any thread, and on a GPU with the device's context
 * current. Calls for one session never overlap, and neither does the work that they enqueue. */
typedef struct tfcap_model {
  size_t size;
  const char *name;
  void *data;
  /* Says what it makes of inputs of these types and shapes, which have no data. `outputs` has room for
   * TFCAP_MAX_TENSORS: set `num_outputs`, and the type, rank, shape and any name of each. The strings are
   * copied before `describe` is called again. The library remembers the answer. */
  int (*describe)(void *data, tfcap_model_job *job);
  /* May be NULL, and `data` is then the session. Starts a session for one filter, however many frames that
   * has in flight. The job's tensors have no data, and their shapes stay the same in all runs. */
  int (*open)(void *data, tfcap_model_job *job, void **session);
  /* Fills the outputs, and leaves the inputs as they are. The CPU device calls it for each frame, and it
   * must not call tfcap there.
   *
   * On a GPU it puts that work on `job->stream`. It is called a few times to warm up, and then under
   * capture for each frame in flight. If it fails under capture, or copies host memory there, it is called
   * for each frame instead, between two launches. */
  int (*run)(void *session, tfcap_model_job *job);
  /* May be NULL. The session's work has finished. */
  void (*close)(void *session);
  /* May be NULL. Gets `data` once no program or filter uses the model. */
  tfcap_release_fn release;
} tfcap_model;

typedef struct tfcap_program_config {
  size_t size;
  const char *text, *path; /* With a path, the text is read from that file. */
  /* They are copied. Each is released even if the call fails, unless its `size` is wrong. */
  const tfcap_model *const *models;
  size_t num_models;
} tfcap_program_config;

/* As tfcap_program_parse or tfcap_program_load. */
TFCAP_API tfcap_status tfcap_program_new(const tfcap_program_config *config, tfcap_program **out);

/* Loads the program's ONNX files onto the device now, so that its next filter there is made sooner. */
TFCAP_API tfcap_status tfcap_program_load_models(tfcap_program *program, tfcap_device *device);

#ifdef __cplusplus
}
#endif

#endif
