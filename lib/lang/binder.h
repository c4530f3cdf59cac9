/* What the parts of binding share. */
#pragma once

#include "lang/program.h"

typedef struct binder binder;
struct binder {
  tfcap_program *program;
  GHashTable *stages; /* By name. */
  GHashTable *labels;
  /* Gives the node of an argument that is a name, a call or a chain. */
  tfcap_status (*bind_input)(binder *self, const term *given, int *out);
  const char *naming; /* The name that the present statement gives its result, or NULL. */
  int num_inputs;     /* The named ones so far. */
};
