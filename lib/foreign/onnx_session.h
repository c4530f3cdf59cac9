/* An ONNX file that the runtime has loaded for the CPU or for one GPU. */
#pragma once

#include "foreign/onnx_ports.h"

typedef struct {
  OrtSession *loaded;
  OrtMemoryInfo *memory;
  /* These three are NULL on the CPU. The runtime keeps to one stream, which `link` ties to the
   * caller's stream. */
  tfcap_device *device;
  tfcap_stream stream;
  struct CUevent_st *link;
} onnx_session;

/* `gpu` is NULL for the CPU. Otherwise its context has to be current. */
tfcap_status onnx_session_new(const char *path, tfcap_device *gpu, onnx_session **out);
/* `self` may be NULL. */
void onnx_session_free(onnx_session *self);

/* For a CPU session, the two calls below may run on several threads at once. */

/* Does what tfcap_model's `run` does. */
tfcap_status onnx_session_run(const onnx_session *self, const onnx_ports *ports,
                              const tfcap_model_job *job);
/* Runs a CPU session on zeros, to find the shapes of the job's outputs. */
tfcap_status onnx_session_measure(const onnx_session *self, const onnx_ports *ports,
                                  tfcap_model_job *job);
