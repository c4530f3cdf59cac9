#include "lang/binder.h"

tfcap_status binder_check_room(const binder *self, position at) {
  if (self->program->nodes->len <= MAX_STAGES) return TFCAP_OK;
  return FAIL_AS(at, TFCAP_ERROR_LIMIT, "the graph is past the limit of %d stages", MAX_STAGES);
}

int binder_append(const binder *self, node made) {
  made.written = (int)self->program->nodes->len;
  g_array_append_val(self->program->nodes, made);
  return made.written;
}

int binder_append_named(const binder *self, node made, const char *name) {
  const int index = binder_append(self, made);
  g_hash_table_insert(self->program->names,
                      g_string_chunk_insert(self->program->tree.strings, name),
                      GINT_TO_POINTER(index));
  return index;
}
