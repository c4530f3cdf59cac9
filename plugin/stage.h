/* A stage as a GstObject, whose properties are its parameters. The values are its parent's. */
#pragma once

#include "element.h"

/* One type for each signature. Types are never freed, so each keeps its own copy of what it needs. */
GType stage_type_of(tfcap_program *program, const char *label);
