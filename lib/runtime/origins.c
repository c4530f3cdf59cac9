#include "runtime/origins.h"

#include "ir/expand.h"
#include "ir/infer_batch.h"
#include "ir/transform.h"

#include <string.h>

/* `item` counts where the source is the batch `in`. */
static void append(const ir *program, const pixel_origin *origin, int item, GArray *out) {
  const step *source = ir_step(program, origin->source);
  listed_origin listed = {origin->placed && source->role != ROLE_WHOLE,
                          .source = source->node->input_name,
                          step_is_batch(source) ? item : MAX(source->variant - FIRST_PICKED, 0)};
  memcpy(listed.transform, origin->transform, sizeof listed.transform);
  g_array_append_val(out, listed);
}

/* `first` is the step that has the items of the first kind. */
static int kind_of(const endpoints *ends, const step *first, int item) {
  return first->batch.kind == EVERY_ITEM ? 0 : ends->at[ends->items_in + item].kind;
}

static void list_output(const endpoints *ends, const port *output, GArray *out) {
  const ir *program = ends->ir;
  const pixel_origin *own = &output->step->type.origin;
  const step *whole = ir_step(program, own->source);
  const bool is_batch = step_is_batch(output->step), is_gathered = whole->role == ROLE_WHOLE;
  const step *first = is_batch      ? output->step
                      : is_gathered ? ir_step(program, whole->partner)
                                    : NULL;
  const int count = first ? MAX(first->batch.count, 1) : 0;
  append(program, is_batch ? &(pixel_origin){0} : own, 0, out);
  g_array_index(out, listed_origin, out->len - 1).num_items = count;
  for (int item = 0; item < count; item++) {
    const int kind = kind_of(ends, first, item);
    if (kind == NONE) {
      g_array_append_vals(out, &(listed_origin){.source_item = item, .is_missing = true}, 1);
      continue;
    }
    const pixel_origin origin =
        is_batch ? *step_origin(ir_port(program, DEFAULT_OUTPUT + kind)->step, item)
                 : gathered_origin(program, own, first + kind, item);
    append(program, &origin, item, out);
  }
}

void origins_list(const endpoints *ends, GArray *out) {
  g_array_set_size(out, 0);
  list_output(ends, ir_port(ends->ir, DEFAULT_OUTPUT), out);
  for (int i = ir_named_output(ends->ir, 0); i < ends->items_in; i++)
    list_output(ends, ends->at[i].port, out);
}
