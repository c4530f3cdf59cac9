#include "ir/infer_batch.h"

#include "ir/expressions.h"
#include "ir/implicit.h"
#include "ir/items.h"

#include <math.h>
#include <string.h>

enum { GRID_COLUMNS, GRID_FILL }; /* The parameters of `grid`. */

tfcap_status infer_batching(const ir *self, step *made) {
  const stage *def = step_stage(made);
  bool has_state = false;
  made->batch.count = 0;
  for (int i = 0; made->role != ROLE_WHOLE && i < def->num_inputs; i++) {
    const step *input = step_input(self, made, i);
    if (step_is_batch(made) && step_is_batch(input) && input->batch.count != made->batch.count)
      return FAIL(TFCAP_ERROR_INVALID, "its inputs are batches of %d and of %d items",
                  made->batch.count, input->batch.count);
    made->batch.count = MAX(made->batch.count, input->batch.count);
    has_state = has_state || stage_is(step_stage(input), STAGE_STATE);
  }
  if (!def->call || !has_state || !step_is_batch(made)) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID,
              "the items of a batch cannot share a state; pick an item, as in in[0]");
}

tfcap_status infer_items(const ir *self, step *made) {
  double count = 0;
  TRY(step_evaluate(self, made, step_stage(made)->batch, &count));
  if (count > TFCAP_MAX_ITEMS)
    return FAIL(TFCAP_ERROR_LIMIT, "%.0f items are past the limit of %d", count, TFCAP_MAX_ITEMS);
  if (made->variant > 0)
    return made->item < count ? TFCAP_OK
                              : FAIL(TFCAP_ERROR_INVALID,
                                     "there is no item %d in its batch of %.0f", made->item, count);
  made->batch.count = (int)count;
  /* Items that lie in different places may start on different colours of a Bayer pattern. */
  if (step_stage(made)->moves) made->type.mosaic = 0;
  made->item_lets = g_renew(double, made->item_lets, (size_t)count *count_lets(made));
  for (int item = made->batch.count - 1; item >= 0; item--) {
    made->item = item;
    TRY(step_evaluate_lets(self, made));
    memcpy(made->item_lets + (size_t)item * count_lets(made), made->lets,
           count_lets(made) * sizeof(double));
  }
  return TFCAP_OK;
}

static bool is_gray(const value_type *type) {
  return type->color.format && type->color.format->family == FAMILY_GRAY;
}

/* The adapter is skipped unless the lights differ. It is also skipped for grey pictures, which are
 * mostly masks and maps whose values are not light. A grey camera in a grid is converted,
 * though. Only a grid adapts one kind of item to another. */
static tfcap_status infer_adapter(const ir *self, step *made) {
  const step *input = step_input(self, made, 0);
  const value_type *like = &ir_step(self, ir_step(self, made->partner)->result)->type;
  const int kind = input->batch.kind, other = ir_step(self, made->partner)->batch.kind;
  const bool is_camera = kind >= 0 && other >= 0 && kind != other;
  made->result = input->result;
  if (type_is_array(&input->type) || !input->type.color.format ||
      (is_gray(&input->type) && !is_camera) || !like->light.transfer ||
      !input->type.light.transfer || light_matches(input->type.light, like->light))
    return TFCAP_OK;
  made->result = (int)(made - ir_step(self, 0));
  return infer_tonemap(self, made, like->light);
}

/* Counts the columns and rows of the grid that a part or a blank belongs to. */
static extent count_cells(const ir *self, const step *member) {
  const int items = MAX(step_input(self, member, 0)->batch.count, 1);
  const int asked = (int)*member->values[GRID_COLUMNS].numbers;
  const int columns = asked ? asked : (int)ceil(sqrt(items));
  return (extent){columns, (items + columns - 1) / columns};
}

static tfcap_status infer_grid(const ir *self, step *whole) {
  const step *first = ir_step(self, whole->partner);
  const extent cells = count_cells(self, first);
  value_type *own = &whole->type;
  *own = first->type;
  own->data = (media){0};
  own->mosaic = 0;
  own->makes_alpha |= whole->values[GRID_FILL].numbers[3] < 1;
  for (const step *part = first; part->role == ROLE_PART; part++) {
    if (part->type.width != own->width || part->type.height != own->height)
      return FAIL(TFCAP_ERROR_INVALID,
                  "its items differ in size, %dx%d and %dx%d; scale them to one size first",
                  own->width, own->height, part->type.width, part->type.height);
    /* One grey camera must not turn the whole grid grey. */
    if (is_gray(own) && !is_gray(&part->type)) own->color = part->type.color;
    light_include(&own->light, part->type.light);
    own->makes_alpha |= part->type.makes_alpha;
    own->has_alpha |= part->type.has_alpha || own->makes_alpha;
  }
  own->width *= cells.width, own->height *= cells.height;
  if (MAX(own->width, own->height) <= TFCAP_MAX_SIDE) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_LIMIT, "%dx%d is past the limit of %d pixels a side", own->width,
              own->height, TFCAP_MAX_SIDE);
}

static tfcap_status check_same_array(const media *a, const media *b) {
  if (media_same_coding(a, b) && memcmp(a->info.shape, b->info.shape, sizeof a->info.shape) == 0)
    return TFCAP_OK;
  g_autofree char *first = media_to_text(a), *second = media_to_text(b);
  return FAIL(TFCAP_ERROR_INVALID,
              "its items differ in size, %s and %s; scale them to one size first", first, second);
}

/* The items become the first dimension. A store stage may have left one of length 1 for them. */
static tfcap_status infer_stack(const ir *self, step *whole) {
  const step *first = ir_step(self, whole->partner);
  tfcap_media array = first->type.data.info;
  for (const step *part = first; part < whole; part++)
    TRY(check_same_array(&first->type.data, &part->type.data));
  if (array.shape[0] != 1 || !stage_is(step_stage(step_input(self, first, 0)), STAGE_STORE)) {
    if (array.rank == TFCAP_MAX_RANK)
      return FAIL(TFCAP_ERROR_LIMIT, "its items would be a dimension past the limit of %d",
                  TFCAP_MAX_RANK);
    memmove(array.shape + 1, array.shape, (size_t)array.rank++ * sizeof *array.shape);
  }
  array.shape[0] = (size_t)first->batch.count;
  whole->type = first->type;
  whole->type.width = whole->type.height = 0;
  whole->type.interlaced = whole->type.alternate = false;
  return media_init(&whole->type.data, &array);
}

static tfcap_status infer_part(const ir *self, step *made) {
  const step *input = step_input(self, made, 0);
  made->type = input->type;
  if (!stage_is(step_stage(made), STAGE_GRID)) return step_check_array(input);
  if (input->type.interlaced)
    return FAIL(TFCAP_ERROR_INVALID, "it needs whole frames; deinterlace its input first");
  if (made->role == ROLE_BLANK) {
    const extent cells = count_cells(self, made);
    made->batch.count = cells.width * cells.height;
    made->type.data = (media){0};
  }
  return step_check_picture(input);
}

tfcap_status infer_role(const ir *self, step *made) {
  if (made->role == ROLE_ADAPTER) return infer_adapter(self, made);
  if (made->role != ROLE_WHOLE) return infer_part(self, made);
  return (stage_is(step_stage(made), STAGE_GRID) ? infer_grid : infer_stack)(self, made);
}
