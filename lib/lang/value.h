/* Parameters' values. */
#pragma once

#include "lang/evaluate.h"

#include <tfcap/filter.h>

typedef struct {
  size_t count;
  double *numbers;  /* Of a .cube file: its size, then the low and high ends of its domain. */
  GBytes *table;    /* What goes to the device. Of a .cube file: four floats an entry. */
  size_t columns;   /* Of a list that was written as rows; else 0. */
  const term *term; /* Of regions and of text, if they were given. */
} value;

/* Whether its value is numbers, which can be read and set. */
static inline bool param_is_numbers(const tfcap_param *param) {
  return param->type != TFCAP_TYPE_CUBE && param->type != TFCAP_TYPE_REGIONS &&
         param->type != TFCAP_TYPE_TEXT;
}

/* Reads the term as a value of the parameter, and checks it. */
tfcap_status value_from_term(const tfcap_param *param, const term *given, value *out);
tfcap_status value_check(const tfcap_param *param, double number);

value value_copy(const value *self);
void value_clear(value *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(value, value_clear)

/* A number that uses no names. */
tfcap_status constant_from_term(const term *given, double *out);

/* The index of `name` among the parameter's choices, or -1. */
int param_find_choice(const tfcap_param *param, const char *name);
