#include "lang/stage_names.h"

#include "lang/value.h"

#include <string.h>

static bool resolve_member(const stage *self, const char *whole, const char *member,
                           stage_name *out) {
  int input = stage_find_input(self, whole), param = stage_find_param(self, whole);
  bool width = g_str_equal(member, "width"), height = g_str_equal(member, "height");
  if (input >= 0 && (width || height))
    *out = (stage_name){width ? NAME_WIDTH : NAME_HEIGHT, input};
  else if (param >= 0 && g_str_equal(member, "count"))
    *out = (stage_name){NAME_PARAM_COUNT, param};
  else if (param >= 0 && g_str_equal(member, "columns"))
    *out = (stage_name){NAME_PARAM_COLUMNS, param};
  else if (g_str_equal(whole, "wanted") && (width || height))
    *out = (stage_name){NAME_WANTED, height};
  else if (g_str_equal(whole, "source") && g_str_equal(member, "mosaic"))
    *out = (stage_name){NAME_MOSAIC, 0};
  else
    return false;
  return true;
}

static bool resolve_plain(const stage *self, const char *name, stage_name *out) {
  *out = (stage_name){NAME_PARAM, stage_find_param(self, name)};
  for (guint i = 0; out->index < 0 && i < self->lets->len; i++)
    if (g_str_equal(g_array_index(self->lets, stage_let, i).name, name))
      *out = (stage_name){NAME_LET, (int)i};
  for (guint i = 0; out->index < 0 && i < self->params->len; i++)
    *out = (stage_name){NAME_CONSTANT, param_find_choice(stage_param(self, i), name)};
  return out->index >= 0;
}

static bool is_ambiguous(const stage *self, const char *choice, int index) {
  for (guint i = 0; i < self->params->len; i++) {
    int found = param_find_choice(stage_param(self, i), choice);
    if (found >= 0 && found != index) return true;
  }
  return false;
}

tfcap_status stage_resolve(const stage *self, const term *name, stage_name *out) {
  const char *dot = strchr(name->text, '.');
  g_autofree char *whole = dot ? g_strndup(name->text, (size_t)(dot - name->text)) : NULL;
  if (dot ? resolve_member(self, whole, dot + 1, out) : resolve_plain(self, name->text, out))
    return out->kind == NAME_CONSTANT && is_ambiguous(self, name->text, out->index)
               ? FAIL_AT(name->at, "'%s' has different places among the choices of two parameters",
                         name->text)
               : TFCAP_OK;

  g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
  for (int i = 0; i < self->num_inputs; i++) {
    g_ptr_array_add(known, g_strconcat(self->inputs[i], ".width", NULL));
    g_ptr_array_add(known, g_strconcat(self->inputs[i], ".height", NULL));
  }
  for (guint i = 0; i < self->params->len; i++)
    g_ptr_array_add(known, g_strdup(stage_param(self, i)->name));
  for (guint i = 0; i < self->lets->len; i++)
    g_ptr_array_add(known, g_strdup(g_array_index(self->lets, stage_let, i).name));
  return fail_unknown(name->at, "name", name->text, known);
}
