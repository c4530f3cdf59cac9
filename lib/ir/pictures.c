#include "ir/pictures.h"

#include "ir/transform.h"

/* If the step is made from a gathered batch, gives the part with the items of the first kind.
 * Otherwise gives NULL. */
static const step *find_part(const ir *self, const step *made) {
  const step *whole = ir_step(self, made->type.origin.source);
  return whole->role == ROLE_WHOLE ? ir_step(self, whole->partner) : NULL;
}

const step *find_crops(const ir *self, const step *made) {
  const step *part = find_part(self, made);
  const step *source = ir_step(self, (part ? part : made)->type.origin.source);
  return stage_crops(step_stage(source)) ? source : NULL;
}

const step *attached_origin(const ir *self, const step *attach) {
  const step *given = step_input(self, attach, 0), *array = given;
  if (!given->type.boxes.ranks || ir_step(self, given->type.boxes.source)->role == ROLE_WHOLE)
    return given;
  while (type_is_boxes(&array->type)) array = step_input(self, array, 0);
  return find_crops(self, array) ? array : given;
}

/* A grid is one picture to a model, so it counts as the source. */
pictures pictures_of(const ir *self, const step *array) {
  pictures all = {array, array->type.data.info.width && array->source != NONE, 1};
  if (!all.is_known) return all;
  const step *whole = ir_step(self, array->type.origin.source);
  if (type_is_array(&whole->type)) all.part = find_part(self, array);
  const step *source = all.part ? ir_step(self, all.part->type.origin.source) : whole;
  if (all.part) all.count = all.part->batch.count;
  if (stage_crops(step_stage(source))) all.crops = source;
  all.source = all.crops ? input_type(self, source, 0)->origin.source : source->result;
  all.by_item = all.part && all.part->batch.kind != EVERY_ITEM;
  return all;
}

pixel_origin picture_origin(const ir *self, const pictures *all, int index, int kind) {
  const pixel_origin *own = &all->array->type.origin;
  return all->part ? gathered_origin(self, own, all->part + kind, index) : *own;
}
