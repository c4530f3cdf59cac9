#include "foreign/onnx_session.h"

#include "device/device.h"
#include "foreign/signature.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(onnx_session, onnx_session_free)

/* The runtime calls cudaSetDevice, which would leave any other context for the primary one. */
static tfcap_status check_context(tfcap_device *gpu) {
  g_autoptr(tfcap_device) primary = NULL;
  TRY(tfcap_device_open(TFCAP_BACKEND_CUDA, tfcap_device_index(gpu), &primary));
  if (tfcap_device_context(primary) == tfcap_device_context(gpu)) return TFCAP_OK;
  return FAIL(
      TFCAP_ERROR_UNSUPPORTED,
      "ONNX Runtime works only in the GPU's primary CUDA context, and this device has another");
}

/* With its own CUDA graphs switched on, the runtime would launch one inside our capture, and
 * abort. */
static tfcap_status set_up_cuda(const onnx_session *self, OrtCUDAProviderOptionsV2 *cuda,
                                OrtSessionOptions *options) {
  g_autofree char *index = g_strdup_printf("%d", tfcap_device_index(self->device));
  const char *const keys[] = {"device_id", "enable_cuda_graph"}, *const values[] = {index, "0"};
  TRY(ORT(UpdateCUDAProviderOptions(cuda, keys, values, G_N_ELEMENTS(keys))));
  TRY(ORT(UpdateCUDAProviderOptionsWithValue(cuda, "user_compute_stream", self->stream)));
  return ORT(SessionOptionsAppendExecutionProvider_CUDA_V2(options, cuda));
}

static tfcap_status add_cuda_provider(const onnx_session *self, OrtSessionOptions *options) {
  OrtCUDAProviderOptionsV2 *cuda = NULL;
  tfcap_status status = ORT(CreateCUDAProviderOptions(&cuda));
  if (status == TFCAP_OK) status = set_up_cuda(self, cuda, options);
  if (cuda) ort->ReleaseCUDAProviderOptions(cuda);
  if (status == TFCAP_OK) return status;
  error_prefix("ONNX Runtime has no working CUDA provider; set TFCAP_ONNXRUNTIME to the library of "
               "onnxruntime-gpu, or use the CPU device");
  return TFCAP_ERROR_UNSUPPORTED;
}

static tfcap_status use_gpu(onnx_session *self, tfcap_device *gpu, OrtSessionOptions *options) {
  TRY(check_context(gpu));
  self->device = tfcap_device_ref(gpu);
  TRY(gpu->ops->stream_new(gpu, &self->stream));
  TRY(gpu->ops->event_new(gpu, 0, &self->link));
  return add_cuda_provider(self, options);
}

tfcap_status onnx_session_new(const char *path, tfcap_device *gpu, onnx_session **out) {
  g_autoptr(onnx_session) self = g_new0(onnx_session, 1);
  g_autoptr(OrtSessionOptions) options = NULL;
  TRY(ORT(CreateSessionOptions(&options)));
  /* Otherwise the runtime's idle threads would spin, and take the cores from the rest of the
   * pipeline. */
  TRY(ORT(AddSessionConfigEntry(options, "session.intra_op.allow_spinning", "0")));
  if (gpu) TRY(use_gpu(self, gpu, options));
  TRY(ORT(CreateMemoryInfo(gpu ? "Cuda" : "Cpu", OrtDeviceAllocator,
                           gpu ? tfcap_device_index(gpu) : 0, OrtMemTypeDefault, &self->memory)));
  TRY_AT(ORT(CreateSession(ort_env, path, options, &self->loaded)),
         "ONNX Runtime cannot load the model");
  *out = g_steal_pointer(&self);
  return TFCAP_OK;
}

static void release_loaded(void *session) { ort->ReleaseSession(session); }

void onnx_session_free(onnx_session *self) {
  if (!self) return;
  tfcap_device *gpu = self->device;
  if (self->loaded && (!gpu || tfcap_device_call(gpu, release_loaded, self->loaded) != TFCAP_OK))
    release_loaded(self->loaded);
  if (self->memory) ort->ReleaseMemoryInfo(self->memory);
  if (gpu) {
    if (self->link) gpu->ops->event_free(gpu, self->link);
    if (self->stream) gpu->ops->stream_free(gpu, self->stream);
  }
  tfcap_device_unref(gpu);
  g_free(self);
}

/* The arguments of one run. */
typedef struct {
  const onnx_port *matched[MAX_MODEL_INPUTS]; /* The port of each input. */
  const char *input_names[MAX_MODEL_INPUTS], *output_names[TFCAP_MAX_TENSORS];
  /* The runtime allocates an output that is NULL. */
  OrtValue *inputs[MAX_MODEL_INPUTS], *outputs[TFCAP_MAX_TENSORS];
  void *zeros[MAX_MODEL_INPUTS]; /* For inputs without data. */
} run_values;

