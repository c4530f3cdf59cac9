/* A stage as a GstObject, whose properties are its parameters. Its parent element keeps the
 * values. */
#pragma once

#include "error.h"

/* New values for a parameter, from index `first` on. */
typedef struct {
  const char *label;
  const tfcap_param *param;
  const double *values;
  size_t first, count;
} Change;

/* The callbacks of whoever keeps the values. `get` writes all values of a parameter, and returns
 * how many there are. */
typedef struct {
  void (*set)(void *keeper, const Change *change);
  size_t (*get)(void *keeper, const char *label, const char *param, double *values);
  void *keeper;
} StageValues;

/* Says who keeps the values of the stages that are children of this element. */
void stage_set_values_of(GstElement *parent, StageValues values);

/* Fails if two of the stage's properties would have one name. */
bool stage_check_names(tfcap_program *program, const char *label, Error *error);

/* Stages with the same name and parameters share one type. Types are never freed, so each keeps its
 * own copy of what it needs. */
GType stage_type_of(tfcap_program *program, const char *label);
