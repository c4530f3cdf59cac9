/* Finds the input or parameter that each argument of a call is for. */
#pragma once

#include "lang/binder.h"

typedef struct {
  const stage *stage;
  const term **inputs, **params; /* NULL for one that the call leaves out. */
  bool piped;                    /* A pipe fills the first input. */
  int num_inputs;                /* The stage's, less the last if a pipe fills that with boxes. */
} arguments;

tfcap_status match_arguments(const binder *self, const term *call, arguments *args);

/* Whether a stage has this name, and keeps it against a result or a function. */
bool is_reserved(const binder *self, const char *name);
