/* What the parts of binding share. */
#pragma once

#include "lang/program.h"

enum { NO_NODE = -1 };

typedef struct {
  tfcap_program *program;
  GHashTable *stages; /* By name. */
  GHashTable *names;  /* Node indices by name. */
  GHashTable *labels;
} binder;

/* Gives the node of a name, a call or a chain. `piped` fills its first input, unless NO_NODE. */
tfcap_status bind_result(binder *self, const term *given, int piped, int *out);

/* These read the text parameters of a node whose inputs and values are bound. */
tfcap_status bind_source(node *made);
tfcap_status bind_foreign(binder *self, node *made);

/* TYPE[DIMENSION, ...], with numbers for the dimensions. */
tfcap_status array_from_term(const term *given, tfcap_media *out);
/* Checks all but the dimensions of such a term, and gives its type. */
tfcap_status array_type_from_term(const term *given, const char **out);
tfcap_status path_from_term(const term *given, char **out);
