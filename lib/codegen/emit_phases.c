#include "codegen/emit_phases.h"

#include "codegen/emit_args.h"
#include "codegen/emit_boxes.h"
#include "codegen/emit_values.h"
#include "codegen/schedule.h"
#include "codegen/source_rows.h"

static void emit_lambda(const emitter *self, int index, value_source from) {
  EMIT(self, "[&](auto at) TFCAP_LAMBDA {\n");
  emit_values(self, index, from);
  EMIT(self, "return v%d;\n}", index);
}

/* Emits the type that divides the phase of member `index` among the threads, into patches or
 * strips. `computed` is the member that the phase computes. */
static void emit_shape(const emitter *self, int index, int computed) {
  const int rows = member_of(self, index)->strip_rows;
  if (rows == 0)
    EMIT(self, "Patches");
  else
    EMIT(self, "Strips<%d, %d>", rows, reads_window(self, computed) || op_at(self, computed)->data);
}

/* Starts a statement that a block skips if the member's gate is shut in all of the block. */
static void emit_condition(const emitter *self, int index) {
  const int gate = member_of(self, index)->gate;
  if (gate != NONE) EMIT(self, "if (open%d) ", gate);
}

static void emit_rows(const emitter *self, int index) {
  const rows_kind kind = source_rows_of(self->plan, op_at(self, index)).kind;
  const member *input = member_of(self, *member_of(self, index)->inputs);
  if (kind == ROWS_STORED)
    EMIT(self, "rows%d(a.planes%d)", index, index);
  else if (kind == ROWS_UNPACKED)
    EMIT(self, "rows%d(a.surface%d)", index, *input->inputs);
  else
    EMIT(self, "rows%d(a)", index);
}

static void emit_filter_phase(const emitter *self, int index) {
  const filter_plan *filter = &member_of(self, index)->filter;
  emit_condition(self, index);
  EMIT(self, "filter%d::run<%d, %d>(a.filter%d, ", index, filter->in_shared, filter->in_memory,
       index);
  emit_rows(self, index);
  EMIT(self, ");\n");
}

static void emit_lines_phase(const emitter *self, int index) {
  if (member_of(self, index)->direct_taps == STENCIL_TAPS) {
    EMIT(self, "barrier();\n"); /* Waits for the weights, which emit_main() starts early. */
    return;
  }
  EMIT(self, "Needs needs%d = {};\n", index);
  emit_condition(self, index);
  EMIT(self, "needs%d = lines%d::make(a.frame%d, factors%d(a));\n", index, index, index, index);
}

static void emit_boxes_phase(const emitter *self, int index) {
  const stage *def = called_stage(self, index);
  emit_origin(self, def);
  emit_condition(self, index);
  EMIT(self,
       "boxes%d::find(a.params%d.%s, a.frame%d.fields, [&](BoxLayout box, BoxLayout area) { "
       "return stage%d::near(box, area, a.params%d); });\n" GLUE,
       index, index, regions_name(def), index, index, index);
}

/* Starts a statement that a block skips if no region is near it and the gate is shut when it has no
 * regions. */
static void emit_condition_on_boxes(const emitter *self, int gate) {
  g_autofree bool *needed = find_values(self, gate, VALUES_OF_PHASE);
  bool any = false;
  for (int i = 0; i <= gate; i++) {
    if (!needed[i] || !member_of(self, i)->near_boxes.floats) continue;
    EMIT(self, "%s!boxes%d::is_empty(a.params%d.%s) || ", any ? "" : "if (", i, i,
         regions_name(called_stage(self, i)));
    any = true;
  }
  if (!any) return;
  EMIT(self, "tile%d::is_open_without_boxes<", gate);
  emit_shape(self, gate, gate);
  EMIT(self, ">(a.frame%d, ", gate);
  emit_lambda(self, gate, VALUES_OF_PHASE);
  EMIT(self, ")) ");
}

/* `copies` says that a block only copies its samples when this gate is shut. Nothing reads the tile
 * in that case, so it need not be filled. */
static void emit_tile_phase(const emitter *self, int index, bool copies) {
  const bool is_gate = class_of(op_at(self, index))->is_gate;
  if (is_gate) EMIT(self, "bool open%d = false;\n", index);
  emit_condition(self, index);
  if (copies) emit_condition_on_boxes(self, index);
  if (is_gate) EMIT(self, "open%d = ", index);
  EMIT(self, "tile%d::fill<", index);
  emit_shape(self, index, index);
  EMIT(self, ", %d>(a.frame%d, ", is_gate, index);
  emit_lambda(self, index, VALUES_OF_PHASE);
  EMIT(self, ");\n");
}

/* Finds the gate that lets a block just copy its samples when it is shut in all of the block, or
 * gives NONE. A format with padding bits has no such gate, because the padding would be copied
 * too. */
