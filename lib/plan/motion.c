/* Where the input's pixels have gone in each step, as 3x3 matrices. */
#include "plan/plan.h"

#include <math.h>
#include <string.h>

static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

bool matrix_invert(const double m[9], double out[9]) {
  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 3; column++) {
      int a = (column + 1) % 3 * 3, b = (column + 2) % 3 * 3, j = (row + 1) % 3, k = (row + 2) % 3;
      out[3 * row + column] = m[a + j] * m[b + k] - m[a + k] * m[b + j];
    }
  }
  double determinant = m[0] * out[0] + m[1] * out[3] + m[2] * out[6];
  if (!isnormal(determinant)) return false;
  for (int i = 0; i < 9; i++) out[i] = out[i] / determinant + 0; /* Adding 0 turns -0 into 0. */
  return true;
}

bool tfcap_map_box(const double matrix[9], bool inverse, double box[4]) {
  double inverted[9], low[2] = {HUGE_VAL, HUGE_VAL}, high[2] = {-HUGE_VAL, -HUGE_VAL}, side = 0;
  if (!matrix || !box || (inverse && !matrix_invert(matrix, inverted))) return false;
  const double *m = inverse ? inverted : matrix;
  for (int corner = 0; corner < 4; corner++) {
    double x = box[0] + (corner & 1 ? box[2] : 0), y = box[1] + (corner & 2 ? box[3] : 0);
    double w = m[6] * x + m[7] * y + m[8];
    /* Corners on both sides of the horizon have infinity between them. */
    if (corner == 0) side = w;
    if (!(w * side > 0)) return false;
    for (size_t axis = 0; axis < 2; axis++) {
      double at = (m[3 * axis] * x + m[3 * axis + 1] * y + m[3 * axis + 2]) / w;
      if (!isfinite(at)) return false;
      low[axis] = MIN(low[axis], at), high[axis] = MAX(high[axis], at);
    }
  }
  memcpy(box, (double[]){low[0], low[1], high[0] - low[0], high[1] - low[1]}, 4 * sizeof *box);
  return true;
}

/* Foreign code is taken to leave a picture in place, unless it changes the size. */
bool plan_own_motion(const plan *self, const step *moving, double out[9]) {
  const stage *def = moving->node->stage;
  const step *first = step_input(self, moving, 0);
  memcpy(out, identity, sizeof identity);
  if (def->call)
    return !moving->data.format ||
           (moving->width == first->width && moving->height == first->height);
  if (!def->motion) return !def->moves;
  if (def->motion->kind == TERM_NAME) {
    memcpy(out, moving->values[stage_find_param(def, def->motion->text)].numbers, sizeof identity);
    return true;
  }
  for (const term *part = def->motion->parts; part; part = part->next)
    if (plan_evaluate(self, moving, part, out++) != TFCAP_OK) return false;
  return true;
}

/* The inputs of a per-pixel stage lie on one another, so any of them will do. */
static const step *placed_input(const plan *self, const step *user) {
  const stage *def = user->node->stage;
  for (int i = 0; i < (def->kind == STAGE_PIXEL ? def->num_inputs : MIN(def->num_inputs, 1)); i++)
    if (step_input(self, user, i)->placed) return step_input(self, user, i);
  return NULL;
}

static bool lie_alike(const step *a, const step *b) {
  bool alike = a->placed && b->placed;
  for (int i = 0; alike && i < 9; i++) alike = fabs(a->motion[i] - b->motion[i]) < 1e-9;
  return alike;
}

/* Only a per-pixel stage is known to leave its further inputs in place. Foreign code is taken to. */
static void trace_input(const plan *self, step *user, const step *followed) {
  const stage *def = user->node->stage;
  bool overlays = def->kind == STAGE_PIXEL || def->call;
  user->shows_input = user->is_collage = false;
  for (int i = 0; i < def->num_inputs; i++) {
    const step *input = step_input(self, user, i);
    if (!input->shows_input || (def->call && step_is_array(input))) continue;
    user->shows_input = true;
    user->is_collage |=
        input->is_collage || !followed || (overlays ? !lie_alike(input, followed) : i > 0);
  }
}

static bool is_mask_of_regions(const plan *self, const step *each) {
  for (; each->node->stage && each->node->stage->num_inputs == 1; each = step_input(self, each, 0))
    if (stage_find_regions(each->node->stage) >= 0) return true;
  return false;
}

tfcap_status plan_check_regions(const plan *self, const step *each) {
  const stage *def = each->node->stage;
  if (stage_find_regions(def) >= 0 &&
      (!step_input(self, each, 0)->placed || step_input(self, each, 0)->is_collage))
    return FAIL(TFCAP_ERROR_INVALID, "regions cannot be placed in its input, which has been moved "
                                     "in a way that no one matrix tells");
  for (int i = 1; def->kind == STAGE_PIXEL && i < def->num_inputs; i++) {
    const step *mask = step_input(self, each, i), *picture = step_input(self, each, 0);
    if (is_mask_of_regions(self, mask) && picture->shows_input && !lie_alike(mask, picture))
      return FAIL(TFCAP_ERROR_INVALID, "its picture has moved, and its regions have not moved "
                                       "alike; pipe that picture into `regions`");
  }
  return TFCAP_OK;
}

void plan_place(plan *self) {
  plan_step(self, 0)->shows_input = true;
  plan_step(self, 0)->placed = self->input.format != NULL;
  memcpy(plan_step(self, 0)->motion, identity, sizeof identity);
  for (int i = 1; i < (int)self->steps->len; i++) {
    step *each = plan_step(self, i);
    const step *before = placed_input(self, each);
    double own[9];
    trace_input(self, each, before);
    each->placed = before && plan_own_motion(self, each, own);
    for (size_t at = 0; each->placed && at < 9; at++) {
      const double *row = own + at / 3 * 3, *column = before->motion + at % 3;
      each->motion[at] = row[0] * column[0] + row[1] * column[3] + row[2] * column[6];
    }
  }
}
