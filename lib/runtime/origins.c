#include "runtime/origins.h"

#include "ir/expand.h"
#include "ir/items.h"
#include "ir/pictures.h"
#include "ir/transform.h"
#include "media/matrix.h"

#include <string.h>

/* `item` counts where the source is the batch `in`, or a batch of crops. */
static void append(const ir *program, const pixel_origin *origin, int item, GArray *out) {
  const step *source = ir_step(program, origin->source);
  listed_origin listed = {origin->placed};
  memcpy(listed.transform, origin->transform, sizeof listed.transform);
  if (stage_crops(step_stage(source))) {
    const pixel_origin *picture = &input_type(program, source, 0)->origin;
    listed.crops = source, listed.crop = step_is_batch(source) ? item : source->item;
    memcpy(listed.before, picture->transform, sizeof listed.before);
    for (int i = 0; i < 9; i++) listed.was_moved |= listed.before[i] != identity_matrix[i];
    source = ir_step(program, picture->source);
  } else {
    listed.placed = listed.placed && source->role != ROLE_WHOLE;
  }
  listed.source = source->node->input_name;
  listed.source_item = step_is_batch(source) ? item : MAX(source->variant - FIRST_PICKED, 0);
  g_array_append_val(out, listed);
}

/* `first` is the step that has the items of the first kind. */
static int kind_of(const endpoints *ends, const step *first, int item) {
  return first->batch.kind == EVERY_ITEM ? 0 : ends->at[ends->items_in + item].kind;
}

/* `made` comes from a grid. */
static void find_cell(const ir *program, const step *made, int item, double out[4]) {
  const step *grid = ir_step(program, made->type.origin.source);
  const value_type *part = &ir_step(program, grid->partner)->type;
  const grid_cell cell = whole_find_cell(program, grid, item);
  double box[] = {cell.column * part->width, cell.row * part->height, part->width, part->height};
  if (tfcap_map_box(made->type.origin.transform, false, box)) memcpy(out, box, sizeof box);
}

/* A batch is always the main output. */
static void list_result(const endpoints *ends, const step *made, GArray *out) {
  const ir *program = ends->ir;
  const pixel_origin *own = &made->type.origin;
  const step *whole = ir_step(program, own->source);
  const bool is_batch = step_is_batch(made), is_gathered = whole->role == ROLE_WHOLE;
  const step *first = is_batch ? made : is_gathered ? ir_step(program, whole->partner) : NULL;
  const int count = first ? MAX(first->batch.count, 1) : 0;
  append(program, is_batch ? &(pixel_origin){0} : own, 0, out);
  g_array_index(out, listed_origin, out->len - 1).num_items = count;
  for (int item = 0; item < count; item++) {
    const int kind = kind_of(ends, first, item);
    if (kind == NONE) {
      g_array_append_vals(out, &(listed_origin){.source_item = item, .is_missing = true}, 1);
      continue;
    }
    /* Such items have one transform, so if they are crops, only their numbers differ. */
    const bool lie_alike = first->batch.kind == EVERY_ITEM && !first->item_origins &&
                           (is_batch || type_is_array(&whole->type));
    if (item > 0 && lie_alike && g_array_index(out, listed_origin, out->len - 1).crops) {
      listed_origin next = g_array_index(out, listed_origin, out->len - 1);
      next.crop += step_is_batch(next.crops);
      g_array_append_val(out, next);
      continue;
    }
    const pixel_origin origin =
        is_batch ? *step_origin(ir_port(program, DEFAULT_OUTPUT + kind)->step, item)
                 : gathered_origin(program, own, first + kind, item);
    append(program, &origin, item, out);
    if (!is_batch && !type_is_array(&whole->type))
      find_cell(program, made, item, g_array_index(out, listed_origin, out->len - 1).cell);
  }
}

/* The classes of crops have the source of those as their own. */
static void list_attached(const endpoints *ends, const step *attach, GArray *out) {
  const step *traced = attached_origin(ends->ir, attach);
  const guint first = out->len;
  list_result(ends, traced, out);
  listed_origin *own = &g_array_index(out, listed_origin, first);
  if (traced != step_input(ends->ir, attach, 0) && own->num_items)
    own->source = own[1].source, own->source_item = own[1].source_item;
}

/* Only the device knows which cell a crop is from, so all of them are listed. */
static void list_cropped_grids(const endpoints *ends, GArray *out) {
  const guint count = out->len;
  const step *listed = NULL;
  guint index = 0;
  for (guint i = 0; i < count; i++) {
    const step *crops = g_array_index(out, listed_origin, i).crops;
    const step *grid =
        crops ? ir_step(ends->ir, input_type(ends->ir, crops, 0)->origin.source) : NULL;
    if (!grid || grid->role != ROLE_WHOLE) continue;
    if (grid != listed) index = out->len, list_result(ends, listed = grid, out);
    g_array_index(out, listed_origin, i).grid = (int)index;
  }
}

void origins_list(const endpoints *ends, GArray *out) {
  g_array_set_size(out, 0);
  list_result(ends, ir_port(ends->ir, DEFAULT_OUTPUT)->step, out);
  for (int i = ir_named_output(ends->ir, 0); i < ends->items_in; i++)
    list_result(ends, ends->at[i].port->step, out);
  for (int i = 0; i < (int)ends->ir->ports->len; i++) {
    const port *each = ir_port(ends->ir, i);
    if (each->kind == TFCAP_PORT_ATTACHED_ARRAY) list_attached(ends, each->step, out);
  }
  list_cropped_grids(ends, out);
}
