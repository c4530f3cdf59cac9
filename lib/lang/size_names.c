#include "lang/size_names.h"

#include "lang/names.h"

#include <string.h>

static const char *const sides[] = {"width", "height", NULL};

bool looks_like_size(const term *name) {
  return strchr(name->text, '.') || g_strv_contains(sides, name->text);
}

/* `owner` is the name of a result, or NULL. */
static void list_names(name_search *search, const void *owner) {
  for (int axis = 0; sides[axis]; axis++)
    name_offer(search, owner, sides[axis], (name_meaning){.index = axis});
}

tfcap_status size_resolve(const tfcap_program *program, const node *user, const term *name,
                          size_name *out) {
  g_autofree char *owner = name_owner(name);
  name_meaning meaning = {0};
  out->node = user->inputs[0];
  if (owner) TRY(program_resolve_result(program, name->at, owner, &out->node));
  TRY(name_resolve(name, list_names, owner, &meaning));
  out->axis = meaning.index;
  return TFCAP_OK;
}
