#include "codegen/emit_args.h"

#include "codegen/params.h"
#include "codegen/source_rows.h"

/* Each kind of argument has a size that is a multiple of 8, so the compiler puts no padding between
 * them. */
static const struct {
  const char *type, *name;
  size_t bytes;
} kinds[] = {
    [ARGUMENT_SURFACE] = {"Surface", "surface", sizeof(SurfaceLayout)},
    [ARGUMENT_ARRAY] = {"void *", "array", sizeof(void *)},
    [ARGUMENT_ARRAY_INPUT] = {"ArrayInputLayout", "input", sizeof(ArrayInputLayout)},
    [ARGUMENT_PICTURE] = {"Picture", "picture", sizeof(PictureLayout)},
    [ARGUMENT_FRAME] = {"Frame", "frame", sizeof(FrameLayout)},
    [ARGUMENT_FULL_FRAME] = {"Frame", "full", sizeof(FrameLayout)},
    [ARGUMENT_AFRESH] = {"long long", "afresh", sizeof(long long)},
    [ARGUMENT_MATRIX] = {"MatrixLayout", "matrix", sizeof(MatrixLayout)},
    [ARGUMENT_FILTER] = {"FilterLayout", "filter", sizeof(FilterLayout)},
    [ARGUMENT_PLANES] = {"PlanesLayout", "planes", sizeof(PlanesLayout)},
};

static void add_argument(dispatch *to, enum argument_kind kind, int index, int factor_index,
                         size_t bytes) {
  const kernel_argument added = {kind, index, factor_index, to->argument_bytes, bytes};
  to->argument_bytes += bytes;
  g_array_append_val(to->arguments, added);
}

/* Adds an argument, and appends its declaration to `members` unless that is NULL. */
static void add_plain(const emitter *self, GString *members, enum argument_kind kind, int index) {
  add_argument(self->dispatch, kind, index, 0, kinds[kind].bytes);
  if (members)
    g_string_append_printf(members, "  %s %s%d;\n", kinds[kind].type, kinds[kind].name, index);
}

/* Declares Params in the namespace whose name is `stage` followed by `suffix`, and returns its
 * size. */
static size_t emit_params(const emitter *self, int index, const step *of, const char *suffix) {
  emit_origin(self, step_stage(of));
  EMIT(self, "namespace stage%s { ", suffix);
  if (names_arrays(self, index)) EMIT(self, "using tfcap::Array; ");
  const size_t bytes = params_declare(op_at(self, index), of, self->out);
  EMIT(self, "}\n");
  return bytes;
}

static void add_params(const emitter *self, GString *members, int index) {
  g_autofree char *suffix = g_strdup_printf("%d", index);
  add_argument(self->dispatch, ARGUMENT_PARAMS, index, 0,
               emit_params(self, index, op_at(self, index)->step, suffix));
  if (members) g_string_append_printf(members, "  stage%d::Params params%d;\n", index, index);
}

static void add_factor(const emitter *self, GString *members, int index, int k) {
  const factor *each = &op_at(self, index)->factors[k];
  g_autofree char *suffix = g_strdup_printf("%d_%d", index, k);
  const bool regrids = factor_regrids(each);
  if (regrids)
    EMIT(self, "namespace stage%s { typedef GridsLayout Params; typedef tfcap::Regrid Taps; }\n",
         suffix);
  add_argument(self->dispatch, ARGUMENT_FACTOR_FRAME, index, k, sizeof(FrameLayout));
  add_argument(self->dispatch, ARGUMENT_FACTOR_PARAMS, index, k,
               regrids ? sizeof(GridsLayout) : emit_params(self, index, each->step, suffix));
  g_string_append_printf(members, "  Frame frame%s;\n  stage%s::Params params%s;\n", suffix, suffix,
                         suffix);
}

static void declare_format(GString *out, const media *data, int index) {
  const pixel_format *format = data->format;
  g_string_append_printf(
      out, "  typedef Format<%d, %d, %d, %d, %d, %d, %d, %d", format->bits, format->shift,
      format->sub_x, format->sub_y, chroma_grid_of(data).cosited[0], format->family == FAMILY_YUV,
      format->alpha, format->family == FAMILY_RGB && data->info.range == TFCAP_RANGE_FULL);
  for (int i = 0; i < 4; i++) {
    const struct component *c = &format->components[i];
    g_string_append_printf(out, ", Component<%d, %d, %d, %d>", c->step ? c->plane : -1, c->offset,
                           c->step, format_component_bits(format, i));
  }
  g_string_append_printf(out, ", Packing(%d), %d> Format%d;\n", format->packing, format->big_endian,
                         index);
}

