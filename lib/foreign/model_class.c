#include "foreign/model_class.h"

#include "foreign/model_session.h"
#include "foreign/onnx_model.h"

typedef struct {
  tfcap_task *task;
  const model *model;
  model_session *session;
  model_job job;
  bool has_work;
  int code; /* What the latest run on the CPU device returned, until the frame is received. */
} model_instance;

static tfcap_status open_model(foreign_code *code) {
  code->never_overlaps = true; /* A session has one workspace. */
  return code->model ? TFCAP_OK : onnx_model_load(code->path, &code->model);
}

static tfcap_status load(const foreign_code *code, tfcap_device *device, const signature *tensors,
                         foreign_loaded *out) {
  model_session *session = NULL;
  TRY(model_session_open(code->model, device, tensors, code->captures, &session));
  out->session = session;
  out->runs_apart = model_session_runs_apart(session);
  return TFCAP_OK;
}

static void unload(void *session) { model_session_close(session); }

static tfcap_status instance_new(const foreign_code *code, const foreign_loaded *loaded,
                                 tfcap_task *task, const tfcap_launch *launch G_GNUC_UNUSED,
                                 void **out) {
  model_instance *self = *out = g_new(model_instance, 1);
  *self = (model_instance){task, code->model, loaded->session};
  return TFCAP_OK;
}

static void instance_free(void *instance, tfcap_device *device G_GNUC_UNUSED) { g_free(instance); }

static int enqueue(tfcap_stream stream, void *data) {
  model_instance *self = data;
  return model_session_enqueue(self->session, &self->job, stream);
}

static void run_on_host(void *data) {
  model_instance *self = data;
  self->code = model_session_call(self->session, &self->job);
}

static bool have_moved(const signature *before, const signature *now) {
  bool moved = before->outputs->data != now->outputs->data;
  for (int i = 0; i < now->num_inputs; i++) moved |= before->inputs[i].data != now->inputs[i].data;
  return moved;
}

static tfcap_status update(void *instance, const foreign_frame *frame) {
  model_instance *self = instance;
  tfcap_device *device = tfcap_graph_device(tfcap_task_graph(self->task));
  if (self->has_work && !have_moved(&self->job.tensors, frame->tensors)) return TFCAP_OK;
  model_job_init(&self->job, frame->tensors, device);
  if (!model_session_runs_apart(self->session))
    TRY(tfcap_device_backend(device) == TFCAP_BACKEND_CPU
            ? tfcap_host(self->task, run_on_host, self)
            : tfcap_on(self->task, enqueue, self));
  self->has_work = true;
  return TFCAP_OK;
}

static tfcap_status run_apart(void *instance, tfcap_stream stream) {
  model_instance *self = instance;
  return model_session_run(self->session, &self->job, stream);
}

static tfcap_status finish(void *instance) {
  model_instance *self = instance;
  const int code = self->code;
  self->code = 0;
  return model_status(self->model, &self->job, code);
}

const foreign_class model_class = {.always_writes = true,
                                   .keeps_addresses = true,
                                   .fills_outputs = true,
                                   .open = open_model,
                                   .load = load,
                                   .unload = unload,
                                   .instance_new = instance_new,
                                   .update = update,
                                   .run_apart = run_apart,
                                   .finish = finish,
                                   .instance_free = instance_free};
