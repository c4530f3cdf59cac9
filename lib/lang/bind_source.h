/* The stages that give an array from nothing: `load`, `state` and `extra`. */
#pragma once

#include "lang/program.h"

/* Reads the text parameter of a node whose values are bound. */
tfcap_status bind_source(node *made);

/* Reads TYPE[DIMENSION, ...], whose dimensions have to be constant. */
tfcap_status array_from_term(const term *given, tfcap_media *out);
/* Checks all but the dimensions of such a term, and gives its type. */
tfcap_status array_type_from_term(const term *given, const char **out);
tfcap_status path_from_term(const term *given, char **out);
