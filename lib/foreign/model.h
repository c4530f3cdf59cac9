/* A model: an application's, or an ONNX file behind the same table of calls. */
#pragma once

#include "foreign/signature.h"

#include <tfcap/model.h>

/* Counted with g_atomic_rc_box. */
typedef struct {
  tfcap_model calls;
  /* Only the library's own models have `preload`. For those, the numbers that `calls` return are of
   * tfcap_status. */
  tfcap_status (*preload)(void *data, tfcap_device *device);
  GMutex lock;       /* Guards `described`, and is held while `calls.describe` runs. */
  GArray *described; /* Of signature: the latest answers of `calls.describe`. */
} model;

/* The model releases `calls->data` when its last reference goes. */
model *model_new(const tfcap_model *calls);
model *model_ref(model *self);
/* `self` may be NULL. */
void model_unref(void *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(model, model_unref)

/* Fills in the outputs of `tensors` that the model gives for its inputs. */
tfcap_status model_describe(model *self, signature *tensors);

/* A tfcap_model_job together with all that it points to, so the struct must not be moved. */
typedef struct {
  tfcap_model_job shown;
  signature tensors;
  const tfcap_tensor *inputs[MAX_MODEL_INPUTS];
  tfcap_tensor *outputs[TFCAP_MAX_TENSORS];
} model_job;

void model_job_init(model_job *self, const signature *tensors, tfcap_device *device);

/* Turns the code that one of the model's calls returned into a status, and the job's message into
 * the last error. */
tfcap_status model_status(const model *self, const model_job *job, int code);
