#include "ir/lower_output.h"

#include "ir/filter.h"

/* A kernel that is told only some pitches may well use one for all of its pictures. So padded rows
 * are allowed only if it is told them all. */
void let_borrow(op *borrower, const step *taker, int port_index) {
  const stage *def = step_stage(taker);
  bool any_pitch =
      !def->call->in_place && (!taker->type.data.format || def->call->any_pitch[FOREIGN_OUT]);
  for (int i = 0; i < def->num_inputs; i++)
    any_pitch = any_pitch && (!taker->taken[i].format || def->call->any_pitch[i]);
  if (def->class->foreign->keeps_addresses) return;
  borrower->borrows = any_pitch ? BORROWS_ANY_PITCH : BORROWS_TIGHT;
  borrower->port = port_index;
}

/* Whether a picture that was unpacked from `from` can keep samples when it is packed as `to`. */
static bool can_keep_samples(const media *from, const media *to) {
  if (!from->format) return false;
  if (to->format->family != FAMILY_YUV) return media_same_coding(from, to);
  return from->format->family == FAMILY_YUV && from->info.matrix == to->info.matrix &&
         chroma_grid_equal(chroma_grid_of(from), chroma_grid_of(to));
}

void keep_samples(const lowering *self, op *pack) {
  const step *source = pack->step;
  int gate = NONE;
  for (; forms_of(self, source)[FORM_GATE] != NONE && !*step_stage(source)->delayed;
       source = step_input(self->ir, source, 0)) {
    const int own = forms_of(self, source)[FORM_GATE];
    gate =
        gate == NONE
            ? own
            : ir_add_op(self->ir, (op){OP_EITHER, source, 2, {{gate, EDGE_OWN}, {own, EDGE_OWN}}});
  }
  if (gate == NONE || !can_keep_samples(&source->type.data, pack->data)) return;
  pack->kind = OP_PACK_KEPT;
  op_add_edge(pack, forms_of(self, source)[FORM_DATA], EDGE_MEMORY);
  op_add_edge(pack, gate, EDGE_GATE);
}

static op pack_picture(const lowering *self, const step *source, const media *into) {
  const int *forms = forms_of(self, source);
  const int chroma = forms[forms[FORM_OWN_CHROMA] != NONE ? FORM_OWN_CHROMA : FORM_CHROMA];
  op made = {OP_PACK, source, .data = into};
  if (chroma != NONE && into->format->family == FAMILY_YUV &&
      ir_op(self->ir, chroma)->matrix == into->info.matrix) {
    made.kind = OP_PACK_PLANES;
    op_add_edge(&made, forms[FORM_LUMA], EDGE_OWN);
    op_add_edge(&made, regrid_chroma(self->ir, chroma, chroma_grid_of(made.data), self->rewrites),
                EDGE_OWN);
    /* A stage can make alpha where its inputs have none, as the border of `pad` does. */
    if (into->format->alpha && !*opacity_of(self, source))
      op_add_edge(&made, forms[forms[FORM_ALPHA] != NONE ? FORM_ALPHA : FORM_COLORS], EDGE_OWN);
    return made;
  }
  op_add_edge(&made, as_colors(self, source), EDGE_OWN);
  keep_samples(self, &made);
  return made;
}

/* Foreign code counts on aligned memory, on the pitch that it is told, and perhaps on a fixed
 * address. So data that it reads cannot be written straight to a port or a batch. */
static bool has_foreign_reader(const ir *self, const step *source) {
  for (int i = source->result + 1; i < (int)self->steps->len; i++) {
    const step *reader = ir_step(self, i);
    for (int k = 0;
         step_stage(reader) && step_stage(reader)->call && k < step_stage(reader)->num_inputs; k++)
      if (step_input(self, reader, k) == source) return true;
  }
  return false;
}

/* The op that makes a step's data, if that op may still be told to write somewhere else. Otherwise
 * NULL. */
static op *movable_data(const lowering *self, const step *source) {
  op *data = ir_op(self->ir, forms_of(self, source)[FORM_DATA]);
  return data->storage == STORAGE_SCRATCH && !has_foreign_reader(self->ir, source) ? data : NULL;
}

static op move_data(const lowering *self, const step *source, const media *into) {
  return (op){OP_MOVE, source, 1, {{forms_of(self, source)[FORM_DATA], EDGE_MEMORY}}, into};
}

/* The step that gives the content of a part or a blank. NULL for a blank whose grid never has an
 * empty cell. */
