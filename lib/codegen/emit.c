#include "codegen/emit.h"

#include "codegen/emit_args.h"
#include "codegen/emit_boxes.h"
#include "codegen/emit_helpers.h"
#include "codegen/emit_ops.h"
#include "codegen/emit_phases.h"
#include "media/format.h"

#include <string.h>

char *fixed_source(const char *name) {
  g_autofree char *path = g_strdup_printf("codegen/kernel/%s.cuh", name);
  return g_strconcat(embedded_text("codegen/kernel/layout.h"), embedded_text(path), NULL);
}

static void emit_includes_of(const emitter *self, const stage *def, GHashTable *seen) {
  for (guint i = 0; def && i < def->includes->len; i++) {
    const char *marked = def->includes->pdata[i];
    if (g_hash_table_add(seen, strchr(marked, '\n'))) EMIT(self, "%s", marked);
  }
}

/* Users' includes come after the library's files, so that their macros cannot change those. */
static void emit_includes(const emitter *self) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  if (needs_helpers(self)) {
    emit_file(self, "shader.cuh");
    emit_helper_names(self);
  }
  for (int i = 0; i < count_members(self->dispatch); i++) {
    emit_includes_of(self, called_stage(self, i), seen);
    for (int k = 0; k < count_factors(self, i); k++) {
      const factor *each = &op_at(self, i)->factors[k];
      if (!factor_regrids(each)) emit_includes_of(self, step_stage(each->step), seen);
    }
  }
}

static void emit_whole(const emitter *self) {
  const int root = count_members(self->dispatch) - 1;
  const stage *def = called_stage(self, root);
  g_autoptr(GString) pictures = g_string_new(NULL);
  for (int i = 0; i < stage_count_pictures(def); i++) g_string_append(pictures, "Picture, ");
  for (int i = stage_count_pictures(def); i < def->num_inputs; i++)
    g_string_append_printf(pictures, "Array<%s>, ", array_type_in_code(def->arrays[i].type));
  g_string_append(pictures, "Picture, ");
  if (names_arrays(self, root)) emit_file(self, "elements.cuh");
  emit_includes(self);
  emit_whole_args(self);
  EMIT(self, "namespace stage%d {\n%s\n}\n", root, def->code->str);
  emit_origin(self, def);
  EMIT(self,
       "namespace stage%d { static_assert(TfcapSame<decltype(%s), void(%sFrame, Params)>::value, "
       "\"the kernel must take (%sFrame, Params)\"); }\n",
       root, def->info.name, pictures->str, pictures->str);
  self->dispatch->kernels[ENTRY_MAIN] = (kernel_source){
      g_strdup(self->out->str), g_strdup_printf("stage%d::%s", root, def->info.name)};
}

/* Each file adds to the compiler's time, so a source has only those that it may need. */
static void emit_library(const emitter *self) {
  bool tiles = false, samples = false, filters = false, tables = false, arrays = false,
       elements = false, local = false, lines = false, weighs_alpha = false, boxes = false,
       crops = false;
  for (int i = 0; i < count_members(self->dispatch); i++) {
    const member *each = member_of(self, i);
    const op_kind kind = op_at(self, i)->kind;
    tiles = tiles || each->tile.floats || each->near_boxes.floats;
    samples = samples || each->is_source || kind == OP_SAMPLE;
    filters = filters || count_factors(self, i) || stage_is(called_stage(self, i), STAGE_SEPARABLE);
    weighs_alpha = weighs_alpha || (each->computed && op_weighs_alpha(op_at(self, i)));
    boxes = boxes || (called_stage(self, i) && called_stage(self, i)->takes_boxes);
    crops = crops || each->crop.floats;
    lines = lines || each->lines.floats;
    tables = tables || each->has_tables;
    arrays = arrays || kind == OP_VIEW || kind == OP_REDUCE;
    local = local || (kind == OP_REDUCE && member_of(self, i)->computed && op_at(self, i)->prelude);
    elements =
        elements || arrays || names_arrays(self, i) || stage_is(called_stage(self, i), STAGE_STORE);
  }
  const struct {
    const char *name;
    bool needed;
  } files[] = {{"threads.cuh", true},
               {"block.cuh", true},
               {"samples.cuh", true},
               {"unpack.cuh", true},
               {"pack.cuh", true},
               {"unchanged.cuh", dispatch_root(self->plan, self->dispatch)->kind == OP_PACK_KEPT},
               {"stored.cuh", true},
               {"elements.cuh", elements},
               {"arrays.cuh", arrays},
               {"local_totals.cuh", local},
               {"tile.cuh", tiles || tables || crops},
               {"input.cuh", samples || filters},
               {"alpha.cuh", weighs_alpha || crops},
               {"taps.cuh", filters},
               {"lines.cuh", lines},
               {"weights.cuh", tables},
               {"filter.cuh", tables},
               {"crop.cuh", crops},
               {"text.cuh", boxes}};
  EMIT(self, "namespace tfcap { constexpr int block_threads = %d, shared_floats = %d; }\n",
       self->dispatch->threads, self->dispatch->shared_floats);
  if (boxes) emit_path(self, "media/box_layout.h");
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
    if (files[i].needed) emit_file(self, files[i].name);
}

/* Emits a kernel that fills a table, with one thread for each element. */
static void emit_tabulating_kernel(const emitter *self) {
  const int root = count_members(self->dispatch) - 1;
  const op *table = op_at(self, root);
  EMIT(self,
       "namespace tfcap { TFCAP_INLINE void run(const Args &a, int i) {\n"
       "if (i < a.input%d.count) static_cast<%s *>(a.array%d)[i] = stage%d::%s(",
       root, array_type_in_code(table->data->info.format), root, root, op_function(table));
  for (int i = 0; i < table->num_inputs; i++)
    if (table->inputs[i].kind == EDGE_ARRAY)
      emit_array_input(self, member_of(self, root)->inputs[i]);
  EMIT(self, "i, a.params%d);\n} }\n__global__ void tfcap_tabulate", root);
  emit_entry_point(self, 1, "a, blockIdx.x * blockDim.x + threadIdx.x");
  self->dispatch->kernels[ENTRY_MAIN] =
      (kernel_source){g_strdup(self->out->str), g_strdup("tfcap_tabulate")};
}

static void emit_fused(const emitter *self) {
  emit_library(self);
  emit_includes(self);
  emit_fused_args(self);
  for (int i = 0; i < count_members(self->dispatch); i++) emit_member(self, i);
  if (dispatch_root(self->plan, self->dispatch)->kind == OP_TABULATE)
    emit_tabulating_kernel(self);
  else
    emit_kernels(self);
}

void emit_dispatch(const plan *self, dispatch *which) {
  const op *root = dispatch_root(self, which);
  if (root->kind == OP_FOREIGN) lay_out_foreign_args(which, step_stage(root->step)->call);
  const bool is_for_boxes = root->kind == OP_DECODE || root->kind == OP_PLACE;
  if (!class_of(root)->is_generated && !is_for_boxes) return;
  g_autoptr(GString) text = g_string_new(embedded_text("graph/integers.cuh"));
  const emitter state = {self, which, text};
  emit_file(&state, "layout.h");
  emit_file(&state, "stage.cuh");
  (is_for_boxes ? emit_box_kernels : root->kind == OP_KERNEL ? emit_whole : emit_fused)(&state);
}
