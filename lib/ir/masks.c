#include "ir/masks.h"

#include "ir/transform.h"

#include <math.h>

/* How far a map may lie from its picture, as a share of the longer side. The bars of a letterbox
 * are whole pixels, so a map that is scaled back is off by a part of a pixel. */
static const double MAP_TOLERANCE = 0.02;

/* Follows a picture back through stages of one input, to the `argmax` or the stage of regions that
 * made it. Returns NULL if there is none. */
static const stage *find_mask_maker(const ir *self, const step *each) {
  for (; step_stage(each) && stage_count_pictures(step_stage(each)) == 1;
       each = step_input(self, each, 0)) {
    const stage *def = step_stage(each);
    if (stage_is(def, STAGE_ARGMAX)) return def;
    if (stage_find_regions(def) >= 0) return def->takes_boxes <= PLACED_REGIONS ? def : NULL;
  }
  return NULL;
}

/* Maps one box of the source through both origins, and compares the results. The box is off centre,
 * so that flips show too. */
static bool lie_nearly_alike(const ir *self, const value_type *a, const value_type *b) {
  const value_type *source = &ir_step(self, a->origin.source)->type;
  double first[] = {0, 0, source->width * 0.75, source->height * 0.5};
  double second[] = {0, 0, first[2], first[3]};
  bool alike = tfcap_map_box(a->origin.transform, false, first) &&
               tfcap_map_box(b->origin.transform, false, second);
  for (int i = 0; i < 4; i++)
    alike = alike && fabs(first[i] - second[i]) <= MAP_TOLERANCE * MAX(a->width, a->height);
  return alike;
}

static tfcap_status check_mask(const ir *self, const value_type *picture, const step *mask) {
  const stage *maker = find_mask_maker(self, mask);
  if (!maker || !picture->origin.shows_input) return TFCAP_OK;
  if (!stage_is(maker, STAGE_ARGMAX))
    return origins_lie_alike(&mask->type.origin, &picture->origin)
               ? TFCAP_OK
               : FAIL(TFCAP_ERROR_INVALID, "its picture has moved, and its regions have not moved "
                                           "alike; pipe that picture into `regions`");
  if (!picture->origin.placed || !mask->type.origin.placed ||
      lie_nearly_alike(self, picture, &mask->type))
    return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID,
              "its map of classes does not lie on its picture; undo what moved the model's input, "
              "as scale with fit=cover undoes a letterbox");
}

/* Whether the stage's regions or boxes can be placed in the picture. A mask has to cover every
 * place that shows a region, which rules out a collage. The frame's own regions also need an origin
 * that starts at an input. */
static bool can_place(const ir *self, const stage *def, const pixel_origin *picture) {
  if (def->takes_boxes > PLACED_REGIONS) return picture->placed;
  return picture->placed && !picture->is_collage &&
         (def->takes_boxes || origin_starts_at_input(self, picture));
}

/* Whether input `index` lies pixel for pixel on the first input. For a per-pixel stage it does.
 * Other stages put their further inputs where they like, but a map of classes with the picture's
 * own size is assumed to stay in place. */
static bool lies_on_picture(const ir *self, const step *user, int index) {
  const value_type *picture = input_type(self, user, 0), *own = input_type(self, user, index);
  return stage_is(step_stage(user), STAGE_PIXEL) ||
         (stage_is(find_mask_maker(self, step_input(self, user, index)), STAGE_ARGMAX) &&
          own->width == picture->width && own->height == picture->height);
}

tfcap_status check_masks(const ir *self, const step *each) {
  const stage *def = step_stage(each);
  if (!def->class->has_code || each->role == ROLE_ADAPTER) return TFCAP_OK;
  const value_type *picture = input_type(self, each, 0);
  if (stage_find_regions(def) >= 0 && !can_place(self, def, &picture->origin))
    return FAIL(
        TFCAP_ERROR_INVALID,
        "%s cannot be placed in its input, which has been moved in a way that no one matrix tells",
        def->takes_boxes ? "boxes" : "regions");
  for (int i = 1; i < stage_count_pictures(def); i++)
    if (lies_on_picture(self, each, i)) TRY(check_mask(self, picture, step_input(self, each, i)));
  return TFCAP_OK;
}
