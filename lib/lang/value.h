/* Parameters' values. */
#pragma once

#include "files/lut.h"
#include "lang/evaluate.h"

#include <tfcap/filter.h>

typedef struct {
  size_t count;
  double *numbers;  /* For a lookup table, these are its lut_tables. */
  GBytes *table;    /* Data for the device, such as a lookup table's entries. */
  size_t columns;   /* The row length of a list that was written as rows; else 0. */
  const term *term; /* For regions and text, the term that was given, or NULL. */
  /* For each number, the expression of sizes that gives it, or NULL. Such a number is worked out
   * for each input, and the program's own copy is only there for callers to read. The array is NULL
   * if the text has no such expression. */
  const term **formulas;
  /* A filter has been made with this value, when its first number was `started`. */
  bool has_started;
  bool has_moved; /* The first number has been changed since then. */
  double started;
} value;

static inline void value_note_move(value *self) {
  if (self->has_started && self->numbers[0] != self->started) self->has_moved = true;
}

static inline const lut_tables *value_lut(const value *self) {
  return (const lut_tables *)self->numbers;
}

static inline const term *value_formula(const value *self, size_t index) {
  return self->formulas ? self->formulas[index] : NULL;
}

/* Sets one number, and drops its formula if it has one. */
static inline void value_set(value *self, size_t index, double number) {
  self->numbers[index] = number;
  if (self->formulas) self->formulas[index] = NULL;
}

/* Whether the parameter's value is numbers, which can be read and set. */
static inline bool param_is_numbers(const tfcap_param *param) {
  return param->type != TFCAP_TYPE_CUBE && param->type != TFCAP_TYPE_REGIONS &&
         param->type != TFCAP_TYPE_TEXT;
}

/* Reads the term as a value of the parameter, and checks it. */
tfcap_status value_from_term(const tfcap_param *param, const term *given, value *out);
/* As value_from_term, but an expression that uses names of `sizes` is kept as a formula. */
tfcap_status value_from_argument(const tfcap_param *param, const term *given, const scope *sizes,
                                 value *out);
tfcap_status value_check(const tfcap_param *param, double number);

/* Whether the parameter is an int called `width` or `height`. For those, 0 is an error or means
 * "choose for me", so a formula's result above 0 is never rounded down to 0. */
bool param_is_side(const tfcap_param *param);
/* Rounds a formula's result down if the parameter is an int. */
double param_round(const tfcap_param *param, double number);

value value_copy(const value *self);
void value_clear(value *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(value, value_clear)

/* Evaluates a term that may use no names. */
tfcap_status constant_from_term(const term *given, double *out);

/* The index of `name` among the parameter's choices, or -1. */
int param_find_choice(const tfcap_param *param, const char *name);
