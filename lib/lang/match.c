#include "lang/match.h"

#include "lang/bind_model.h"
#include "lang/builtins.h"
#include "lang/size_names.h"

static tfcap_status match_named(arguments *args, const term *arg) {
  const stage *called = args->stage;
  int input = stage_find_input(called, arg->key.text),
      param = stage_find_param(called, arg->key.text);
  if (input < 0 && param < 0) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autofree char *what = g_strdup_printf("%s parameter", called->info.name);
    for (guint i = 0; i < called->params->len; i++)
      g_ptr_array_add(known, (void *)stage_param(called, i)->name);
    for (int i = 1; i < called->num_inputs; i++) g_ptr_array_add(known, (void *)called->inputs[i]);
    return fail_unknown(arg->key.at, what, arg->key.text, known);
  }
  const term **slot = input >= 0 ? &args->inputs[input] : &args->params[param];
  if (*slot || (input == 0 && args->piped) || input >= args->num_inputs)
    return FAIL_AT(arg->key.at, "'%s' is given twice", arg->key.text);
  *slot = arg;
  return TFCAP_OK;
}

static bool is_users_name(const binder *self, const char *name) {
  const stage *named = g_hash_table_lookup(self->stages, name);
  return g_hash_table_contains(self->program->names, name) || (named && !named->builtin);
}

bool is_reserved(const binder *self, const char *name) {
  const stage *named = g_hash_table_lookup(self->stages, name);
  return named && !stage_gives_way(named);
}

/* Whether a leading argument is an input. A name that the user has defined always is, so that a
 * size or a new choice can never change its meaning. Any other word is an input unless it is a
 * size, a choice of the first parameter, or looks like a misspelt choice. */
static bool looks_like_picture(const binder *self, const stage *called, const term *arg) {
  const tfcap_param *first = called->params->len ? stage_param(called, 0) : NULL;
  if (arg->kind == TERM_CALL) return is_reserved(self, arg->text) || !is_function(arg->text);
  if (arg->kind != TERM_NAME) return arg->kind == TERM_CHAIN || arg->kind == TERM_INDEX;
  if (is_users_name(self, arg->text) || names_an_output(self, arg)) return true;
  if (looks_like_size(arg)) return false;
  return !first || !first->choices ||
         (g_hash_table_contains(self->stages, arg->text) &&
          param_find_choice(first, arg->text) < 0);
}

tfcap_status match_arguments(const binder *self, const term *call, arguments *args) {
  const stage *called = args->stage;
  const term *arg = call->parts;
  if (args->piped && called->num_inputs == 0)
    return FAIL_AT(call->at, "%s takes no input, so it starts a chain", called->info.name);
  int room = args->num_inputs - args->piped, pictures = 0;
  bool names_an_input = false;
  for (const term *t = arg;
       t && pictures < room && !t->key.text && looks_like_picture(self, called, t); t = t->next)
    pictures++;
  for (const term *t = arg; t; t = t->next)
    names_an_input |= t->key.text && stage_find_input(called, t->key.text) >= 0;
  /* With one picture too few, the first input is left to `in`. */
  int first = args->piped || (!names_an_input &&
                              pictures == args->num_inputs - called->class->optional_inputs - 1);
  for (int i = 0; i < pictures; i++, arg = arg->next) args->inputs[first + i] = arg;

  for (guint i = 0; arg && !arg->key.text; i++, arg = arg->next) {
    if (i == called->params->len)
      return FAIL_AT(arg->at, "too many arguments for %s", called->info.name);
    args->params[i] = arg;
  }
  for (; arg; arg = arg->next) {
    if (!arg->key.text) return FAIL_AT(arg->at, "an argument after a named one needs a name too");
    TRY(match_named(args, arg));
  }
  return TFCAP_OK;
}
