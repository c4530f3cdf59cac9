/* `model`: an ONNX file, or a model of the application's. */
#pragma once

#include "foreign/foreign.h"

extern const foreign_class model_class;
