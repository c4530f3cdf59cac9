/* An ONNX file as a model. */
#pragma once

#include "foreign/model.h"

/* Loads the file for the CPU, which also tells the model's inputs and outputs. */
tfcap_status onnx_model_load(const char *path, model **out);
