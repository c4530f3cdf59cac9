/* The inputs and outputs that an ONNX file declares, and how arrays fit them. */
#pragma once

#include "foreign/onnx_runtime.h"

#include <tfcap/model.h>

typedef struct {
  const char *name; /* It is never freed, and neither are the other strings. */
  const char *type; /* As graph text spells it. */
  ONNXTensorElementDataType element;
  /* A rank of 0 is that of a single number, or else one that the file does not tell. */
  size_t rank;
  int64_t shape[TFCAP_MAX_RANK];       /* Below 0 for an open dimension, */
  const char *symbols[TFCAP_MAX_RANK]; /* which may have a name. Otherwise that is "". */
} onnx_port;

typedef struct {
  GArray *inputs, *outputs; /* Of onnx_port. */
} onnx_ports;

static inline const onnx_port *onnx_port_at(const GArray *ports, size_t index) {
  return &g_array_index(ports, onnx_port, index);
}

/* They are to be cleared even after an error. */
tfcap_status onnx_ports_read(onnx_ports *self, const OrtSession *session);
void onnx_ports_clear(onnx_ports *self);

/* Finds the port of each of the job's inputs. It fails unless all ports get one that fits. */
tfcap_status onnx_ports_match(const onnx_ports *self, const tfcap_model_job *job,
                              const onnx_port **out);

/* Fills in the job's outputs. False if the file leaves their shapes open, so that only a run can tell. */
bool onnx_ports_describe(const onnx_ports *self, const onnx_port *const *matched,
                         tfcap_model_job *job);
