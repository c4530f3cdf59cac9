#include "ir/transform.h"

#include "ir/infer_stage.h"

#include <math.h>
#include <string.h>

static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

bool step_transform(const ir *self, const step *moving, double out[9]) {
  const stage *def = step_stage(moving);
  const value_type *own = &moving->type, *first = input_type(self, moving, 0);
  memcpy(out, identity, sizeof identity);
  /* Foreign code says nothing, so we assume that it moves no pixels unless it changes the size. */
  if (def->call)
    return !own->data.format || (own->width == first->width && own->height == first->height);
  if (!def->transform) return !def->moves;
  if (def->transform->kind == TERM_NAME) {
    const value *matrix = &moving->values[stage_find_param(def, def->transform->text)];
    memcpy(out, matrix->numbers, sizeof identity);
    return true;
  }
  for (const term *part = def->transform->parts; part; part = part->next)
    if (step_evaluate(self, moving, part, out++) != TFCAP_OK) return false;
  return true;
}

static const pixel_origin *input_origin(const ir *self, const step *user, int index) {
  return &input_type(self, user, index)->origin;
}

/* The inputs of a per-pixel stage lie on one another, so any of them will do. */
static const pixel_origin *placed_input(const ir *self, const step *user) {
  const stage *def = step_stage(user);
  const int count =
      stage_is(def, STAGE_PIXEL) ? stage_count_pictures(def) : MIN(def->num_inputs, 1);
  for (int i = 0; i < count; i++)
    if (input_origin(self, user, i)->placed) return input_origin(self, user, i);
  return NULL;
}

static bool lie_alike(const pixel_origin *a, const pixel_origin *b) {
  bool alike = a->placed && b->placed;
  for (int i = 0; alike && i < 9; i++) alike = fabs(a->transform[i] - b->transform[i]) < 1e-9;
  return alike;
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
    own.shows_input = true;
    own.is_collage |=
        input->is_collage || !followed || (overlays ? !lie_alike(input, followed) : i > 0);
  }
  return own;
}

static pixel_origin trace(const ir *self, const step *each) {
  if (!step_stage(each)) {
    pixel_origin input = {.shows_input = true, .placed = each->type.data.format != NULL};
    memcpy(input.transform, identity, sizeof identity);
    return input;
  }
  const pixel_origin *before = placed_input(self, each);
  pixel_origin after = trace_inputs(self, each, before);
  double own[9];
  after.placed = before && step_transform(self, each, own);
  for (size_t at = 0; after.placed && at < 9; at++) {
    const double *row = own + at / 3 * 3, *column = before->transform + at % 3;
    after.transform[at] = row[0] * column[0] + row[1] * column[3] + row[2] * column[6];
  }
  return after;
}

void ir_trace_origins(ir *self) {
  for (int i = 0; i < (int)self->steps->len; i++)
    ir_step(self, i)->type.origin = trace(self, ir_step(self, i));
}

static bool is_mask_of_regions(const ir *self, const step *each) {
  for (; step_stage(each) && stage_count_pictures(step_stage(each)) == 1;
       each = step_input(self, each, 0))
    if (stage_find_regions(step_stage(each)) >= 0) return true;
  return false;
}

tfcap_status check_regions(const ir *self, const step *each) {
  const stage *def = step_stage(each);
  if (!def->class->has_code) return TFCAP_OK;
  const pixel_origin *picture = input_origin(self, each, 0);
  if (stage_find_regions(def) >= 0 && (!picture->placed || picture->is_collage))
    return FAIL(TFCAP_ERROR_INVALID, "regions cannot be placed in its input, which has been moved "
                                     "in a way that no one matrix tells");
  for (int i = 1; stage_is(def, STAGE_PIXEL) && i < stage_count_pictures(def); i++)
    if (is_mask_of_regions(self, step_input(self, each, i)) && picture->shows_input &&
        !lie_alike(input_origin(self, each, i), picture))
      return FAIL(TFCAP_ERROR_INVALID, "its picture has moved, and its regions have not moved "
                                       "alike; pipe that picture into `regions`");
  return TFCAP_OK;
}