static int copying_gate(const emitter *self, int root) {
  const op *pack = op_at(self, root);
  const int *inputs = member_of(self, root)->inputs;
  if (pack->kind != OP_PACK_KEPT || !self->dispatch->tuned) return NONE;
  const op *source = op_at(self, inputs[op_find_edge(pack, EDGE_MEMORY)]);
  const bool copies =
      media_same_coding(source->data, pack->data) && !format_has_padding(pack->data->format);
  return copies ? inputs[op_find_edge(pack, EDGE_GATE)] : NONE;
}

static int copied_member(const emitter *self, int root) {
  return member_of(self, root)->inputs[op_find_edge(op_at(self, root), EDGE_MEMORY)];
}

static void emit_yuv_pack(const emitter *self, int root) {
  const op *pack = op_at(self, root);
  const int *inputs = member_of(self, root)->inputs;
  EMIT(self,
       "pack_yuv<Args::Format%d, area%d>(a.surface%d, [&](WholePatch at) TFCAP_LAMBDA {\n"
       "return YuvCodes<Args::Format%d>::",
       root, root, root, root);
  if (pack->kind == OP_PACK_PLANES) {
    EMIT(self, "of_planes(a.surface%d, at", root);
    for (int i = 0; i < pack->num_inputs; i++) {
      EMIT(self, ", ");
      emit_lambda(self, inputs[i], VALUES_IN_AREA);
    }
  } else {
    const margins around = chroma_margins(pack);
    EMIT(self, "of_colors<tile%d, %d, %d>(a.surface%d, at", inputs[0], around.top, around.bottom,
         root);
  }
  if (pack->kind == OP_PACK_KEPT) {
    const int source = inputs[op_find_edge(pack, EDGE_MEMORY)];
    EMIT(self,
         ").keeping(a.surface%d, at, [&](auto at) TFCAP_LAMBDA { "
         "return UnpackPlanes<Args::Format%d, 1>::read(a.surface%d, at); }, ",
         root, source, source);
    emit_lambda(self, inputs[op_find_edge(pack, EDGE_GATE)], VALUES_IN_AREA);
  }
  EMIT(self, ");\n});\n");
}

static void emit_last_phase(const emitter *self, int root) {
  const op *stored = op_at(self, root);
  const bool packs = stored->data && stored->data->format;
  if (packs && stored->data->format->family == FAMILY_YUV) {
    emit_yuv_pack(self, root);
    return;
  }
  const int computed = packs ? *member_of(self, root)->inputs : root;
  if (stored->kind == OP_REDUCE)
    EMIT(self, "stage%d::Totals totals(a.array%d, a.frame%d);\n", root, root, root);
  emit_shape(self, root, computed);
  EMIT(self, "::run<area%d>(a.frame%d.width, a.frame%d.height, ", root, root, root);
  emit_lambda(self, computed, packs ? VALUES_IN_AREA : VALUES_OF_PHASE);
  if (packs)
    EMIT(self, ", PackRgb<Args::Format%d>{a.surface%d});\n", root, root);
  else if (stored->data)
    EMIT(self, ", Nowhere{});\n");
  else
    EMIT(self, ", Store<layout%d>{a.picture%d});\n", root, root);
  if (stored->kind == OP_REDUCE) EMIT(self, "totals.finish(a.array%d);\n", root);
}

static void emit_main(const emitter *self) {
  const int root = count_members(self->dispatch) - 1;
  const int gate = copying_gate(self, root);
  EMIT(self, "if (!takes_part()) return;\nforget_shared();\n");
  if (gate != NONE)
    EMIT(self, "prefetch_area<Args::Format%d, area%d>(a.surface%d);\n", root, root,
         copied_member(self, root));
  for (int i = 0; i <= root; i++) {
    if (member_of(self, i)->filter.in_shared && member_of(self, i)->gate == NONE)
      EMIT(self, "filter%d::prefetch(a.filter%d);\n", i, i);
    if (member_of(self, i)->direct_taps == STENCIL_TAPS)
      EMIT(self, "lines%d::start(a.frame%d, factors%d(a));\n", i, i, i);
  }
  for (int i = 0; i <= root; i++) {
    const member *each = member_of(self, i);
    if (each->has_tables) emit_filter_phase(self, i);
    if (each->lines.floats) emit_lines_phase(self, i);
    if (each->near_boxes.floats) emit_boxes_phase(self, i);
    if (each->crop.floats) emit_condition(self, i), emit_crop_phase(self, i);
    if (each->storage != STORAGE_TILE) continue;
    emit_tile_phase(self, i, i == gate);
    if (i == gate)
      EMIT(self,
           "if (!open%d) return copy_area<Args::Format%d, area%d>(a.surface%d, a.surface%d);\n",
           gate, root, root, root, copied_member(self, root));
  }
  emit_last_phase(self, root);
}

