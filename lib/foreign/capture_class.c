#include "foreign/capture_class.h"

#include "device/device.h"
#include "foreign/capture_library.h"

#include <string.h>

typedef struct {
  tfcap_task *task;
  const tfcap_capture_calls *calls;
  tfcap_media input, output;
  tfcap_capture_job job;
  const tfcap_arg **args;
  signature tensors;
  const tfcap_tensor *outputs[TFCAP_MAX_TENSORS];
  void *own;
  bool created, captured;
  int code; /* What the library's `create` returned. */
} capture_instance;

static tfcap_status open_library(foreign_code *code) {
  TRY(capture_library_load(code->path, code->name, &code->calls));
  code->never_overlaps = capture_library_flags(code->calls) & TFCAP_CAPTURE_NEVER_OVERLAPS;
  return TFCAP_OK;
}

static tfcap_status load(const foreign_code *code G_GNUC_UNUSED, tfcap_device *device,
                         const signature *tensors G_GNUC_UNUSED,
                         foreign_loaded *out G_GNUC_UNUSED) {
  return device_need_gpu(device, "capture");
}

static tfcap_status instance_new(const foreign_code *code,
                                 const foreign_loaded *loaded G_GNUC_UNUSED, tfcap_task *task,
                                 const tfcap_launch *launch G_GNUC_UNUSED, void **out) {
  capture_instance *self = *out = g_new(capture_instance, 1);
  *self = (capture_instance){
      task, code->calls,
      .job = {sizeof self->job, &self->input, &self->output, .options = code->options_text}};
  return TFCAP_OK;
}

static void destroy(void *data) {
  capture_instance *self = data;
  if (self->created && self->calls->destroy) self->calls->destroy(self->own);
  self->created = false;
}

static void instance_free(void *instance, tfcap_device *device) {
  g_autofree capture_instance *self = instance;
  if (self->created) (void)tfcap_device_call(device, destroy, self);
  g_free((void *)self->args);
}

static void create(void *data) {
  capture_instance *self = data;
  self->own = NULL;
  self->job.any_size = false;
  self->code = self->calls->create ? self->calls->create(&self->job, &self->own) : 0;
  self->created = self->code == 0;
}

static int enqueue(tfcap_stream stream, void *data) {
  capture_instance *self = data;
  self->job.stream = stream;
  self->job.error[0] = 0;
  return self->calls->enqueue(self->own, &self->job);
}

static void explain(void *instance) {
  capture_instance *self = instance;
  if (!self->job.error[0]) return;
  g_autofree char *so_far = g_strdup(tfcap_last_error());
  g_autofree char *said = g_strndup(self->job.error, sizeof self->job.error),
                  *valid = g_utf8_make_valid(said, -1);
  error_reword("%s: %s", so_far, valid);
  self->job.error[0] = 0;
}

static tfcap_status create_anew(capture_instance *self, tfcap_graph *graph) {
  TRY(tfcap_graph_stream(graph, &self->job.stream));
  TRY(tfcap_device_call(tfcap_graph_device(graph), create, self));
  if (self->created) return TFCAP_OK;
  error_set("its create returned %d", self->code);
  explain(self);
  return TFCAP_ERROR_CALLBACK;
}

static bool same_shape(const tfcap_media *a, const tfcap_media *b) {
  return memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

static void list_outputs(capture_instance *self, const signature *tensors) {
  self->tensors = *tensors;
  for (int i = 0; i < tensors->num_outputs; i++) self->outputs[i] = &self->tensors.outputs[i];
  self->job.outputs = self->outputs, self->job.num_outputs = (size_t)tensors->num_outputs;
}

/* Calls the library's `create` if no instance fits these buffers, and has the task captured again
 * if anything changed. */
static tfcap_status update(void *instance, const foreign_frame *frame) {
  capture_instance *self = instance;
  const tfcap_launch *launch = frame->launch;
  tfcap_graph *graph = tfcap_task_graph(self->task);
  tfcap_capture_job *job = &self->job;
  /* Few libraries accept a size of 0, and the output is already zeroed, so there is nothing to
   * run. */
  if (media_bytes(frame->input) == 0 || media_bytes(frame->output) == 0) {
    self->captured = false;
    return tfcap_noop(self->task);
  }
  bool moved = job->in != frame->in || job->out != frame->out;
  bool resized = !same_shape(&self->input, &frame->input->info) ||
                 !same_shape(&self->output, &frame->output->info);
  if (self->captured && !moved && !resized && !frame->changed) return TFCAP_OK;
  self->captured = false;
  if (moved || (resized && !job->any_size))
    TRY(tfcap_device_call(tfcap_graph_device(graph), destroy, self));
  self->input = frame->input->info, self->output = frame->output->info;
  job->in = frame->in, job->in_bytes = media_bytes(frame->input);
  job->out = frame->out, job->out_bytes = media_bytes(frame->output);
  if (!self->args) self->args = g_new0(const tfcap_arg *, launch->num_args + 1);
  for (size_t i = 0; i < launch->num_args; i++) self->args[i] = &launch->args[i];
  job->args = self->args, job->num_args = launch->num_args;
  if (frame->tensors) list_outputs(self, frame->tensors);
  if (!self->created) TRY(create_anew(self, graph));
  TRY(tfcap_on(self->task, enqueue, self));
  self->captured = true;
  return TFCAP_OK;
}

const foreign_class capture_class = {.always_writes = true,
                                     .keeps_addresses = true,
                                     .open = open_library,
                                     .load = load,
                                     .instance_new = instance_new,
                                     .update = update,
                                     .explain = explain,
                                     .instance_free = instance_free};
