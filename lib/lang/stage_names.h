/* The names that a stage's directives can use. */
#pragma once

#include "lang/stage.h"

/* What a name in a directive's expression stands for. */
typedef struct {
  enum {
    NAME_CONSTANT, /* `index` is its value. */
    NAME_PARAM,
    NAME_PARAM_COUNT,
    NAME_PARAM_COLUMNS,
    NAME_LET,
    NAME_WIDTH, /* Of input `index`. */
    NAME_HEIGHT,
    NAME_WANTED, /* A side that the output asks for. `index` is 0 for width and 1 for height. */
    NAME_WANTED_ASPECT,
    NAME_WANTED_MULTIPLE,
    NAME_MOSAIC,
    NAME_ITEM,
    NAME_PROPERTY, /* Of input `index`. */
  } kind;
  int index;
  picture_property property;
} stage_name;
tfcap_status stage_resolve(const stage *self, const term *name, stage_name *out);

const char *property_name(picture_property which);

/* Whether the name stands for something already. */
bool stage_has_name(const stage *self, const char *name);
