#include "lang/evaluate.h"

#include <math.h>

static double sin_degrees(double degrees) {
  /* Sizes are computed from the result, so it has to be exact at right angles. */
  double turned = fmod(degrees, 360);
  return fmod(turned, 180) == 0 ? 0 : sin(turned * G_PI / 180);
}

static double cos_degrees(double degrees) { return sin_degrees(degrees + 90); }

static const struct {
  const char *name;
  double (*of_one)(double);
  double (*of_two)(double, double);
} functions[] = {{"abs", fabs},        {"ceil", ceil},      {"floor", floor},
                 {"round", round},     {"sqrt", sqrt},      {"sin", sin_degrees},
                 {"cos", cos_degrees}, {"min", NULL, fmin}, {"max", NULL, fmax}};

static int find_function(const char *name) {
  for (int i = 0; i < (int)G_N_ELEMENTS(functions); i++)
    if (g_str_equal(functions[i].name, name)) return i;
  return -1;
}

bool is_function(const char *name) { return find_function(name) >= 0; }

static tfcap_status check_call(const term *self) {
  const int index = find_function(self->text);
  if (index < 0) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
      g_ptr_array_add(known, (void *)functions[i].name);
    return fail_unknown(self->at, "function", self->text, known);
  }
  const size_t arity = functions[index].of_one ? 1 : 2;
  if (term_count_parts(self) == arity && !self->label.text && !self->code.text) return TFCAP_OK;
  return FAIL_AT(self->at, "%s takes %s", self->text, arity == 1 ? "one number" : "two numbers");
}

static double binary(const char *symbol, double a, double b) {
  switch (symbol[0]) {
  case '+': return a + b;
  case '-': return a - b;
  case '*': return a * b;
  case '/': return a / b;
  case '%': return fmod(a, b);
  case '<': return symbol[1] ? a <= b : a < b;
  case '>': return symbol[1] ? a >= b : a > b;
  case '=': return a == b;
  case '!': return a != b;
  case '&': return a != 0 && b != 0;
  default: return a != 0 || b != 0;
  }
}

double term_apply(const term *self, const double operands[MAX_OPERANDS]) {
  const double a = operands[0], b = operands[1];
  const int index = self->kind == TERM_CALL ? find_function(self->text) : -1;
  if (index >= 0)
    return functions[index].of_one ? functions[index].of_one(a) : functions[index].of_two(a, b);
  switch (term_count_parts(self)) {
  case 1: return self->text[0] == '!' ? a == 0 : binary(self->text, 0, a);
  case 2: return binary(self->text, a, b);
  default: return a != 0 ? b : operands[2];
  }
}

static tfcap_status operate(const term *self, const scope *names, double *out) {
  double operands[MAX_OPERANDS] = {0};
  size_t count = 0;
  if (self->kind == TERM_CALL) TRY(check_call(self));
  for (const term *part = self->parts; part && count < MAX_OPERANDS; part = part->next)
    TRY(term_evaluate(part, names, &operands[count++]));
  *out = term_apply(self, operands);
  return TFCAP_OK;
}

tfcap_status term_evaluate(const term *self, const scope *names, double *out) {
  *out = self->number;
  switch (self->kind) {
  case TERM_NUMBER: return TFCAP_OK;
  case TERM_NAME: return names->lookup(self, names->data, out);
  case TERM_CALL:
  case TERM_OPERATOR: return operate(self, names, out);
  default: return FAIL_AT(self->at, "expected a number");
  }
}

double round_down(double number) { return floor(number + 1e-9); }
