#include "ir/symbol.h"

#include <float.h>
#include <math.h>

symbol symbol_number(double number) { return (symbol){true, .least = number, .offset = number}; }

symbol symbol_unknown(unsigned uses, double least) {
  return (symbol){.uses = uses, .least = isnan(least) ? -HUGE_VAL : least};
}

/* Fills in `uses` and `least` from the offset and the factors. */
static symbol linear(symbol self) {
  self.uses = 0;
  self.least = self.offset;
  for (int side = 0; side < NUM_SIDES; side++) {
    self.uses |= (unsigned)(self.factors[side] != 0) << side;
    self.least += self.factors[side] < 0 ? -HUGE_VAL : self.factors[side];
  }
  return self;
}

symbol symbol_side(int side) {
  symbol self = {true};
  self.factors[side] = 1;
  return linear(self);
}

bool symbol_is_side(const symbol *self, int side) {
  return self->is_linear && self->uses == 1U << side && self->factors[side] == 1 &&
         self->offset == 0;
}

/* Doubles add and multiply small whole numbers without rounding, so sums of symbols equal those
 * that inference gets. */
static bool is_small_whole(double number) {
  return number == floor(number) && fabs(number) < 0x1p26;
}

static bool is_whole(const symbol *self) {
  bool whole = self->is_linear && is_small_whole(self->offset);
  for (int side = 0; side < NUM_SIDES; side++) whole = whole && is_small_whole(self->factors[side]);
  return whole;
}

static bool is_true(const symbol *self) {
  return symbol_is_number(self) ? self->offset != 0 : self->least > 0;
}

static bool is_zero(const symbol *self) { return symbol_is_number(self) && self->offset == 0; }

static symbol sum(const symbol *a, double sign, const symbol *b) {
  if (a->is_linear && b->is_linear && (is_whole(a) || is_whole(b))) {
    symbol total = {true, .offset = a->offset + sign * b->offset};
    for (int side = 0; side < NUM_SIDES; side++)
      total.factors[side] = a->factors[side] + sign * b->factors[side];
    return linear(total);
  }
  const bool bounded = sign > 0 || symbol_is_number(b);
  return symbol_unknown(a->uses | b->uses, bounded ? a->least + sign * b->least : -HUGE_VAL);
}

/* Multiplies or divides by a number. False unless the result is whole, and so exact. */
static bool scale(const term *operation, const symbol *self, const symbol *by, symbol *out) {
  if (!is_whole(self) || !symbol_is_number(by)) return false;
  symbol scaled = {
      true, .offset = term_apply(operation, (double[MAX_OPERANDS]){self->offset, by->offset})};
  for (int side = 0; side < NUM_SIDES; side++)
    scaled.factors[side] =
        term_apply(operation, (double[MAX_OPERANDS]){self->factors[side], by->offset});
  *out = linear(scaled);
  return is_whole(by) && is_whole(out);
}

static symbol product(const term *operation, const symbol *a, const symbol *b) {
  symbol exact;
  if (is_zero(a) || is_zero(b)) return symbol_number(0);
  if (scale(operation, a, b, &exact) || scale(operation, b, a, &exact)) return exact;
  return symbol_unknown(a->uses | b->uses,
                        a->least >= 0 && b->least >= 0 ? a->least * b->least : -HUGE_VAL);
}

static symbol quotient(const term *operation, const symbol *a, const symbol *b) {
  symbol exact;
  if (scale(operation, a, b, &exact)) return exact;
  /* A divisor that is not known may be large, but the result still stays above 0. */
  const double least = !(a->least >= 0 && b->least > 0) ? -HUGE_VAL
                       : symbol_is_number(b)            ? a->least / b->offset
                                                        : fmin(a->least, DBL_MIN);
  return symbol_unknown(a->uses | b->uses, least);
}