static const step *content_of(const ir *self, const step *part) {
  const step *items = step_input(self, part, 0);
  if (part->role == ROLE_PART) return items;
  const bool has_gaps =
      items->batch.kind != EVERY_ITEM || part->batch.count > MAX(items->batch.count, 1);
  return has_gaps ? part : NULL;
}

/* Adds the op that writes `content` to its cells of a grid. `cell` is the media that each is packed
 * as, or NULL for floats. */
static int add_part(const lowering *self, const step *content, const media *cell) {
  if (cell) return ir_add_op(self->ir, pack_picture(self, content, cell));
  return ir_add_op(self->ir,
                   op_after(self->ir, OP_COPY, content, as_colors(self, content), EDGE_OWN));
}

static int add_array_part(const lowering *self, const step *content) {
  const op *data = movable_data(self, content);
  if (data && op_stage(data)) return forms_of(self, content)[FORM_DATA];
  return ir_add_op(self->ir, move_data(self, content, &content->type.data));
}

/* Adds `made`, which is an OP_GATHER, after its parts. */
static int add_whole(const lowering *self, op made, const media *cell) {
  int parts[TFCAP_MAX_INPUTS + 1], count = 0;
  for (const step *each = ir_step(self->ir, made.step->partner); each < made.step; each++) {
    const step *content = content_of(self->ir, each);
    if (!content) continue;
    parts[count++] = type_is_array(&made.step->type) ? add_array_part(self, content)
                                                     : add_part(self, content, cell);
  }
  const int whole = ir_add_op(self->ir, made);
  for (int i = 0; i < count; i++) {
    ir_op(self->ir, parts[i])->storage = STORAGE_PART;
    ir_op(self->ir, parts[i])->whole = whole;
  }
  return whole;
}

void lower_gathering(const lowering *self, const step *lowered) {
  const bool is_array = type_is_array(&lowered->type);
  int *forms = forms_of(self, lowered);
  if (lowered->role == ROLE_BLANK)
    forms[FORM_COLORS] = ir_add_op(self->ir, (op){OP_PIXEL, lowered});
  if (lowered->role != ROLE_WHOLE) return;
  const op made = {OP_GATHER, lowered, .data = is_array ? &lowered->type.data : NULL,
                   STORAGE_SCRATCH};
  forms[is_array ? FORM_DATA : FORM_COLORS] = add_whole(self, made, NULL);
}

/* Whether each cell of a grid covers whole rows and bytes in every plane of the output. If so,
 * `out->cell` is set, and the items are packed straight into the output with no picture of floats
 * between. */
static bool find_cell(const ir *self, port *out) {
  if (out->step->role != ROLE_WHOLE || !out->output.format) return false;
  const value_type *item = &ir_step(self, out->step->partner)->type;
  const size_t columns = (size_t)(out->step->type.width / item->width),
               rows = (size_t)(out->step->type.height / item->height);
  tfcap_media cell = out->output.info;
  cell.width = item->width, cell.height = item->height;
  bool fits = item->width % format_group_width(out->output.format) == 0 &&
              item->height % out->output.format->sub_y == 0 &&
              media_init(&out->cell, &cell) == TFCAP_OK;
  for (int i = 0; fits && i < out->output.num_planes; i++)
    fits = out->cell.row_bytes[i] * columns == out->output.row_bytes[i] &&
           out->cell.rows[i] * rows == out->output.rows[i];
  return fits;
}

void lower_output(const lowering *self, int port_index) {
  port *out = ir_port(self->ir, port_index);
  if (find_cell(self->ir, out)) {
    add_whole(self, (op){OP_GATHER, out->step, .data = &out->output, STORAGE_PORT, port_index},
              &out->cell);
    return;
  }
  const bool as_it_is =
      !out->output.format ||
      (step_stage(out->step) && media_same_coding(&out->step->type.data, &out->output));
  op last = (as_it_is ? move_data : pack_picture)(self, out->step, &out->output);
  op *result = as_it_is ? movable_data(self, out->step) : NULL;
  if (result && (op_stage(result) || result->kind == OP_GATHER)) {
    result->storage = STORAGE_PORT, result->port = port_index;
    return;
  }
  if (result && result->kind == OP_FOREIGN && !result->borrows)
    let_borrow(result, result->step, port_index);
  last.storage = STORAGE_PORT, last.port = port_index;
  ir_add_op(self->ir, last);
}
