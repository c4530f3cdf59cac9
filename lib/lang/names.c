#include "lang/names.h"

#include <string.h>

struct name_search {
  const char *sought;
  bool found;
  name_meaning meaning;
  GPtrArray *known; /* Collects the offers for an error message. NULL while a name is sought. */
};

static bool spells(const char *text, const char *owner, const char *member) {
  if (!owner) return g_str_equal(text, member);
  const size_t length = strlen(owner);
  return strncmp(text, owner, length) == 0 && text[length] == '.' &&
         g_str_equal(text + length + 1, member);
}

void name_offer(name_search *search, const char *owner, const char *member, name_meaning meaning) {
  if (search->known) {
    g_ptr_array_add(search->known,
                    owner ? g_strconcat(owner, ".", member, NULL) : g_strdup(member));
  } else if (!search->found && spells(search->sought, owner, member)) {
    search->found = true;
    search->meaning = meaning;
  }
}

bool name_find(const char *name, name_list list, const void *data, name_meaning *out) {
  name_search search = {name};
  list(&search, data);
  *out = search.meaning;
  return search.found;
}

/* Some names are resolved for every frame, so only a failure allocates. */
tfcap_status name_resolve(const term *name, name_list list, const void *data, name_meaning *out) {
  if (name_find(name->text, list, data, out)) return TFCAP_OK;
  g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
  list(&(name_search){.known = known}, data);
  return fail_unknown(name->at, "name", name->text, known);
}

char *name_owner(const term *name) {
  const char *dot = strchr(name->text, '.');
  return dot ? g_strndup(name->text, (size_t)(dot - name->text)) : NULL;
}

void add_sorted_keys(GPtrArray *known, GHashTable *table) {
  g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)g_strcmp0);
  for (GList *link = keys; link; link = link->next) g_ptr_array_add(known, link->data);
}
