#include "lang/evaluate.h"

#include <math.h>

static double sin_degrees(double degrees) {
  /* Exact at right angles, where sizes are computed from it. */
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

bool is_function(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
    if (g_str_equal(functions[i].name, name)) return true;
  return false;
}

static tfcap_status call(const term *self, const scope *names, double *out) {
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
    g_ptr_array_add(known, (void *)functions[i].name);
    if (!g_str_equal(functions[i].name, self->text)) continue;
    size_t arity = functions[i].of_one ? 1 : 2;
    double second = 0;
    if (term_count_parts(self) != arity || self->label.text || self->code.text)
      return FAIL_AT(self->at, "%s takes %s", self->text,
                     arity == 1 ? "one number" : "two numbers");
    TRY(term_evaluate(self->parts, names, out));
    if (arity == 2) TRY(term_evaluate(self->parts->next, names, &second));
    *out = arity == 1 ? functions[i].of_one(*out) : functions[i].of_two(*out, second);
    return TFCAP_OK;
  }
  return fail_unknown(self->at, "function", self->text, known);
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

static tfcap_status operate(const term *self, const scope *names, double *out) {
  double values[3] = {0};
  size_t count = 0;
  for (const term *part = self->parts; part && count < 3; part = part->next)
    TRY(term_evaluate(part, names, &values[count++]));
  if (count == 1)
    *out = self->text[0] == '!' ? values[0] == 0 : binary(self->text, 0, values[0]);
  else if (count == 2)
    *out = binary(self->text, values[0], values[1]);
  else
    *out = values[0] != 0 ? values[1] : values[2];
  return TFCAP_OK;
}

tfcap_status term_evaluate(const term *self, const scope *names, double *out) {
  *out = self->number;
  switch (self->kind) {
  case TERM_NUMBER: return TFCAP_OK;
  case TERM_NAME: return names->lookup(self, names->data, out);
  case TERM_CALL: return call(self, names, out);
  case TERM_OPERATOR: return operate(self, names, out);
  default: return FAIL_AT(self->at, "expected a number");
  }
}

double round_down(double number) { return floor(number + 1e-9); }
