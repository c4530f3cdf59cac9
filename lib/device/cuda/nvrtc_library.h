/* NVRTC's calls. The library is loaded for the first compile, so a machine needs it only then. */
#pragma once

#include "base.h"

#include <nvrtc.h>

#define NVRTC_CALLS(X)    \
  X(AddNameExpression)    \
  X(CompileProgram)       \
  X(CreateProgram)        \
  X(DestroyProgram)       \
  X(GetCUBIN)             \
  X(GetCUBINSize)         \
  X(GetErrorString)       \
  X(GetLoweredName)       \
  X(GetNumSupportedArchs) \
  X(GetPTX)               \
  X(GetPTXSize)           \
  X(GetProgramLog)        \
  X(GetProgramLogSize)    \
  X(GetSupportedArchs)    \
  X(Version)

typedef struct {
#define DECLARE(name) __typeof__(nvrtc##name) *name;
  NVRTC_CALLS(DECLARE)
/* The -I options for the headers of NVRTC's toolkit, and then NULL. */
#undef DECLARE
  char *header_options[3];
} nvrtc_library;

/* Usable once nvrtc_load has succeeded. */
extern nvrtc_library nvrtc;
tfcap_status nvrtc_load(void);
