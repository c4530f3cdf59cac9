#include "codegen/emit_boxes.h"

#include "codegen/emit_values.h"
#include "ir/infer_boxes.h"
#include "ir/pictures.h"
#include "media/box_layout.h"

int count_views(const ir *program, const step *decoder) {
  const pictures seen = pictures_of(program, step_input(program, decoder, 0));
  const bool differ = seen.is_known && !seen.crops && type_is_boxes(&decoder->type);
  return differ ? step_decoded_shape(program, decoder).pictures : 1;
}

static void add_kernel(const emitter *self, entry which, const char *name) {
  self->dispatch->kernels[which] = (kernel_source){g_strdup(self->out->str), g_strdup(name)};
}

static void emit_common(const emitter *self, int threads) {
  self->dispatch->threads = threads;
  EMIT(self, "namespace tfcap { constexpr int block_threads = %d; }\n", threads);
  emit_path(self, "media/box_layout.h");
  emit_file(self, "threads.cuh");
  emit_file(self, "rectangle.cuh");
  emit_file(self, "selection.cuh");
}

static void emit_decoder(const emitter *self, const step *decoder) {
  const ir *program = &self->plan->ir;
  const stage *def = step_stage(decoder);
  const bool detects = stage_is(def, STAGE_DETECTIONS);
  const int views = count_views(program, decoder);
  self->dispatch->argument_bytes = sizeof(DecodeLayout) + (size_t)views * sizeof(ViewLayout);
  emit_common(self, detects ? TFCAP_SUPPRESSING_THREADS : TFCAP_BOX_THREADS);
  emit_file(self, "elements.cuh");
  EMIT(self,
       GLUE "namespace tfcap { typedef %s Value; typedef %s PlaceValue; constexpr int num_views = "
            "%d, layout = %d; }\n",
       array_type_in_code(input_type(program, decoder, 0)->data.info.format),
       array_type_in_code(input_type(program, decoder, def->num_inputs - 1)->data.info.format),
       views, detects ? (int)step_number(decoder, "layout") : 0);
  emit_file(self, "decode.cuh");
  emit_file(self, detects ? "detections.cuh" : "classes.cuh");
  if (detects) add_kernel(self, ENTRY_FIND, "tfcap_find");
  if (detects) emit_file(self, "suppress.cuh");
  if (detects) add_kernel(self, ENTRY_SORT, "tfcap_sort");
  add_kernel(self, ENTRY_MAIN,
             detects                    ? "tfcap_suppress"
             : stage_is(def, STAGE_TOP) ? "tfcap_top"
                                        : "tfcap_argmax");
}

static void emit_placer(const emitter *self, const step *taker) {
  static const char *const names[] = {[PLACED_REGIONS] = "tfcap_place_regions",
                                      [PLACED_CROPS] = "tfcap_place_crops",
                                      [PLACED_MARKS] = "tfcap_place_marks"};
  self->dispatch->argument_bytes = sizeof(PlaceLayout);
  emit_common(self, TFCAP_BOX_THREADS);
  emit_file(self, "text.cuh");
  emit_file(self, "place.cuh");
  add_kernel(self, ENTRY_MAIN, names[step_stage(taker)->takes_boxes]);
}

void emit_box_kernels(const emitter *self) {
  const op *root = dispatch_root(self->plan, self->dispatch);
  if (root->kind == OP_PLACE)
    emit_placer(self, root->taker);
  else
    emit_decoder(self, root->step);
}

void emit_crop_type(const emitter *self, int index) {
  const shared_buffer *room = &member_of(self, index)->crop;
  const op *made = op_at(self, index);
  const bool has_alpha = !placement_of(self->plan, op_input(&self->plan->ir, made, 0))->opaque;
  EMIT(self, "typedef Crop<%d, %d, area%d, stage%d::Triangle, %d> crop%d;\n", room->offset,
       room->floats, index, index, has_alpha, index);
}

/* Names the group of input pixels that a thread of a crop reads at once. It is not always a whole
 * patch: a patch of floats would take too many registers, and a patch of a stage's results would
 * repeat the stage's code for each pixel. */
static const char *unit_of_reads(const emitter *self, int input) {
  if (!member_of(self, input)->computed) return "Patch<4, 1>";
  return class_of(op_at(self, input))->is_reader ? "WholePatch" : "Pixel";
}

void emit_crop_phase(const emitter *self, int index) {
  const int input = *member_of(self, index)->inputs;
  EMIT(self,
       "crop%d::run<%s>(stage%d::box_of(a.params%d), a.frame%d, a.frame%d, "
       "[&](auto at) TFCAP_LAMBDA {\n",
       index, unit_of_reads(self, input), index, index, index, input);
  emit_values(self, input, VALUES_ANYWHERE);
  EMIT(self, "return v%d;\n});\n", input);
}
