/* Parameters' values. */
#pragma once

#include "files/lut.h"
#include "lang/evaluate.h"

#include <tfcap/filter.h>

typedef struct {
  size_t count;
  double *numbers;  /* Of a lookup table, the numbers of its lut_tables. */
  GBytes *table;    /* What goes to the device. Of a lookup table, its entries. */
  size_t columns;   /* Of a list that was written as rows; else 0. */
  const term *term; /* Of regions and of text, if they were given. */
  /* For each number, the expression of sizes that gives it, or NULL. Such a number is worked out for
   * each input, and the program's own is only for show. The array is NULL if the text had none. */
  const term **formulas;
  bool has_started; /* A filter has been made with it, and then its first number was `started`. */
  bool has_moved;   /* That number has been changed since. */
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

/* The number replaces a formula too. */
static inline void value_set(value *self, size_t index, double number) {
  self->numbers[index] = number;
  if (self->formulas) self->formulas[index] = NULL;
}

/* Whether its value is numbers, which can be read and set. */
static inline bool param_is_numbers(const tfcap_param *param) {
  return param->type != TFCAP_TYPE_CUBE && param->type != TFCAP_TYPE_REGIONS &&
         param->type != TFCAP_TYPE_TEXT;
}

/* Reads the term as a value of the parameter, and checks it. */
tfcap_status value_from_term(const tfcap_param *param, const term *given, value *out);
/* The same, but an expression that uses names of `sizes` is kept as a formula. */
tfcap_status value_from_argument(const tfcap_param *param, const term *given, const scope *sizes,
                                 value *out);
tfcap_status value_check(const tfcap_param *param, double number);

/* Whether it is an int called `width` or `height`. To such a parameter 0 is an error or means "choose
 * for me", so a formula's result above 0 is never rounded down to that. */
bool param_is_side(const tfcap_param *param);
/* What the result of a formula counts as: for an int, it is rounded down. */
double param_round(const tfcap_param *param, double number);

value value_copy(const value *self);
void value_clear(value *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(value, value_clear)

/* A number that uses no names. */
tfcap_status constant_from_term(const term *given, double *out);

/* The index of `name` among the parameter's choices, or -1. */
int param_find_choice(const tfcap_param *param, const char *name);
