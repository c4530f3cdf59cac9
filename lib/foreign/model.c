#include "foreign/model.h"

#include <string.h>

enum { MOST_REMEMBERED = 16 };

model *model_new(const tfcap_model *calls) {
  model *self = g_atomic_rc_box_new0(model);
  self->calls = *calls;
  self->calls.name = g_intern_string(calls->name);
  self->described = g_array_new(FALSE, FALSE, sizeof(signature));
  g_mutex_init(&self->lock);
  return self;
}

static void model_clear(void *data) {
  model *self = data;
  if (self->calls.release) self->calls.release(self->calls.data);
  g_array_unref(self->described);
  g_mutex_clear(&self->lock);
}

model *model_ref(model *self) { return g_atomic_rc_box_acquire(self); }

void model_unref(void *self) {
  if (self) g_atomic_rc_box_release_full(self, model_clear);
}

void model_job_init(model_job *self, const signature *tensors, tfcap_device *device) {
  *self = (model_job){{sizeof self->shown, self->inputs, self->outputs, (size_t)tensors->num_inputs,
                       (size_t)tensors->num_outputs, device},
                      *tensors};
  for (int i = 0; i < MAX_MODEL_INPUTS; i++) self->inputs[i] = &self->tensors.inputs[i];
  for (int i = 0; i < TFCAP_MAX_TENSORS; i++) {
    self->outputs[i] = &self->tensors.outputs[i];
    self->outputs[i]->size = sizeof(tfcap_tensor);
  }
}

tfcap_status model_status(const model *self, const model_job *job, int code) {
  if (code == 0) return TFCAP_OK;
  g_autofree char *said = g_strndup(job->shown.error, sizeof job->shown.error),
                  *valid = g_utf8_make_valid(said, -1);
  if (self->preload) return FAIL((tfcap_status)code, "%s", valid);
  if (*valid) return FAIL(TFCAP_ERROR_CALLBACK, "'%s' failed: %s", self->calls.name, valid);
  return FAIL(TFCAP_ERROR_CALLBACK, "'%s' returned %d", self->calls.name, code);
}

static bool same_inputs(const signature *a, const signature *b) {
  bool same = a->num_inputs == b->num_inputs;
  for (int i = 0; same && i < a->num_inputs; i++) {
    const tfcap_tensor *x = &a->inputs[i], *y = &b->inputs[i];
    same = x->name == y->name && x->type == y->type && x->rank == y->rank &&
           memcmp(x->shape, y->shape, sizeof x->shape) == 0;
  }
  return same;
}

/* A single number counts as an array of one. */
static tfcap_status take_output(const tfcap_tensor *said, tfcap_tensor *out) {
  media array;
  tfcap_media described = tensor_media(said);
  if (!said->type) return FAIL(TFCAP_ERROR_INVALID, "it has no type");
  if (said->rank == 0) described.rank = 1, described.shape[0] = 1;
  TRY(media_init(&array, &described));
  if (media_count(&array) == 0) return FAIL(TFCAP_ERROR_INVALID, "it is empty");
  *out = tensor_of(said->name, &array.info);
  return TFCAP_OK;
}

static tfcap_status ask(const model *self, signature *tensors) {
  model_job job;
  memset(tensors->outputs, 0, sizeof tensors->outputs);
  tensors->num_outputs = 0;
  model_job_init(&job, tensors, NULL);
  TRY(model_status(self, &job, self->calls.describe(self->calls.data, &job.shown)));
  const size_t count = job.shown.num_outputs;
  if (count < 1 || count > TFCAP_MAX_TENSORS)
    return FAIL(TFCAP_ERROR_LIMIT, "a model has 1 to %d outputs, and this one has %zu",
                TFCAP_MAX_TENSORS, count);
  for (size_t i = 0; i < count; i++)
    TRY_AT(take_output(job.outputs[i], &tensors->outputs[i]), "its output %zu", i);
  tensors->num_outputs = (int)count;
  return TFCAP_OK;
}

tfcap_status model_describe(model *self, signature *tensors) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  for (guint i = 0; i < self->described->len; i++) {
    const signature *known = &g_array_index(self->described, signature, i);
    if (!same_inputs(known, tensors)) continue;
    *tensors = *known;
    return TFCAP_OK;
  }
  TRY(ask(self, tensors));
  if (self->described->len == MOST_REMEMBERED) g_array_remove_index(self->described, 0);
  g_array_append_vals(self->described, tensors, 1);
  return TFCAP_OK;
}
