/* What the parts of emit.c share while they write one source. Generated names end in the index of
 * their member, and for a filter's factor in that of the factor too. */
#pragma once

#include "codegen/plan.h"

#include <string.h>

#define GLUE "#line 1 \"tfcap/glue\"\n"

typedef struct {
  const plan *plan;
  dispatch *dispatch;
  GString *out;
} emitter;

#define EMIT(self, ...) g_string_append_printf((self)->out, __VA_ARGS__)

static inline member *member_of(const emitter *self, int index) {
  return member_at(self->dispatch, index);
}
static inline const op *op_at(const emitter *self, int index) {
  return plan_op(self->plan, member_of(self, index)->op);
}

/* The stage whose function the member calls, or NULL. */
static inline const stage *called_stage(const emitter *self, int index) {
  return member_of(self, index)->computed ? op_stage(op_at(self, index)) : NULL;
}

/* Whether the member's stage has code that names the type Array. */
static inline bool names_arrays(const emitter *self, int index) {
  const stage *def = called_stage(self, index);
  return def && (def->num_arrays > 0 || def->num_preludes > 0);
}

/* The name of the stage's parameter of regions. */
static inline const char *regions_name(const stage *def) {
  return stage_param(def, (guint)stage_find_regions(def))->name;
}

/* The number of factors whose taps the member uses. */
static inline int count_factors(const emitter *self, int index) {
  return member_of(self, index)->computed ? op_at(self, index)->num_factors : 0;
}

/* Pastes a file of the library, by its path under lib/. */
static inline void emit_path(const emitter *self, const char *path) {
  EMIT(self, "#line 1 \"tfcap/%s\"\n%s", strrchr(path, '/') + 1, embedded_text(path));
}

/* Pastes a file of codegen/kernel/. */
static inline void emit_file(const emitter *self, const char *name) {
  g_autofree char *path = g_strconcat("codegen/kernel/", name, NULL);
  emit_path(self, path);
}

/* Glue that does not fit a stage's code is reported at the top of the stage's own file. */
static inline void emit_origin(const emitter *self, const stage *def) {
  EMIT(self, "#line 1 ");
  append_c_string(self->out, def->origin);
  EMIT(self, "\n");
}

/* A linear stage may run on subsampled chroma without knowing, so it is told of the whole picture. */
static inline bool sees_full_frame(const emitter *self, int index) {
  const stage *def = called_stage(self, index);
  return def && !def->on_planes && op_at(self, index)->grid.sub[0] > 1;
}
