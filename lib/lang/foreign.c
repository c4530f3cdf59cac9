#include "lang/foreign.h"

#include "lang/evaluate.h"

#include <string.h>

static const char *const names[] = {
    [FOREIGN_WIDTH] = "width",       [FOREIGN_HEIGHT] = "height", [FOREIGN_COUNT] = "count",
    [FOREIGN_CHANNELS] = "channels", [FOREIGN_RATE] = "rate",     [FOREIGN_BYTES] = "bytes",
    [FOREIGN_PITCH] = "pitch",       [FOREIGN_FRAME] = "frame",   [FOREIGN_TIME] = "time"};

static int find_buffer(const stage *self, const char *name) {
  return g_str_equal(name, "out") && self->call->writes ? FOREIGN_OUT
                                                        : stage_find_input(self, name);
}

/* A parameter's name comes last, so that `width=i32(8)` changes no other argument. A name that is
 * added after 1.0 has to come after the parameters, which may have it already. */
tfcap_status foreign_resolve(const stage *self, const term *name, foreign_name *out) {
  const char *dot = strchr(name->text, '.');
  g_autofree char *whole = dot ? g_strndup(name->text, (size_t)(dot - name->text)) : NULL;
  out->index = dot ? find_buffer(self, whole) : 0;
  if (out->index < 0) return FAIL_AT(name->at, "'%.64s' is not among the args", whole);
  size_t count = dot ? FOREIGN_FRAME : G_N_ELEMENTS(names);
  for (out->kind = 0; out->kind < count; out->kind++)
    if (g_str_equal(names[out->kind], dot ? dot + 1 : name->text)) return TFCAP_OK;
  *out = (foreign_name){FOREIGN_PARAM, stage_find_param(self, name->text)};
  if (out->index >= 0) return TFCAP_OK;

  g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < count; i++)
    g_ptr_array_add(known, dot ? g_strconcat(whole, ".", names[i], NULL) : g_strdup(names[i]));
  return fail_unknown(name->at, "name", name->text, known);
}

typedef struct {
  stage *stage;
  bool for_launch;
} checking;

static tfcap_status check_name(const term *name, void *data, double *out) {
  const checking *self = data;
  foreign_name meaning = {0};
  *out = 1;
  TRY(foreign_resolve(self->stage, name, &meaning));
  if (!self->for_launch && (meaning.kind >= FOREIGN_PITCH || meaning.index == FOREIGN_OUT))
    return FAIL_AT(name->at, "the output's size cannot depend on '%s'", name->text);
  if (meaning.kind == FOREIGN_PARAM && stage_param(self->stage, (guint)meaning.index)->is_array)
    return FAIL_AT(name->at, "'%s' is not one number", name->text);
  return TFCAP_OK;
}

tfcap_status foreign_check(stage *self, const term *given, size_t most, bool for_launch) {
  double unused = 0;
  if (!given) return TFCAP_OK;
  if (given->kind == TERM_LIST && (!given->parts || term_count_parts(given) > most))
    return FAIL_AT(given->at, "expected at least one number, and at most %zu", most);
  for (const term *part = first_listed(given); part; part = next_listed(given, part))
    TRY(term_evaluate(part, &(scope){check_name, &(checking){self, for_launch}}, &unused));
  return TFCAP_OK;
}
