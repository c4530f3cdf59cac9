/* A model that is open on a device. All frames in flight of one filter share it. */
#pragma once

#include "foreign/model.h"

typedef struct model_session model_session;

/* On a GPU it also warms the model up, and tries to capture it unless `captures` is false. */
tfcap_status model_session_open(model *opened, tfcap_device *device, const signature *tensors,
                                bool captures, model_session **out);
/* `self` may be NULL. */
void model_session_close(model_session *self);

/* Whether the model cannot be part of a graph, and so runs between two launches. */
bool model_session_runs_apart(const model_session *self);

/* Calls the model's `run`, with whatever context is current, and gives what that returns. */
int model_session_call(const model_session *self, model_job *job);
/* Runs the model outside any graph. On a GPU, the run waits for the work on `stream` and for the
 * session's previous run. */
tfcap_status model_session_run(model_session *self, model_job *job, tfcap_stream stream);
/* Runs the model on a stream that is being captured. It is for the callback of tfcap_on, and
 * returns what that should. */
int model_session_enqueue(const model_session *self, model_job *job, tfcap_stream stream);
