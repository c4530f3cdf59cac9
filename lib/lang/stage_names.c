#include "lang/stage_names.h"

#include "lang/names.h"
#include "lang/value.h"

const char *property_name(picture_property which) {
  static const char *const names[] = {[PROPERTY_TRANSFER] = "transfer",
                                      [PROPERTY_PRIMARIES] = "primaries",
                                      [PROPERTY_PEAK] = "peak",
                                      [PROPERTY_ASPECT] = "aspect",
                                      [PROPERTY_ORIENTATION] = "orientation"};
  return names[which];
}

static void list_plain_names(name_search *search, const stage *self) {
  for (guint i = 0; i < self->params->len; i++)
    name_offer(search, NULL, stage_param(self, i)->name, (name_meaning){NAME_PARAM, (int)i});
  for (guint i = 0; i < self->lets->len; i++)
    name_offer(search, NULL, g_array_index(self->lets, stage_let, i).name,
               (name_meaning){NAME_LET, (int)i});
  for (guint i = 0; i < self->params->len; i++) {
    const char *const *choices = stage_param(self, i)->choices;
    for (int k = 0; choices && choices[k]; k++)
      name_offer(search, NULL, choices[k], (name_meaning){NAME_CONSTANT, k});
  }
}

static void list_names(name_search *search, const void *data) {
  const stage *self = data;
  for (int i = 0; i < stage_count_pictures(self); i++) {
    name_offer(search, self->inputs[i], "width", (name_meaning){NAME_WIDTH, i});
    name_offer(search, self->inputs[i], "height", (name_meaning){NAME_HEIGHT, i});
  }
  list_plain_names(search, self);
  for (guint i = 0; i < self->params->len; i++) {
    const char *param = stage_param(self, i)->name;
    name_offer(search, param, "count", (name_meaning){NAME_PARAM_COUNT, (int)i});
    name_offer(search, param, "columns", (name_meaning){NAME_PARAM_COLUMNS, (int)i});
  }
  name_offer(search, "wanted", "width", (name_meaning){NAME_WANTED, 0});
  name_offer(search, "wanted", "height", (name_meaning){NAME_WANTED, 1});
  name_offer(search, "source", "mosaic", (name_meaning){NAME_MOSAIC, 0});
  if (self->batch) name_offer(search, "batch", "item", (name_meaning){NAME_ITEM, 0});
  name_offer(search, "wanted", "aspect", (name_meaning){NAME_WANTED_ASPECT, 0});
  name_offer(search, "wanted", "multiple", (name_meaning){NAME_WANTED_MULTIPLE, 0});
  for (int i = 0; i < stage_count_pictures(self); i++)
    for (picture_property p = 0; p < NUM_PROPERTIES; p++)
      name_offer(search, self->inputs[i], property_name(p),
                 (name_meaning){NAME_PROPERTY + (int)p, i});
}

static bool is_ambiguous(const stage *self, const char *choice, int index) {
  for (guint i = 0; i < self->params->len; i++) {
    int found = param_find_choice(stage_param(self, i), choice);
    if (found >= 0 && found != index) return true;
  }
  return false;
}

tfcap_status stage_resolve(const stage *self, const term *name, stage_name *out) {
  name_meaning meaning = {0};
  TRY(name_resolve(name, list_names, self, &meaning));
  /* list_names offers each property as a kind of its own, counted on from NAME_PROPERTY. */
  *out = (stage_name){MIN(meaning.kind, NAME_PROPERTY), meaning.index,
                      (picture_property)MAX((int)meaning.kind - NAME_PROPERTY, 0)};
  if (out->kind == NAME_CONSTANT && is_ambiguous(self, name->text, out->index))
    return FAIL_AT(name->at, "'%s' has different places among the choices of two parameters",
                   name->text);
  return TFCAP_OK;
}

bool stage_has_name(const stage *self, const char *name) {
  return name_find(name, list_names, self, &(name_meaning){0});
}
