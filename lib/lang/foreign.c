#include "lang/foreign.h"

#include "lang/evaluate.h"
#include "lang/names.h"

static const struct {
  const char *name;  /* NULL for a parameter, which has its own. */
  bool of_buffer;    /* It can follow a buffer's name and a dot. */
  bool needs_launch; /* It is known only when a frame is launched. */
} kinds[] = {
    [FOREIGN_WIDTH] = {"width", .of_buffer = true},
    [FOREIGN_HEIGHT] = {"height", .of_buffer = true},
    [FOREIGN_COUNT] = {"count", .of_buffer = true},
    [FOREIGN_CHANNELS] = {"channels", .of_buffer = true},
    [FOREIGN_RATE] = {"rate", .of_buffer = true},
    [FOREIGN_BYTES] = {"bytes", .of_buffer = true},
    [FOREIGN_PITCH] = {"pitch", .of_buffer = true, .needs_launch = true},
    [FOREIGN_FRAME] = {"frame", .needs_launch = true},
    [FOREIGN_TIME] = {"time", .needs_launch = true},
    [FOREIGN_PARAM] = {NULL, .needs_launch = true},
};

static int find_buffer(const stage *self, const char *name) {
  return g_str_equal(name, "out") && self->call->writes ? FOREIGN_OUT
                                                        : stage_find_input(self, name);
}

typedef struct {
  const stage *stage;
  const char *owner; /* The name of a buffer, or NULL for the names that stand alone. */
  int buffer;
} listing;

/* Parameters are offered last, so that `width=i32(8)` does not change what `width` means in other
 * arguments. A name that is added after 1.0 has to be offered after the parameters, because a
 * user's parameter may already have it. */
static void list_names(name_search *search, const void *data) {
  const listing *self = data;
  for (int kind = 0; kind < (int)G_N_ELEMENTS(kinds); kind++)
    if (self->owner ? kinds[kind].of_buffer : kinds[kind].name != NULL)
      name_offer(search, self->owner, kinds[kind].name, (name_meaning){kind, self->buffer});
  for (guint i = 0; !self->owner && i < self->stage->params->len; i++)
    name_offer(search, NULL, stage_param(self->stage, i)->name,
               (name_meaning){FOREIGN_PARAM, (int)i});
}

tfcap_status foreign_resolve(const stage *self, const term *name, foreign_name *out) {
  g_autofree char *owner = name_owner(name);
  const listing names = {self, owner, owner ? find_buffer(self, owner) : 0};
  name_meaning meaning = {0};
  if (names.buffer < 0) return FAIL_AT(name->at, "'%.64s' is not among the args", owner);
  TRY(name_resolve(name, list_names, &names, &meaning));
  *out = (foreign_name){meaning.kind, meaning.index};
  return TFCAP_OK;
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
  if (!self->for_launch && (kinds[meaning.kind].needs_launch || meaning.index == FOREIGN_OUT))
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
