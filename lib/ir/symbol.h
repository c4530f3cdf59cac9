/* A partial evaluator: arithmetic on numbers of which some are sides that are not known yet. */
#pragma once

#include "lang/evaluate.h"

/* Each of these is a whole number, and at least 1. */
enum { INPUT_WIDTH, INPUT_HEIGHT, WANTED_WIDTH, WANTED_HEIGHT, NUM_SIDES };

/* What is known of a number. */
typedef struct {
  bool is_linear;
  unsigned uses; /* A bit for each side that it may depend on. */
  double least;  /* It is never below this. */
  /* If it is linear, it is exactly `offset` plus each side times its factor, which is whole. */
  double offset, factors[NUM_SIDES];
} symbol;

symbol symbol_number(double number);
symbol symbol_side(int side);
/* A number that depends on the sides in `uses`, in an unknown way. */
symbol symbol_unknown(unsigned uses, double least);

/* Whether the symbol is a known number, which is then its `offset`. */
static inline bool symbol_is_number(const symbol *self) { return self->is_linear && !self->uses; }
bool symbol_is_side(const symbol *self, int side);

/* Rounds as round_down does. */
symbol symbol_round_down(symbol self);

/* Like `scope`, but for symbols. The names in the expression must have been checked. */
typedef struct {
  symbol (*lookup)(const term *name, const void *data);
  const void *data;
} symbol_scope;

symbol symbol_evaluate(const term *expression, const symbol_scope *names);
