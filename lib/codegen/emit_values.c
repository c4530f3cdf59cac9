#include "codegen/emit_values.h"

#include "codegen/place.h"
#include "codegen/schedule.h"
#include "codegen/source_rows.h"

static bool reads_tile(const emitter *self, int index, int last, value_source from) {
  return from != VALUES_ANYWHERE && member_of(self, index)->storage == STORAGE_TILE &&
         (index != last || from == VALUES_IN_AREA);
}

bool *find_values(const emitter *self, int last, value_source from) {
  bool *needed = g_new0(bool, (size_t)last + 1);
  needed[last] = true;
  for (int i = last; i >= 0; i--) {
    const member *each = member_of(self, i);
    if (!needed[i] || !each->computed || reads_tile(self, i, last, from)) continue;
    for (int k = 0; k < op_at(self, i)->num_inputs; k++)
      if (edge_is_per_pixel(op_at(self, i)->inputs[k].kind)) needed[each->inputs[k]] = true;
  }
  return needed;
}

static void emit_filtered(const emitter *self, int index) {
  const member *each = member_of(self, index), *input = member_of(self, *each->inputs);
  const op *filter = op_at(self, index);
  if (!each->filter.span.trusted)
    EMIT(self,
         "!filter%d::fits(a.filter%d) ? each_pixel<fetch_rarely<source%d>>(a, a.frame%d, at) : ",
         index, index, index, index);
  EMIT(self, "filter%d::read<%d>(a.filter%d, at, [&](Color c) { return ", index,
       !filter_is_total(filter), index);
  const bool reads_codes =
      input->computed && source_rows_of(self->plan, filter).kind != ROWS_COMPUTED;
  if (reads_codes) EMIT(self, "unpack%d::decode(a.surface%d, ", *each->inputs, *input->inputs);
  if (reads_codes && op_weighs_alpha(filter)) EMIT(self, "rows%d::", index);
  EMIT(self, "%s(c)%s; })", op_weighs_alpha(filter) ? "straight" : "", reads_codes ? ")" : "");
}

static void emit_stencil(const emitter *self, int index) {
  const int unpack = *member_of(self, index)->inputs;
  EMIT(self, "lines%d::read<unpack%d>(a.surface%d, a.frame%d, at)", index, unpack,
       *member_of(self, unpack)->inputs, index);
}

static void emit_direct(const emitter *self, int index) {
  if (member_of(self, index)->is_source)
    EMIT(self, "needs%d.more_taps ? each_pixel<fetch_rarely<source%d>>(a, a.frame%d, at) : ", index,
         index, index);
  EMIT(self, "%s(lines%d::read<taps%d, %d>(a, at, needs%d))",
       op_weighs_alpha(op_at(self, index)) ? "straight" : "", index, index,
       !filter_is_total(op_at(self, index)), index);
}

static void emit_overlays(const emitter *self, int index) {
  const op *made = op_at(self, index);
  EMIT(self,
       "stage%d::%s(v%d, at, place_of<1, 1, %d>(a.frame%d, Pixel{at.x, at.y()}, 0), a.params%d)",
       index, made->kind == OP_GATE ? "shows" : "overlays", *member_of(self, index)->inputs,
       made->step->type.interlaced, index, index);
}

static void emit_call(const emitter *self, int index) {
  const op *made = op_at(self, index);
  if (made->kind == OP_STORE)
    EMIT(self, "visit_pixels<op%d>(a, a.array%d, ", index, index);
  else if (made->kind == OP_REDUCE)
    EMIT(self, "visit_pixels<op%d>(a, totals, ", index);
  else
    EMIT(self, "each_pixel<op%d>(a, ", index);
  EMIT(self, "a.frame%d, at", index);
  for (int i = 0; i < made->num_inputs; i++)
    if (edge_is_per_pixel(made->inputs[i].kind))
      EMIT(self, ", v%d", member_of(self, index)->inputs[i]);
  EMIT(self, ")");
}

void emit_values(const emitter *self, int index, value_source from) {
  g_autofree bool *needed = find_values(self, index, from);
  for (int i = 0; i <= index; i++) {
    const member *each = member_of(self, i);
    if (!needed[i]) continue;
    EMIT(self, "const auto v%d = ", i);
    if (reads_tile(self, i, index, from))
      EMIT(self, "tile%d::read(at)", i);
    else if (!each->computed)
      EMIT(self, "layout%d::read(a.picture%d, at)", i, i);
    else if (op_at(self, i)->kind == OP_UNPACK)
      EMIT(self, "unpack%d::read(a.surface%d, at)", i, *each->inputs);
    else if (each->has_tables && from != VALUES_ANYWHERE)
      emit_filtered(self, i);
    else if (each->direct_taps == STENCIL_TAPS && from != VALUES_ANYWHERE)
      emit_stencil(self, i);
    else if (each->direct_taps && from != VALUES_ANYWHERE)
      emit_direct(self, i);
    else if (draws_overlays(self->plan, op_at(self, i)))
      emit_overlays(self, i);
    else
      emit_call(self, i);
    EMIT(self, ";\n");
  }
}

bool reads_window(const emitter *self, int index) {
  g_autofree bool *needed = find_values(self, index, VALUES_OF_PHASE);
  for (int i = 0; i <= index; i++)
    if (needed[i] && member_of(self, i)->computed && !reads_tile(self, i, index, VALUES_OF_PHASE) &&
        member_halo(self->plan, self->dispatch, member_of(self, i)) != NONE)
      return true;
  return false;
}
