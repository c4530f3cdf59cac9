/* An ONNX file as a model. */
#pragma once

#include "foreign/model.h"

/* Loads it for the CPU, which also tells its inputs and outputs. */
tfcap_status onnx_model_load(const char *path, model **out);
