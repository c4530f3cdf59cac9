/* A stage as a GstObject, whose properties are its parameters. The values are its parent's. */
#pragma once

#include "error.h"

/* New values for a parameter, from index `first` on. */
typedef struct {
  const char *label;
  const tfcap_param *param;
  const double *values;
  size_t first, count;
} Change;

/* Who keeps the values. `get` writes all of a parameter's, and returns how many there are. */
typedef struct {
  void (*set)(void *keeper, const Change *change);
  size_t (*get)(void *keeper, const char *label, const char *param, double *values);
  void *keeper;
} StageValues;

/* For the stages that are children of this element. */
void stage_set_values_of(GstElement *parent, StageValues values);

/* Fails if two of the stage's properties would have one name. */
bool stage_check_names(tfcap_program *program, const char *label, Error *error);

/* One type for each signature. Types are never freed, so each keeps its own copy of what it needs. */
GType stage_type_of(tfcap_program *program, const char *label);
