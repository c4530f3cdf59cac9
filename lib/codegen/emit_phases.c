#include "codegen/emit_phases.h"

#include "codegen/emit_values.h"
#include "codegen/schedule.h"
#include "codegen/source_rows.h"

static void emit_lambda(const emitter *self, int index, value_source from) {
  EMIT(self, "[&](auto at) TFCAP_LAMBDA {\n");
  emit_values(self, index, from);
  EMIT(self, "return v%d;\n}", index);
}

/* The shape of the work in the phase of `index`, which computes `computed`. */
static void emit_shape(const emitter *self, int index, int computed) {
  const int rows = member_of(self, index)->strip_rows;
  const phase_traits traits = traits_of_phase(self, computed);
  if (rows == 0)
    EMIT(self, "Patches");
  else
    EMIT(self, "Strips<%d, %d, %d>", rows, traits.reads_window || op_at(self, computed)->data,
         rows > 1 && traits.reads_frame);
}

/* Starts a statement that a block skips if the member is hidden in all of its area. */
static void emit_condition(const emitter *self, int index) {
  const int gate = member_of(self, index)->gate;
  if (gate != NONE) EMIT(self, "if (open%d) ", gate);
}

static void emit_rows(const emitter *self, int index) {
  if (source_rows_of(self->plan, op_at(self, index)).stored)
    EMIT(self, "rows%d{{}, a.planes%d}", index, index);
  else
    EMIT(self, "rows%d{{}, a, aligned}", index);
}

static void emit_filter_phase(const emitter *self, int index) {
  const filter_plan *filter = &member_of(self, index)->filter;
  emit_condition(self, index);
  EMIT(self, "filter%d::run<%d, %d>(a.filter%d, ", index, filter->in_shared, filter->in_memory,
       index);
  emit_rows(self, index);
  EMIT(self, ");\n");
}

static void emit_boxes_phase(const emitter *self, int index) {
  const stage *def = called_stage(self, index);
  emit_origin(self, def);
  emit_condition(self, index);
  EMIT(self,
       "boxes%d::find(a.params%d.%s, a.frame%d.fields, [&](BoxLayout box, BoxLayout area) { "
       "return stage%d::near(box, area, a.params%d); });\n" GLUE,
       index, index, stage_param(def, (guint)stage_find_regions(def))->name, index, index, index);
}

static void emit_tile_phase(const emitter *self, int index) {
  const bool is_gate = class_of(op_at(self, index))->is_gate;
  if (is_gate) EMIT(self, "bool open%d = false;\n", index);
  emit_condition(self, index);
  if (is_gate) EMIT(self, "open%d = ", index);
  EMIT(self, "tile%d::fill<", index);
  emit_shape(self, index, index);
  EMIT(self, ", %d>(a.frame%d, aligned, ", is_gate, index);
  emit_lambda(self, index, VALUES_OF_PHASE);
  EMIT(self, ");\n");
}

/* A block whose gate is shut everywhere only copies samples. That would also copy padding. */
static void emit_early_copy(const emitter *self, int root, int gate) {
  const op *pack = op_at(self, root);
  const member *packer = member_of(self, root);
  if (pack->kind != OP_PACK_KEPT || packer->inputs[op_find_edge(pack, EDGE_GATE)] != gate) return;
  const int source = packer->inputs[op_find_edge(pack, EDGE_MEMORY)];
  if (self->dispatch->tuned && media_same_coding(op_at(self, source)->data, pack->data) &&
      !format_has_padding(pack->data->format))
    EMIT(self, "if (!open%d) return copy_area<Args::Format%d, area%d>(a.surface%d, a.surface%d);\n",
         gate, root, root, root, source);
}

