#include "foreign/model_session.h"

#include "device/device.h"
#include "foreign/replay.h"
#include "log.h"

/* Runtimes choose their kernels and grow their arenas in the first runs, which a capture
 * forbids. */
enum { WARM_UP_RUNS = 5 };

struct model_session {
  model *model;
  tfcap_device *device;
  void *own; /* The session pointer that the model's own calls get. */
  bool is_open, runs_apart;
  /* Marks the end of the latest run outside a graph. NULL on the CPU device. */
  device_event *last_run;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(model_session, model_session_close)

typedef struct {
  model_session *session;
  model_job *job;
  int code;
} calling;

static bool is_on_gpu(const model_session *self) {
  return tfcap_device_backend(self->device) == TFCAP_BACKEND_CUDA;
}

/* Calls `fn` with the device's context current. */
static tfcap_status call_on_device(model_session *self, void (*fn)(void *), model_job *job) {
  calling call = {self, job};
  if (is_on_gpu(self))
    TRY(tfcap_device_call(self->device, fn, &call));
  else
    fn(&call);
  return model_status(self->model, job, call.code);
}

static void call_open(void *data) {
  calling *call = data;
  model_session *self = call->session;
  const tfcap_model *calls = &self->model->calls;
  self->own = calls->data;
  if (calls->open) call->code = calls->open(calls->data, &call->job->shown, &self->own);
  self->is_open = call->code == 0;
}

static void call_run(void *data) {
  calling *call = data;
  call->code = model_session_call(call->session, call->job);
}

static void call_close(void *data) {
  const model_session *self = ((calling *)data)->session;
  self->model->calls.close(self->own);
}

int model_session_call(const model_session *self, model_job *job) {
  *job->shown.error = 0;
  return self->model->calls.run(self->own, &job->shown);
}

int model_session_enqueue(const model_session *self, model_job *job, tfcap_stream stream) {
  job->shown.stream = stream, job->shown.is_capturing = true;
  if (model_status(self->model, job, model_session_call(self, job)) == TFCAP_OK) return 0;
  return tfcap_callback_error(tfcap_last_error());
}

tfcap_status model_session_run(model_session *self, model_job *job, tfcap_stream stream) {
  const device_ops *ops = self->device->ops;
  job->shown.stream = stream, job->shown.is_capturing = false;
  if (self->last_run) TRY(ops->stream_wait(self->device, stream, self->last_run));
  TRY(call_on_device(self, call_run, job));
  return self->last_run ? ops->event_record(self->device, self->last_run, stream) : TFCAP_OK;
}

static int enqueue_trial(tfcap_stream stream, void *data) {
  const calling *call = data;
  return model_session_enqueue(call->session, call->job, stream);
}

static tfcap_status capture_trial(model_session *self, model_job *job, tfcap_graph *graph) {
  struct CUgraph_st *captured = NULL;
  calling call = {self, job};
  TRY(tfcap_on(tfcap_add(graph, "model"), enqueue_trial, &call));
  TRY(tfcap_native_graph(graph, &captured));
  return check_replay(self->device, captured);
}

/* The tensors of `job` have been allocated just for these trial runs. */
static tfcap_status warm_up_and_capture(model_session *self, model_job *job) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(self->device);
  tfcap_stream stream = NULL;
  TRY(tfcap_graph_stream(graph, &stream));
  for (int i = 0; i < WARM_UP_RUNS; i++) TRY(model_session_run(self, job, stream));
  TRY(self->device->ops->event_wait(self->device, self->last_run));
  if (self->runs_apart) return TFCAP_OK;
  const tfcap_status status = capture_trial(self, job, graph);
  if (status == TFCAP_OK || status == TFCAP_ERROR_DEVICE_LOST) return status;
  self->runs_apart = true;
  LOG(WARNING, "model", "'%s' runs between two launches, because it cannot be captured: %s",
      self->model->calls.name, tfcap_last_error());
  return TFCAP_OK;
}

static tfcap_status allocate_tensors(tfcap_device *device, signature *tensors) {
  void *outputs = NULL;
  for (int i = 0; i < tensors->num_inputs; i++)
    TRY(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, tensor_bytes(&tensors->inputs[i]),
                    &tensors->inputs[i].data));
  TRY(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, signature_offset(tensors, tensors->num_outputs),
                  &outputs));
  signature_place_outputs(tensors, outputs);
  return TFCAP_OK;
}

static tfcap_status try_on_zeros(model_session *self, model_job *job) {
  signature *tensors = &job->tensors;
  tfcap_status status = allocate_tensors(self->device, tensors);
  if (status == TFCAP_OK) status = warm_up_and_capture(self, job);
  for (int i = 0; i < tensors->num_inputs; i++)
    tfcap_free(self->device, TFCAP_MEMORY_DEVICE, tensors->inputs[i].data);
  tfcap_free(self->device, TFCAP_MEMORY_DEVICE, tensors->outputs->data);
  return status;
}

tfcap_status model_session_open(model *opened, tfcap_device *device, const signature *tensors,
                                bool captures, model_session **out) {
  g_autoptr(model_session) self = g_new(model_session, 1);
  model_job job;
  *self = (model_session){model_ref(opened), device, .runs_apart = !captures};
  model_job_init(&job, tensors, device);
  TRY(call_on_device(self, call_open, &job));
  if (is_on_gpu(self)) {
    TRY(device->ops->event_new(device, 0, &self->last_run));
    TRY(try_on_zeros(self, &job));
  }
  *out = g_steal_pointer(&self);
  return TFCAP_OK;
}

void model_session_close(model_session *self) {
  if (!self) return;
  if (self->last_run) (void)self->device->ops->event_wait(self->device, self->last_run);
  if (self->is_open && self->model->calls.close) (void)call_on_device(self, call_close, NULL);
  if (self->last_run) self->device->ops->event_free(self->device, self->last_run);
  model_unref(self->model);
  g_free(self);
}

bool model_session_runs_apart(const model_session *self) { return self->runs_apart; }
