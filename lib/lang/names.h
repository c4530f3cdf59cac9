/* Finds what a name in an expression stands for. Stage directives, foreign code and the arguments
 * of stages each list their own names, and one list serves both to find a name and to suggest
 * one. */
#pragma once

#include "lang/syntax.h"

/* What a name stands for. Each list gives these two numbers its own meaning. */
typedef struct {
  int kind, index;
} name_meaning;

typedef struct name_search name_search;

/* Offers OWNER.MEMBER, or MEMBER alone if `owner` is NULL. The first offer of a name counts. */
void name_offer(name_search *search, const char *owner, const char *member, name_meaning meaning);

/* A function that calls name_offer for each name in a list. */
typedef void (*name_list)(name_search *search, const void *data);

/* False if the list lacks the name. */
bool name_find(const char *name, name_list list, const void *data, name_meaning *out);
/* Fails at a name that the list lacks, and suggests the nearest that it has. */
tfcap_status name_resolve(const term *name, name_list list, const void *data, name_meaning *out);

/* The OWNER of OWNER.MEMBER, to be freed. NULL for a name without a dot. */
char *name_owner(const term *name);

/* Appends the table's keys in alphabetical order, so that a suggestion is always the same. */
void add_sorted_keys(GPtrArray *known, GHashTable *table);
