/* ONNX Runtime's library, which is opened when the first model needs it. */
#pragma once

#include "base.h"

#include <onnxruntime_c_api.h>

/* Both are there once onnx_runtime_open has succeeded, and stay for the life of the process. */
extern const OrtApi *ort;
extern OrtEnv *ort_env;

tfcap_status onnx_runtime_open(void);

/* Frees the status that a call of the runtime returned. Unless that is NULL, this fails with its
 * message. */
tfcap_status ort_status_at(tfcap_location found, OrtStatus *returned);
#define ORT(call) ort_status_at(HERE, ort->call)

#define ORT_AUTOPTR(Name)                                                              \
  static inline void ort_release_##Name(Ort##Name *held) { ort->Release##Name(held); } \
  G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ort##Name, ort_release_##Name)
ORT_AUTOPTR(MemoryInfo)
ORT_AUTOPTR(RunOptions)
ORT_AUTOPTR(SessionOptions)
ORT_AUTOPTR(TensorTypeAndShapeInfo)
ORT_AUTOPTR(TypeInfo)