static bool is_array_input(const emitter *self, int index) {
  for (int i = index + 1; i < count_members(self->dispatch); i++)
    for (int k = 0; member_of(self, i)->computed && k < op_at(self, i)->num_inputs; k++)
      if (op_at(self, i)->inputs[k].kind == EDGE_ARRAY && member_of(self, i)->inputs[k] == index)
        return true;
  return false;
}

static void add_member(const emitter *self, GString *members, int index) {
  const member *each = member_of(self, index);
  const op *made = op_at(self, index);
  if (made->data && made->data->format) declare_format(members, made->data, index);
  if (made->data)
    add_plain(self, members, made->data->format ? ARGUMENT_SURFACE : ARGUMENT_ARRAY, index);
  if (is_array_input(self, index) || (each->computed && made->kind == OP_TABULATE))
    add_plain(self, members, ARGUMENT_ARRAY_INPUT, index);
  if (each->computed || op_is_picture(made)) add_plain(self, members, ARGUMENT_FRAME, index);
  if (op_is_picture(made)) add_plain(self, members, ARGUMENT_PICTURE, index);
  if (sees_full_frame(self, index)) add_plain(self, members, ARGUMENT_FULL_FRAME, index);
  if (called_stage(self, index)) add_params(self, members, index);
  if (each->computed && made->kind == OP_RECALL) add_plain(self, members, ARGUMENT_AFRESH, index);
  if (each->computed && made->kind == OP_MERGE) add_plain(self, members, ARGUMENT_MATRIX, index);
  for (int k = 0; k < count_factors(self, index); k++) add_factor(self, members, index, k);
  if (each->has_tables) add_plain(self, members, ARGUMENT_FILTER, index);
  if (each->has_tables && source_rows_of(self->plan, made).kind == ROWS_STORED)
    add_plain(self, members, ARGUMENT_PLANES, index);
}

void emit_fused_args(const emitter *self) {
  g_autoptr(GString) members = g_string_new(NULL);
  for (int i = 0; i < count_members(self->dispatch); i++) add_member(self, members, i);
  EMIT(self, GLUE "struct tfcap::Args {\n%s};\n", members->str);
  const int items = dispatch_root(self->plan, self->dispatch)->step->batch.count;
  if (items == 0) return;
  /* The batch gets as few launches as the limit on a kernel's arguments allows, and its items are
   * spread evenly over them. */
  const int most = MAX((int)(self->plan->options.argument_bytes / item_bytes(self->dispatch)), 1);
  const int launches = (items + most - 1) / most;
  self->dispatch->items_a_launch = (items + launches - 1) / launches;
  EMIT(self,
       "namespace tfcap { struct Items { struct { Args args; BlocksLayout blocks; } items[%d]; }; "
       "}\n",
       self->dispatch->items_a_launch);
}

void emit_entry_point(const emitter *self, int layers, const char *arguments) {
  if (!self->dispatch->items_a_launch) {
    EMIT(self, "(const __grid_constant__ tfcap::Args a) { tfcap::run(%s); }\n", arguments);
    return;
  }
  EMIT(self,
       "(const __grid_constant__ tfcap::Items table) {\n"
       "const auto &item = table.items[blockIdx.z / %d];\nconst tfcap::Args &a = item.args;\n"
       "if (blockIdx.x < item.blocks.x && blockIdx.y < item.blocks.y) tfcap::run(%s);\n}\n",
       layers, arguments);
}

void emit_whole_args(const emitter *self) {
  const int root = count_members(self->dispatch) - 1;
  const stage *def = called_stage(self, root);
  for (int i = 0; i < def->num_inputs; i++)
    add_plain(self, NULL, def->arrays[i].type ? ARGUMENT_ARRAY_INPUT : ARGUMENT_PICTURE,
              member_of(self, root)->inputs[i]);
  add_plain(self, NULL, ARGUMENT_PICTURE, root);
  add_plain(self, NULL, ARGUMENT_FRAME, root);
  add_params(self, NULL, root);
}

void lay_out_foreign_args(dispatch *which, const foreign *call) {
  for (guint i = 0; i < call->arguments->len; i++) {
    const argument *each = &g_array_index(call->arguments, argument, i);
    /* Each argument starts at a multiple of 16 bytes, which suits any type. */
    which->argument_bytes = (which->argument_bytes + 15) / 16 * 16;
    add_argument(which, ARGUMENT_FOREIGN, count_members(which) - 1, 0,
                 each->type ? each->type->bytes * term_count_parts(each->term) : sizeof(void *));
  }
}
