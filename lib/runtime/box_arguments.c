#include "runtime/box_arguments.h"

#include "codegen/emit_boxes.h"
#include "ir/expand.h"
#include "ir/infer_boxes.h"
#include "ir/lower_boxes.h"
#include "ir/pictures.h"
#include "ir/placing.h"
#include "media/matrix.h"

#include <string.h>

/* A block sorts at least FEWEST_SORTED candidates. MOST_SORTING_BLOCKS blocks are enough to fill a
 * large GPU. */
enum { FEWEST_SORTED = 8, MOST_SORTING_BLOCKS = 256 };

static unsigned count_blocks(size_t threads) {
  return (unsigned)((threads + TFCAP_BOX_THREADS - 1) / TFCAP_BOX_THREADS);
}

static void write_matrix(const double matrix[9], float out[9]) {
  for (int i = 0; i < 9; i++) out[i] = (float)matrix[i];
}

/* Leaves `out` as it is if the origin has no matrix, or one without an inverse. */
static void write_inverse(const pixel_origin *origin, float out[9]) {
  double inverse[9];
  if (origin->placed && matrix_invert(origin->transform, inverse)) write_matrix(inverse, out);
}

static void write_view(const bindings *memory, const pictures *seen, int index, ViewLayout *out) {
  const ir *program = &memory->plan->ir;
  const int kind = seen->by_item ? memory->ends->at[memory->ends->items_in + index].kind : 0;
  if (kind == NONE) return;
  pixel_origin origin = {.placed = true};
  memcpy(origin.transform, identity_matrix, sizeof identity_matrix);
  if (seen->is_known) origin = picture_origin(program, seen, index, kind);
  const value_type *source = &ir_step(program, seen->crops ? seen->source : origin.source)->type;
  write_inverse(&origin, out->to_source);
  if (!type_is_array(source))
    out->width = (float)source->width, out->height = (float)source->height;
}

static void write_pictures(const bindings *memory, const op *decoder, DecodeLayout *out) {
  const ir *program = &memory->plan->ir;
  const pictures seen = pictures_of(program, step_input(program, decoder->step, 0));
  ViewLayout *views = (ViewLayout *)(out + 1);
  for (int i = 0; i < count_views(program, decoder->step); i++)
    write_view(memory, &seen, i, &views[i]);
  out->width = seen.is_known ? (float)seen.array->type.data.info.width : MAX(views->width, 1);
  out->height = seen.is_known ? (float)seen.array->type.data.info.height : MAX(views->height, 1);
  if (!seen.crops) return;
  const BoxRow *crops =
      locate_array(memory, op_input(program, decoder, op_find_edge(decoder, EDGE_REGIONS)));
  out->crops = crops + (step_is_batch(seen.crops) ? 0 : seen.crops->item);
  out->crop_width = (float)seen.crops->type.width,
  out->crop_height = (float)seen.crops->type.height;
  write_inverse(&input_type(program, seen.crops, 0)->origin, out->crops_to_source);
}

static void write_detector(const bindings *memory, const op *decoder, DecodeLayout *out,
                           launch_needs *needs) {
  const ir *program = &memory->plan->ir;
  const size_t candidates = count_candidates(program, decoder->step);
  out->places = locate_array(memory, op_input(program, decoder, 1));
  out->found = (CandidateLayout *)((char *)out->out + media_bytes(decoder->data));
  out->sorted = out->found + candidates;
  out->rivals = (int *)(out->sorted + candidates);
  out->score = (float)step_number(decoder->step, "score");
  out->iou = (float)step_number(decoder->step, "iou");
  out->agnostic = (int)step_number(decoder->step, "agnostic");
  out->chosen = decoder->step->chosen;
  const unsigned lists = (unsigned)out->lists;
  /* The blocks of a list share its candidates, however many the frame has. */
  const unsigned sorting_blocks = MIN((unsigned)(candidates / lists - 1) / FEWEST_SORTED + 1,
                                      (MOST_SORTING_BLOCKS - 1) / lists + 1);
  *needs =
      (launch_needs){{[ENTRY_FIND] = {count_blocks((size_t)out->anchors), (unsigned)out->pictures},
                      [ENTRY_SORT] = {sorting_blocks, lists},
                      [ENTRY_MAIN] = {1, lists}}};
}

static launch_needs write_decoder(const bindings *memory, const op *decoder, DecodeLayout *out) {
  const ir *program = &memory->plan->ir;
  const step *own = decoder->step;
  const decoded_shape shape = step_decoded_shape(program, own);
  launch_needs needs = {{[ENTRY_MAIN] = {1, (unsigned)shape.pictures}}};
  out->values = locate_array(memory, op_input(program, decoder, 0));
  out->out = locate_array(memory, decoder);
  out->pictures = shape.pictures, out->anchors = shape.anchors, out->classes = shape.classes;
  if (stage_is(step_stage(own), STAGE_ARGMAX)) {
    out->is_interleaved = (int)step_number(own, "layout");
    needs.grids[ENTRY_MAIN][0] = count_blocks((size_t)shape.anchors);
    return needs;
  }
  out->lists = own->type.boxes.lists, out->ranks = own->type.boxes.ranks;
  out->most = type_count_rows(&own->type);
  write_pictures(memory, decoder, out);
  if (out->ranks)
    out->softmax = (int)step_number(own, "softmax");
  else
    write_detector(memory, decoder, out, &needs);
  return needs;
}

/* Gives the index of the list that belongs to the item of `in` which the picture shows. */
static int find_list(const bindings *memory, const box_type *boxes, const pixel_origin *picture) {
  const step *source = ir_step(&memory->plan->ir, picture->source);
  if (!boxes->by_item) return 0;
  return step_is_batch(source) ? memory->item : source->variant - FIRST_PICKED;
}

static launch_needs write_placer(const bindings *memory, const op *placer, PlaceLayout *out) {
  const ir *program = &memory->plan->ir;
  const step *taker = placer->taker, *picture = placer->step;
  const value_type *boxes = input_type(program, taker, 1);
  const pixel_origin *origin = step_origin(picture, step_is_batch(picture) ? memory->item : 0);
  const BoxRow *lists = locate_array(memory, op_input(program, placer, 0));
  const bool crops = stage_crops(step_stage(taker));
  out->rows = type_count_rows(boxes), out->ranks = boxes->boxes.ranks;
  out->from = lists + (ptrdiff_t)find_list(memory, &boxes->boxes, origin) * out->rows;
  out->to = locate_array(memory, placer);
  write_matrix(origin->transform, out->to_picture);
  out->width = (float)picture->type.width, out->height = (float)picture->type.height;
  out->chosen = taker->chosen;
  if (crops)
    out->grow = (float)step_number(taker, "grow"), out->most = (int)step_number(taker, "max");
  if (step_stage(taker)->takes_boxes == PLACED_MARKS) {
    out->text = locate_array(memory, op_input(program, placer, 1));
    out->shows_scores = (int)step_number(taker, "text") & DRAWS_SCORES;
  }
  return (launch_needs){{[ENTRY_MAIN] = {crops ? 1 : count_blocks((size_t)out->rows), 1}}};
}

launch_needs write_box_arguments(const bindings *memory, const dispatch *which, char *out) {
  const op *root = dispatch_root(memory->plan, which);
  memset(out, 0, which->argument_bytes);
  return root->kind == OP_PLACE ? write_placer(memory, root, (PlaceLayout *)out)
                                : write_decoder(memory, root, (DecodeLayout *)out);
}
