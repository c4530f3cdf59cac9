/* A model: an application's, or an ONNX file behind the same table of calls. */
#pragma once

#include "foreign/signature.h"

#include <tfcap/model.h>

/* Counted with g_atomic_rc_box. */
typedef struct {
  tfcap_model calls;
  /* Only the library's own models have this. Their calls return a tfcap_status. */
  tfcap_status (*preload)(void *data, tfcap_device *device);
  GMutex lock;       /* Guards what follows, and `describe`. */
  GArray *described; /* Of signature: the latest answers. */
} model;

/* It releases `calls->data` in the end. */
model *model_new(const tfcap_model *calls);
model *model_ref(model *self);
/* `self` may be NULL. */
void model_unref(void *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(model, model_unref)

/* Fills in the outputs that go with the inputs. */
tfcap_status model_describe(model *self, signature *tensors);

/* A job, and all that it points to. It cannot be moved. */
typedef struct {
  tfcap_model_job shown;
  signature tensors;
  const tfcap_tensor *inputs[MAX_MODEL_INPUTS];
  tfcap_tensor *outputs[TFCAP_MAX_TENSORS];
} model_job;

void model_job_init(model_job *self, const signature *tensors, tfcap_device *device);

/* Turns what one of its calls has returned into a status, and the job's message into the last error. */
tfcap_status model_status(const model *self, const model_job *job, int code);
