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
  const char *naming;      /* The name that the present statement gives its result, or NULL. */
  int num_inputs;          /* The number of named inputs so far. */
  const GPtrArray *models; /* The models that the application has given, or NULL. */
};

enum { NO_NODE = -1 };

/* Fails if the program has no room for another node. */
tfcap_status binder_check_room(const binder *self, position at);
/* Appends the node and returns its index. The program owns the node afterwards. */
int binder_append(const binder *self, node made);
/* Appends a node such as `in[2]`, which all later uses find by that name. */
int binder_append_named(const binder *self, node made, const char *name);
