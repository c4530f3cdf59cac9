/* Arithmetic on terms, in doubles. True is 1 and false is 0. */
#pragma once

#include "lang/syntax.h"

/* `lookup` gives a name's value, or fails at that name. It is asked for every name, in branches
 * not taken too. */
typedef struct {
  tfcap_status (*lookup)(const term *name, void *data, double *out);
  void *data;
} scope;

bool is_function(const char *name);
tfcap_status term_evaluate(const term *self, const scope *names, double *out);

enum { MAX_OPERANDS = 3 };
/* Applies an operator, or a function that term_evaluate has accepted, to the values of its
 * parts. */
double term_apply(const term *self, const double operands[MAX_OPERANDS]);

/* As floor, but a division that misses a whole number only by its last bits gives that number. */
double round_down(double number);
