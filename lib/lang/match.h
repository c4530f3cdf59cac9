/* Finds the input or parameter that each argument of a call is for. */
#pragma once

#include "lang/binder.h"

typedef struct {
  const stage *stage;
  const term **inputs, **params; /* An entry is NULL if the call leaves it out. */
  bool piped;                    /* A pipe fills the first input. */
  int num_inputs;                /* The stage's inputs, less the last if boxes are piped in. */
} arguments;

tfcap_status match_arguments(const binder *self, const term *call, arguments *args);

/* Whether the name belongs to a stage that does not give way to a result or a function of the same
 * name. */
bool is_reserved(const binder *self, const char *name);
