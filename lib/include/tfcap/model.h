/* Lets an application run a model with an inference engine of its own. Fill in a tfcap_model and
 * give it to tfcap_program_new. The graph text then runs it as `model(NAME)`. An ONNX file needs
 * none of this. device.h has the conventions. */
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

/* A model's callbacks. Those that return an int return 0 for success, and can explain a failure in
 * `job->error`. They are called from any thread, and on a GPU with the device's context current.
 * Calls for one session never overlap, and neither does the work that they enqueue. */
typedef struct tfcap_model {
  size_t size;
  const char *name; /* The NAME in `model(NAME)`. */
  void *data;       /* Passed to `describe`, `open` and `release`. */
  /* Describes the outputs for inputs of the job's types and shapes. The inputs have no data.
   * `outputs` has room for TFCAP_MAX_TENSORS: set `num_outputs`, and give each output its type,
   * rank, shape and, if it has one, its name. Your strings have to stay valid after the call, until
   * `describe` is called again. The library remembers the answer. */
  int (*describe)(void *data, tfcap_model_job *job);
  /* Starts a session, which serves one filter and all its frames in flight. The job's tensors have
   * no data yet, and keep their shapes in all runs. If `open` is NULL, `data` is used as the
   * session. */
  int (*open)(void *data, tfcap_model_job *job, void **session);
  /* Fills the outputs, and leaves the inputs as they are. On the CPU device, it is called for each
   * frame and must not call tfcap.
   *
   * On a GPU, it puts its work on `job->stream`. It is called a few times to warm up, and then once
   * under stream capture for each frame in flight. If it fails under capture, or copies host memory
   * there, it is instead called for every frame, between two launches. */
  int (*run)(void *session, tfcap_model_job *job);
  /* Ends a session, once its work has finished. It may be NULL. */
  void (*close)(void *session);
  /* Is called with `data` once no program or filter uses the model. It may be NULL. */
  tfcap_release_fn release;
} tfcap_model;

typedef struct tfcap_program_config {
  size_t size;
  const char *text, *path; /* With a path, the text is read from that file. */
  /* The structs are copied, and the program takes over each model's `data`. Even if
   * tfcap_program_new fails, it calls each model's `release`, unless that model's `size` is
   * wrong. */
  const tfcap_model *const *models;
  size_t num_models;
} tfcap_program_config;

/* Makes a program as tfcap_program_parse or tfcap_program_load does, with these models. */
TFCAP_API tfcap_status tfcap_program_new(const tfcap_program_config *config, tfcap_program **out);

/* Loads the program's ONNX files onto the device now, so that its next filter there is made
 * sooner. */
TFCAP_API tfcap_status tfcap_program_load_models(tfcap_program *program, tfcap_device *device);

#ifdef __cplusplus
}
#endif

#endif
