/* The inputs and outputs that an ONNX file declares, and how arrays fit them. */
#pragma once

#include "foreign/onnx_runtime.h"

#include <tfcap/model.h>

typedef struct {
  const char *name;     /* All strings in this struct live as long as the process. */
  const char *spelling; /* For an input, its name in graph text. */
  const char *type;     /* As graph text spells it. */
  ONNXTensorElementDataType element;
  /* The rank is 0 for a single number, and also where the file does not tell it. */
  size_t rank;
  int64_t shape[TFCAP_MAX_RANK];       /* Below 0 for a dimension of any length. */
  const char *symbols[TFCAP_MAX_RANK]; /* The names of such dimensions, or "". */
} onnx_port;

typedef struct {
  GArray *inputs, *outputs; /* Of onnx_port. */
} onnx_ports;

static inline const onnx_port *onnx_port_at(const GArray *ports, size_t index) {
  return &g_array_index(ports, onnx_port, index);
}

/* `self` has to be cleared even after an error. */
tfcap_status onnx_ports_read(onnx_ports *self, const OrtSession *session);
void onnx_ports_clear(onnx_ports *self);

/* Finds the port of each of the job's inputs. It fails unless all ports get one that fits. */
tfcap_status onnx_ports_match(const onnx_ports *self, const tfcap_model_job *job,
                              const onnx_port **out);

/* Whether the file tells the shapes of the outputs for this job. If not, only a run can. */
bool onnx_ports_tell_shapes(const onnx_ports *self, const onnx_port *const *matched,
                            const tfcap_model_job *job);

/* Fills in the job's outputs, with 0 for each length that the file does not tell. */
void onnx_ports_describe(const onnx_ports *self, const onnx_port *const *matched,
                         tfcap_model_job *job);