/* Where one side is a number and the other is always above it, the bounds give the answer. */
static symbol compare(const term *operation, const symbol *a, const symbol *b) {
  if ((symbol_is_number(b) && a->least > b->offset) ||
      (symbol_is_number(a) && b->least > a->offset))
    return symbol_number(term_apply(operation, (double[MAX_OPERANDS]){a->least, b->least}));
  return symbol_unknown(a->uses | b->uses, 0);
}

static symbol binary(const term *operation, const symbol *a, const symbol *b) {
  const symbol either = symbol_unknown(a->uses | b->uses, 0);
  switch (operation->text[0]) {
  case '+': return sum(a, 1, b);
  case '-': return sum(a, -1, b);
  case '*': return product(operation, a, b);
  case '/': return quotient(operation, a, b);
  case '%': return symbol_unknown(either.uses, a->least >= 0 ? 0 : -HUGE_VAL);
  case '&':
    if (is_zero(a) || is_zero(b)) return symbol_number(0);
    return is_true(a) && is_true(b) ? symbol_number(1) : either;
  case '|': return is_true(a) || is_true(b) ? symbol_number(1) : either;
  default: return compare(operation, a, b);
  }
}

static symbol unary(const term *operation, const symbol *a) {
  const symbol zero = symbol_number(0);
  if (operation->text[0] != '!') return binary(operation, &zero, a);
  return is_true(a) ? zero : symbol_unknown(a->uses, 0);
}

static symbol choose(const symbol *condition, const symbol *then, const symbol *otherwise) {
  if (is_true(condition)) return *then;
  if (is_zero(condition)) return *otherwise;
  const symbol difference = sum(then, -1, otherwise);
  if (is_zero(&difference)) return *then;
  return symbol_unknown(condition->uses | then->uses | otherwise->uses,
                        fmin(then->least, otherwise->least));
}

/* The sides and their factors are whole, so rounding changes only the offset. */
static symbol with_offset(symbol self, double offset) {
  self.offset = offset;
  return linear(self);
}

symbol symbol_round_down(symbol self) {
  return self.is_linear ? with_offset(self, round_down(self.offset))
                        : symbol_unknown(self.uses, round_down(self.least));
}

static bool is_one_of(const term *call, const char *const *names) {
  return g_strv_contains(names, call->text);
}

static symbol function(const term *call, const symbol *a, const symbol *b) {
  static const char *const rounding[] = {"floor", "ceil", NULL};
  static const char *const never_falling[] = {"floor", "ceil", "round", "sqrt", "min", "max", NULL};
  const unsigned uses = a->uses | b->uses;
  if (g_str_equal(call->text, "abs")) return a->least >= 0 ? *a : symbol_unknown(uses, 0);
  if (g_str_equal(call->text, "round") && is_whole(a)) return *a;
  if (is_one_of(call, rounding) && a->is_linear)
    return with_offset(*a, term_apply(call, (double[MAX_OPERANDS]){a->offset}));
  if (!is_one_of(call, never_falling)) return symbol_unknown(uses, -HUGE_VAL);
  return symbol_unknown(uses, term_apply(call, (double[MAX_OPERANDS]){a->least, b->least}));
}

symbol symbol_evaluate(const term *expression, const symbol_scope *names) {
  if (expression->kind == TERM_NUMBER) return symbol_number(expression->number);
  if (expression->kind == TERM_NAME) return names->lookup(expression, names->data);
  symbol parts[MAX_OPERANDS] = {0};
  double numbers[MAX_OPERANDS] = {0};
  bool all_numbers = true;
  int count = 0;
  for (const term *part = expression->parts; part && count < MAX_OPERANDS;
       part = part->next, count++) {
    parts[count] = symbol_evaluate(part, names);
    numbers[count] = parts[count].offset;
    all_numbers = all_numbers && symbol_is_number(&parts[count]);
  }
  if (all_numbers) return symbol_number(term_apply(expression, numbers));
  if (expression->kind == TERM_CALL) return function(expression, &parts[0], &parts[1]);
  if (count == 1) return unary(expression, &parts[0]);
  if (count == 2) return binary(expression, &parts[0], &parts[1]);
  return choose(&parts[0], &parts[1], &parts[2]);
}
