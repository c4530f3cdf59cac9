#include "ir/transform.h"

#include "ir/expressions.h"
#include "ir/items.h"
#include "media/matrix.h"

#include <math.h>
#include <string.h>

bool step_transform(const ir *self, const step *moving, double out[9]) {
  const stage *def = step_stage(moving);
  const value_type *own = &moving->type, *first = input_type(self, moving, 0);
  memcpy(out, identity_matrix, sizeof identity_matrix);
  /* Foreign code declares no transform, so we assume that it moves no pixels unless it changes the
   * size. */
  if (def->call)
    return !own->data.format || (own->width == first->width && own->height == first->height);
  if (stage_is(def, STAGE_ARGMAX) && first->data.info.width) {
    out[0] = (double)own->data.info.width / first->data.info.width;
    out[4] = (double)own->data.info.height / first->data.info.height;
  }
  if (!def->transform) return !def->moves;
  if (def->transform->kind == TERM_NAME) {
    const value *matrix = &moving->values[stage_find_param(def, def->transform->text)];
    memcpy(out, matrix->numbers, sizeof identity_matrix);
    return true;
  }
  for (const term *part = def->transform->parts; part; part = part->next)
    if (step_evaluate(self, moving, part, out++) != TFCAP_OK) return false;
  return true;
}

static const pixel_origin *input_origin(const ir *self, const step *user, int index) {
  return &input_type(self, user, index)->origin;
}

/* The origin of the first input, or NULL if that is not placed. The inputs of a per-pixel stage lie
 * on one another, so there any placed input will do. */
static const pixel_origin *placed_input(const ir *self, const step *user) {
  const stage *def = step_stage(user);
  const int count =
      stage_is(def, STAGE_PIXEL) ? stage_count_pictures(def) : MIN(def->num_inputs, 1);
  for (int i = 0; i < count; i++)
    if (input_origin(self, user, i)->placed) return input_origin(self, user, i);
  return NULL;
}

bool origins_lie_alike(const pixel_origin *a, const pixel_origin *b) {
  bool alike = a->placed && b->placed;
  for (int i = 0; alike && i < 9; i++) alike = fabs(a->transform[i] - b->transform[i]) < 1e-9;
  return alike;
}

bool origin_starts_at_input(const ir *self, const pixel_origin *origin) {
  return !step_stage(ir_step(self, origin->source));
}

/* Whether the origins start from different places. All inputs count as one place, but a grid or a
 * crop shows their pixels somewhere else. */
static bool have_other_starts(const ir *self, const pixel_origin *a, const pixel_origin *b) {
  return a->source != b->source &&
         !(origin_starts_at_input(self, a) && origin_starts_at_input(self, b));
}

/* A per-pixel stage leaves its further inputs in place, and we assume the same of foreign code. Any
 * other stage may put them anywhere. */
static pixel_origin trace_inputs(const ir *self, const step *user, const pixel_origin *followed) {
  const stage *def = step_stage(user);
  const bool overlays = stage_is(def, STAGE_PIXEL) || def->call;
  pixel_origin own = {0};
  for (int i = 0; i < stage_count_pictures(def); i++) {
    const pixel_origin *input = input_origin(self, user, i);
    if (!input->shows_input || (def->call && type_is_array(input_type(self, user, i)))) continue;
    if (!own.shows_input) own.source = input->source;
    own.shows_input = true;
    own.is_collage |= input->is_collage || !followed || have_other_starts(self, input, followed) ||
                      (overlays ? !origins_lie_alike(input, followed) : i > 0);
  }
  return own;
}

/* The origin of a step that later transforms start from, as they do from an input. */
static pixel_origin start_at(int source, bool placed) {
  pixel_origin start = {true, false, placed, .source = source};
  memcpy(start.transform, identity_matrix, sizeof identity_matrix);
  return start;
}

/* Works out one step's origin. Only the device knows where a crop comes from, so crops start a new
 * origin. */
static pixel_origin trace(const ir *self, const step *each) {
  if (!step_stage(each)) return start_at(each->result, each->type.data.format);
  if (each->role == ROLE_WHOLE || stage_crops(step_stage(each)))
    return start_at(each->result, true);
  if (type_is_boxes(&each->type)) return start_at(each->type.boxes.source, true);
  const pixel_origin *before = placed_input(self, each);
  pixel_origin after = trace_inputs(self, each, before);
  double own[9];
  after.placed = before && step_transform(self, each, own);
  if (before) after.source = before->source;
  if (after.placed) matrix_multiply(own, before->transform, after.transform);
  return after;
}

static void trace_item(const ir *self, int item) {
  for (int i = 0; i < (int)self->steps->len; i++) {
    step *each = ir_step(self, i);
    if (item >= each->batch.count || each->role == ROLE_BLANK) continue;
    if (!each->item_origins) each->item_origins = g_new(pixel_origin, (size_t)each->batch.count);
    step_select_item(each, item);
    each->item_origins[item] = each->type.origin = trace(self, each);
  }
}

void ir_trace_before(const ir *self, const step *end) {
  for (step *each = ir_step(self, 0); each < end; each++) each->type.origin = trace(self, each);
}

void ir_trace_origins(ir *self) {
  bool items_differ = false;
  for (int i = 0; i < (int)self->steps->len; i++) {
    step *each = ir_step(self, i);
    each->type.origin = trace(self, each);
    items_differ = items_differ || (each->item_lets && step_stage(each)->transform);
  }
  for (int item = 0; items_differ && item < TFCAP_MAX_ITEMS; item++) trace_item(self, item);
}

pixel_origin gathered_origin(const ir *self, const pixel_origin *after, const step *part,
                             int item) {
  const step *whole = ir_step(self, part->partner);
  pixel_origin own = *step_origin(part, item);
  double into_cell[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, into_whole[9];
  if (!type_is_array(&whole->type)) {
    const grid_cell cell = whole_find_cell(self, whole, item);
    into_cell[2] = cell.column * part->type.width, into_cell[5] = cell.row * part->type.height;
  }
  own.placed = own.placed && after->placed;
  matrix_multiply(into_cell, own.transform, into_whole);
  matrix_multiply(after->transform, into_whole, own.transform);
  return own;
}