/* In the kernels before the main one, the grid has a layer for each filter. */
static int count_layers(const emitter *self, entry which) {
  int layers = which == ENTRY_MAIN;
  for (int i = 0; which != ENTRY_MAIN && i < count_members(self->dispatch); i++)
    layers += which == ENTRY_WEIGH ? member_of(self, i)->has_tables
                                   : member_of(self, i)->filter.in_memory;
  return layers;
}

/* Starts a statement for the blocks of one layer. In a batch, each item has all the layers. */
static void emit_layer_test(const emitter *self, entry which, int layer) {
  if (self->dispatch->items_a_launch)
    EMIT(self, "if (blockIdx.z %% %d == %d) ", count_layers(self, which), layer);
  else
    EMIT(self, "if (blockIdx.z == %d) ", layer);
}

static void emit_weigh(const emitter *self) {
  EMIT(self, "if (!takes_part()) return;\n");
  for (int i = 0, layer = 0; i < count_members(self->dispatch); i++) {
    if (!member_of(self, i)->has_tables) continue;
    emit_layer_test(self, ENTRY_WEIGH, layer++);
    EMIT(self, "filter%d::make_table(a.filter%d, a.frame%d, factors%d(a));\n", i, i, i, i);
  }
}

static void emit_down(const emitter *self) {
  for (int i = 0, layer = 0; i < count_members(self->dispatch); i++) {
    if (!member_of(self, i)->filter.in_memory) continue;
    emit_layer_test(self, ENTRY_DOWN, layer++);
    EMIT(self, "filter%d::down_to_memory(a.filter%d, ", i, i);
    emit_rows(self, i);
    EMIT(self, ");\n");
  }
}

static bool has_users_code(const emitter *self) {
  for (int i = 0; i < count_members(self->dispatch); i++)
    if (called_stage(self, i) && !called_stage(self, i)->code_is_ours) return true;
  return false;
}

static bool has_heavy_stage(const emitter *self) {
  for (int i = 0; i < count_members(self->dispatch); i++)
    if (called_stage(self, i) && op_at(self, i)->step->is_heavy) return true;
  return false;
}

static bool has_filter(const emitter *self) {
  for (int i = 0; i < count_members(self->dispatch); i++)
    if (count_factors(self, i)) return true;
  return false;
}

static bool moves_pixels(const emitter *self) {
  for (int i = 0; i < count_members(self->dispatch); i++)
    if (op_at(self, i)->kind == OP_SAMPLE && called_stage(self, i) && called_stage(self, i)->moves)
      return true;
  return false;
}

/* Gives the number of blocks for __launch_bounds__, which makes the compiler use few enough
 * registers for them to fit. A user's code might spill under that limit, so it gets 0, which leaves
 * the choice to the compiler. */
static int least_blocks(const emitter *self, entry which) {
  if (which == ENTRY_WEIGH) return 2;
  if (which == ENTRY_DOWN) return 3;
  const int blocks = self->dispatch->resident_blocks;
  if (has_heavy_stage(self)) return MAX(blocks - 1, 2);
  if (!has_users_code(self)) return blocks;
  /* Without a limit, the compiler spills a little in the many phases around a gate. */
  for (int i = 0; i < count_members(self->dispatch); i++)
    if (member_of(self, i)->gate != NONE) return MAX(blocks - 1, 2);
  return 0;
}

/* Each kernel gets a source of its own, so that the kernels can be compiled in parallel. */
static void emit_kernel(const emitter *self, entry which, const char *name,
                        void (*emit_body)(const emitter *)) {
  g_autoptr(GString) text = g_string_new(self->out->str);
  const emitter own = {self->plan, self->dispatch, text};
  EMIT(&own, "namespace tfcap { TFCAP_INLINE void run(const Args &a) {\n");
  emit_body(&own);
  EMIT(&own, "} }\n__global__ void __launch_bounds__(%d, tfcap::least_blocks(%d, %d, %d)) %s",
       entry_threads(self->dispatch, which), least_blocks(self, which), has_filter(self),
       moves_pixels(self), name);
  emit_entry_point(&own, count_layers(self, which), "a");
  self->dispatch->kernels[which] = (kernel_source){g_strdup(text->str), g_strdup(name)};
}

void emit_kernels(const emitter *self) {
  if (count_layers(self, ENTRY_WEIGH)) emit_kernel(self, ENTRY_WEIGH, "tfcap_weigh", emit_weigh);
  if (count_layers(self, ENTRY_DOWN)) emit_kernel(self, ENTRY_DOWN, "tfcap_down", emit_down);
  emit_kernel(self, ENTRY_MAIN, "tfcap_fused", emit_main);
}