static void run_values_clear(run_values *self) {
  for (int i = 0; i < MAX_MODEL_INPUTS; i++) ort->ReleaseValue(self->inputs[i]);
  for (int i = 0; i < TFCAP_MAX_TENSORS; i++) ort->ReleaseValue(self->outputs[i]);
  for (int i = 0; i < MAX_MODEL_INPUTS; i++) g_free(self->zeros[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_values, run_values_clear)

static tfcap_status wrap(const onnx_session *self, const onnx_port *port, const tfcap_tensor *array,
                         void *data, OrtValue **out) {
  int64_t shape[TFCAP_MAX_RANK];
  const bool is_number = port->rank == 0 && array->rank == 1 && *array->shape == 1;
  for (int i = 0; i < array->rank; i++) shape[i] = (int64_t)array->shape[i];
  return ORT(CreateTensorWithDataAsOrtValue(self->memory, data, tensor_bytes(array), shape,
                                            is_number ? 0 : (size_t)array->rank, port->element,
                                            out));
}

static tfcap_status wrap_inputs(const onnx_session *self, const onnx_ports *ports,
                                const tfcap_model_job *job, run_values *values) {
  TRY(onnx_ports_match(ports, job, values->matched));
  for (size_t i = 0; i < job->num_inputs; i++) {
    const tfcap_tensor *given = job->inputs[i];
    void *data = given->data;
    if (!data) data = values->zeros[i] = g_try_malloc0(tensor_bytes(given));
    if (!data) return FAIL(TFCAP_ERROR_OUT_OF_MEMORY, "there is no memory for a trial run");
    values->input_names[i] = values->matched[i]->name;
    TRY(wrap(self, values->matched[i], given, data, &values->inputs[i]));
  }
  return TFCAP_OK;
}

static tfcap_status run(const onnx_session *self, const tfcap_model_job *job, run_values *values) {
  g_autoptr(OrtRunOptions) options = NULL;
  for (size_t i = 0; i < job->num_outputs; i++) values->output_names[i] = job->outputs[i]->name;
  TRY(ORT(CreateRunOptions(&options)));
  if (job->is_capturing)
    TRY(ORT(AddRunConfigEntry(options, "disable_synchronize_execution_providers", "1")));
  return ORT(Run(self->loaded, options, values->input_names,
                 (const OrtValue *const *)values->inputs, job->num_inputs, values->output_names,
                 job->num_outputs, values->outputs));
}

/* Makes later work on `to` wait for all that is on `from`. Under capture, that forks or joins. */
static tfcap_status tie_streams(const onnx_session *self, tfcap_stream from, tfcap_stream to) {
  tfcap_device *gpu = self->device;
  if (!gpu) return TFCAP_OK;
  TRY(gpu->ops->event_record(gpu, self->link, from));
  return gpu->ops->stream_wait(gpu, to, self->link);
}

tfcap_status onnx_session_run(const onnx_session *self, const onnx_ports *ports,
                              const tfcap_model_job *job) {
  g_auto(run_values) values = {0};
  TRY(wrap_inputs(self, ports, job, &values));
  for (size_t i = 0; i < job->num_outputs; i++)
    TRY(wrap(self, onnx_port_at(ports->outputs, i), job->outputs[i], job->outputs[i]->data,
             &values.outputs[i]));
  TRY(tie_streams(self, job->stream, self->stream));
  const tfcap_status status = run(self, job, &values);
  g_autofree char *why = status == TFCAP_OK ? NULL : g_strdup(tfcap_last_error());
  /* The streams are joined even after an error, so that a capture can end. */
  const tfcap_status joined = tie_streams(self, self->stream, job->stream);
  if (!why) return joined;
  /* A shape that was measured on zeros may not fit other data, so the error suggests that cause.
   * During a capture it does not, because the likelier cause is then the capture itself. */
  if (job->is_capturing || onnx_ports_tell_shapes(ports, values.matched, job))
    return FAIL(TFCAP_ERROR_CALLBACK, "%s", why);
  return FAIL(TFCAP_ERROR_CALLBACK,
              "the run failed, perhaps because the shape of an output depends on the data: %s",
              why);
}

static tfcap_status measure(const OrtValue *made, tfcap_tensor *out) {
  g_autoptr(OrtTensorTypeAndShapeInfo) info = NULL;
  int64_t shape[TFCAP_MAX_RANK];
  size_t rank = 0;
  TRY(ORT(GetTensorTypeAndShape(made, &info)));
  TRY(ORT(GetDimensionsCount(info, &rank)));
  if (rank > TFCAP_MAX_RANK)
    return FAIL(TFCAP_ERROR_LIMIT, "it is past the limit of %d dimensions", TFCAP_MAX_RANK);
  TRY(ORT(GetDimensions(info, shape, rank)));
  out->rank = (int)rank;
  for (size_t i = 0; i < rank; i++) {
    out->shape[i] = (size_t)shape[i];
    if (shape[i] == 0)
      return FAIL(TFCAP_ERROR_UNSUPPORTED,
                  "its size depends on what the model finds; export the model without its own "
                  "thresholds and NMS, or with outputs of a fixed size");
  }
  return TFCAP_OK;
}

tfcap_status onnx_session_measure(const onnx_session *self, const onnx_ports *ports,
                                  tfcap_model_job *job) {
  g_auto(run_values) values = {0};
  TRY(wrap_inputs(self, ports, job, &values));
  TRY_AT(run(self, job, &values), "a trial run on zeros failed");
  for (size_t i = 0; i < job->num_outputs; i++)
    TRY_AT(measure(values.outputs[i], job->outputs[i]), "its output '%s'", job->outputs[i]->name);
  return TFCAP_OK;
}