static void emit_yuv_pack(const emitter *self, int root) {
  const op *pack = op_at(self, root);
  const int *inputs = member_of(self, root)->inputs;
  EMIT(self,
       "pack_yuv<Args::Format%d, area%d>(a.surface%d, aligned, [&](WholePatch at) TFCAP_LAMBDA {\n"
       "return YuvCodes<Args::Format%d>::",
       root, root, root, root);
  if (pack->kind == OP_PACK_PLANES) {
    EMIT(self, "of_planes(a.surface%d, at, ", root);
    emit_lambda(self, inputs[0], VALUES_IN_AREA);
    EMIT(self, ", ");
    emit_lambda(self, inputs[1], VALUES_IN_AREA);
  } else {
    const margins around = chroma_margins(pack);
    EMIT(self, "of_colors<tile%d, %d, %d>(a.surface%d, at", inputs[0], around.top, around.bottom,
         root);
  }
  if (pack->kind == OP_PACK_KEPT) {
    const int source = inputs[op_find_edge(pack, EDGE_MEMORY)];
    EMIT(self,
         ").keeping(a.surface%d, at, [&](auto at) TFCAP_LAMBDA { "
         "return UnpackPlanes<Args::Format%d, true>::read(a.surface%d, at); }, ",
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
  EMIT(self, "::run<area%d>(a.frame%d.width, a.frame%d.height, aligned, ", root, root, root);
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
  EMIT(self, "if (!takes_part()) return;\n");
  for (int i = 0; i <= root; i++) {
    const member *each = member_of(self, i);
    if (each->has_tables) emit_filter_phase(self, i);
    if (each->near_boxes.floats) emit_boxes_phase(self, i);
    if (each->storage != STORAGE_TILE) continue;
    emit_tile_phase(self, i);
    emit_early_copy(self, root, i);
  }
  emit_last_phase(self, root);
}

/* In both of these kernels, the grid has a layer for each filter. */
static void emit_weigh(const emitter *self) {
  EMIT(self, "if (!takes_part()) return;\n");
  for (int i = 0, layer = 0; i < count_members(self->dispatch); i++)
    if (member_of(self, i)->has_tables)
      EMIT(self,
           "if (blockIdx.z == %d) filter%d::make_table(a.filter%d, a.frame%d, factors%d(a));\n",
           layer++, i, i, i, i);
}

static void emit_down(const emitter *self) {
  for (int i = 0, layer = 0; i < count_members(self->dispatch); i++) {
    if (!member_of(self, i)->filter.in_memory) continue;
    EMIT(self, "if (blockIdx.z == %d) filter%d::down_to_memory(a.filter%d, ", layer++, i, i);
    emit_rows(self, i);
    EMIT(self, ");\n");
  }
}

static void emit_kernel(const emitter *self, entry which, const char *name, int least_blocks,
                        void (*emit_body)(const emitter *)) {
  EMIT(self, "namespace tfcap { TFCAP_INLINE void run_%s(const Args &a) {\nconst bool aligned = (0",
       name);
  for (int i = 0; i < count_members(self->dispatch); i++)
    if (op_at(self, i)->data && op_at(self, i)->data->format)
      EMIT(self, " | a.surface%d.alignment", i);
  EMIT(self, ") %% 4 == 0;\n");
  emit_body(self);
  EMIT(self,
       "} }\n__global__ void __launch_bounds__(TFCAP_THREADS, %d) "
       "tfcap_%s(const __grid_constant__ tfcap::Args a) { tfcap::run_%s(a); }\n",
       least_blocks, name, name);
  self->dispatch->entries[which] = g_strconcat("tfcap_", name, NULL);
}

void emit_kernels(const emitter *self) {
  /* The compiler keeps to so few registers that this many blocks fit on a multiprocessor. */
  enum { LEAST_BLOCKS = 2 };
  bool has_tables = false, runs_apart = false;
  for (int i = 0; i < count_members(self->dispatch); i++) {
    has_tables = has_tables || member_of(self, i)->has_tables;
    runs_apart = runs_apart || member_of(self, i)->filter.in_memory;
  }
  if (has_tables) emit_kernel(self, ENTRY_WEIGH, "weigh", LEAST_BLOCKS, emit_weigh);
  if (runs_apart) emit_kernel(self, ENTRY_DOWN, "down", LEAST_BLOCKS, emit_down);
  emit_kernel(self, ENTRY_MAIN, "fused", LEAST_BLOCKS, emit_main);
}
