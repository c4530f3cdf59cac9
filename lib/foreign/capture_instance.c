#include "foreign/capture_instance.h"

#include <string.h>

struct capture_instance {
  tfcap_task *task;
  const tfcap_capture_calls *calls;
  tfcap_media input, output;
  tfcap_capture_job job;
  const tfcap_arg **args;
  void *own;
  bool created, captured;
  int code; /* From `create`. */
};

capture_instance *capture_instance_new(tfcap_task *task, const tfcap_capture_calls *calls,
                                       const char *options) {
  capture_instance *self = g_new(capture_instance, 1);
  *self = (capture_instance){
      task, calls, .job = {sizeof self->job, &self->input, &self->output, .options = options}};
  return self;
}

static void destroy(void *data) {
  capture_instance *self = data;
  if (self->created && self->calls->destroy) self->calls->destroy(self->own);
  self->created = false;
}

void capture_instance_free(capture_instance *self, tfcap_device *device) {
  if (self && self->created) (void)tfcap_device_call(device, destroy, self);
  if (self) g_free((void *)self->args);
  g_free(self);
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

void capture_instance_explain(capture_instance *self) {
  if (!self || !self->job.error[0]) return;
  g_autofree char *so_far = g_strdup(tfcap_last_error());
  g_autofree char *said = g_strndup(self->job.error, sizeof self->job.error),
                  *valid = g_utf8_make_valid(said, -1);
  error_set("%s: %s", so_far, valid);
  self->job.error[0] = 0;
}

static tfcap_status create_anew(capture_instance *self, tfcap_graph *graph) {
  TRY(tfcap_graph_stream(graph, &self->job.stream));
  TRY(tfcap_device_call(tfcap_graph_device(graph), create, self));
  if (self->created) return TFCAP_OK;
  error_set("its create returned %d", self->code);
  capture_instance_explain(self);
  return TFCAP_ERROR_CALLBACK;
}

static bool same_shape(const tfcap_media *a, const tfcap_media *b) {
  return memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

tfcap_status capture_instance_update(capture_instance *self, const capture_frame *frame) {
  tfcap_graph *graph = tfcap_task_graph(self->task);
  tfcap_capture_job *job = &self->job;
  /* Few libraries take a size of 0, and the output is zeros already. */
  if (media_bytes(frame->input) == 0 || media_bytes(frame->output) == 0) {
    self->captured = false;
    return tfcap_noop(self->task);
  }
  bool moved = job->in != frame->in || job->out != frame->out;
  bool resized = !same_shape(&self->input, &frame->input->info) ||
                 !same_shape(&self->output, &frame->output->info);
  if (self->captured && !moved && !resized && !frame->new_args) return TFCAP_OK;
  self->captured = false;
  if (moved || (resized && !job->any_size))
    TRY(tfcap_device_call(tfcap_graph_device(graph), destroy, self));
  self->input = frame->input->info, self->output = frame->output->info;
  job->in = frame->in, job->in_bytes = media_bytes(frame->input);
  job->out = frame->out, job->out_bytes = media_bytes(frame->output);
  if (!self->args) self->args = g_new0(const tfcap_arg *, frame->num_args + 1);
  for (size_t i = 0; i < frame->num_args; i++) self->args[i] = &frame->args[i];
  job->args = self->args, job->num_args = frame->num_args;
  if (!self->created) TRY(create_anew(self, graph));
  TRY(tfcap_on(self->task, enqueue, self));
  self->captured = true;
  return TFCAP_OK;
}
