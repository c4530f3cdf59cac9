/* Writes a kernel's source: the files of filter/kernel, its arguments, and what glue.c adds.
 *
 * Sizes, matrices and numbers are arguments, and ops go by their place in the kernel, so the same
 * source serves every picture size and is found in the cache again. */
#include "plan/generator.h"

#include <string.h>

static void append_file(const generator *self, const char *name) {
  g_autofree char *path = g_strconcat("codegen/kernel/", name, NULL);
  g_string_append_printf(self->out, "#line 1 \"tfcap/%s\"\n%s", name, embedded_text(path));
}

/* After our own files, which their macros would otherwise reach. */
static void append_includes(const generator *self) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint place = 0; place < self->kernel->ops->len; place++) {
    const stage *def = computed_stage(self, place);
    for (guint i = 0; def && i < def->includes->len; i++) {
      const char *marked = def->includes->pdata[i];
      if (g_hash_table_add(seen, strchr(marked, '\n'))) g_string_append(self->out, marked);
    }
  }
}

static size_t piece_bytes(const generator *self, const piece *part) {
  switch (part->kind) {
  case PIECE_SURFACE: return sizeof(SurfaceLayout);
  case PIECE_ARRAY: return sizeof(void *);
  case PIECE_PICTURE: return sizeof(PictureLayout);
  case PIECE_FRAME: return sizeof(FrameLayout);
  default: return plan_params(self->plan, plan_op(self->plan, part->op), NULL, NULL, NULL);
  }
}

static void add_piece(const generator *self, piece part) {
  part.offset = self->kernel->args_bytes;
  part.bytes = piece_bytes(self, &part);
  self->kernel->args_bytes += part.bytes;
  g_array_append_val(self->kernel->pieces, part);
}

void append_origin(const generator *self, const stage *def) {
  g_string_append(self->out, "#line 1 ");
  append_c_string(self->out, def->origin);
  g_string_append_c(self->out, '\n');
}

static void append_params(const generator *self, guint place) {
  append_origin(self, op_stage(op_at(self, place)));
  g_string_append_printf(self->out, "namespace stage%u { ", place);
  plan_params(self->plan, op_at(self, place), self->out, NULL, NULL);
  g_string_append(self->out, "}\n");
}

void append_code(const generator *self, guint place) {
  g_string_append_printf(self->out, "namespace stage%u {\n%s\n}\n" GLUE, place,
                         op_stage(op_at(self, place))->code->str);
}

static void generate_whole(const generator *self) {
  int root = self->kernel->root;
  const op *whole = plan_op(self->plan, root);
  guint place = place_of(self, root);
  const int num_inputs = op_stage(whole)->num_inputs;
  append_includes(self);
  for (int i = 0; i < num_inputs; i++) add_piece(self, (piece){PIECE_PICTURE, whole->inputs[i]});
  add_piece(self, (piece){PIECE_PICTURE, root});
  add_piece(self, (piece){PIECE_FRAME, root});
  add_piece(self, (piece){PIECE_PARAMS, root});
  append_params(self, place);
  append_code(self, place);
  g_autoptr(GString) pictures = g_string_new(NULL);
  for (int i = 0; i <= num_inputs; i++) g_string_append(pictures, "Picture, ");
  append_origin(self, op_stage(whole));
  g_string_append_printf(
      self->out,
      "namespace stage%u { static_assert(TfcapSame<decltype(%s), void(%sFrame, Params)>::value, "
      "\"the kernel must take (%sFrame, Params)\"); }\n",
      place, op_stage(whole)->info.name, pictures->str, pictures->str);
  self->kernel->name = g_strdup_printf("stage%u::%s", place, op_stage(whole)->info.name);
}

static void append_data(const generator *self, guint place) {
  const media *data = op_at(self, place)->data;
  if (data->format) {
    g_string_append_printf(self->out, "  Surface surface%u;\n  typedef ", place);
    format_append_type(self->out, data->format, data->info.range);
    g_string_append_printf(self->out, " Format%u;\n", place);
  } else {
    g_string_append_printf(self->out, "  void *array%u;\n", place);
  }
  add_piece(self,
            (piece){data->format ? PIECE_SURFACE : PIECE_ARRAY, int_at(self->kernel->ops, place)});
}

/* Whether the op is a function of the place, in this kernel. */
static bool has_function(const generator *self, guint place) {
  const op *each = op_at(self, place);
  return each->kind <= OP_PREVIOUS && (!each->data || kernel_computes(self->index, each));
}

static void append_args(const generator *self) {
  GString *out = self->out;
  g_string_append(out, GLUE "struct tfcap::Args {\n");
  for (guint place = 0; place < self->kernel->ops->len; place++) {
    int index = int_at(self->kernel->ops, place);
    const op *each = op_at(self, place);
    if (each->data) append_data(self, place);
    if (!has_function(self, place)) continue;
    g_string_append_printf(out, "  Frame frame%u;\n", place);
    add_piece(self, (piece){PIECE_FRAME, index});
    if (!each->data && (each->stored || each->kind == OP_PREVIOUS)) {
      g_string_append_printf(out, "  Picture picture%u;\n", place);
      add_piece(self, (piece){PIECE_PICTURE, index});
    }
    if (computed_stage(self, place)) {
      g_string_append_printf(out, "  stage%u::Params params%u;\n", place, place);
      add_piece(self, (piece){PIECE_PARAMS, index});
    }
  }
  g_string_append(out, "};\n");
}

static void generate_fused(const generator *self) {
  static const char *const files[] = {"samples.cuh", "unpack.cuh",    "pack.cuh", "arrays.cuh",
                                      "stored.cuh",  "separable.cuh", "fused.cuh"};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) append_file(self, files[i]);
  if (self->kernel->way == WAY_TILES || self->kernel->way == WAY_PAIRS) {
    append_file(self, "together.cuh");
    append_file(self, self->kernel->way == WAY_TILES ? "tile.cuh" : "pairs.cuh");
  }
  if (self->kernel->way == WAY_PATCHES) append_file(self, "patch.cuh");
  append_includes(self);
  for (guint place = 0; place < self->kernel->ops->len; place++)
    if (computed_stage(self, place)) append_params(self, place);
  append_args(self);
  for (guint place = 0; place < self->kernel->ops->len; place++)
    if (has_function(self, place)) append_op(self, place);
  append_body(self);
  self->kernel->name = g_strdup("tfcap_fused");
}

/* Each argument starts where any type may. */
static void lay_out_foreign(kernel *made, const foreign *call) {
  for (guint i = 0; i < call->arguments->len; i++) {
    const argument *each = &g_array_index(call->arguments, argument, i);
    piece part = {PIECE_ARGUMENT, made->root, (made->args_bytes + 15) / 16 * 16,
                  each->type ? each->type->bytes * term_count_parts(each->term) : sizeof(void *)};
    made->args_bytes = part.offset + part.bytes;
    g_array_append_val(made->pieces, part);
  }
}

void plan_generate(plan *self, int index) {
  const op *root = kernel_root(self, plan_kernel(self, index));
  if (root->kind == OP_FOREIGN)
    lay_out_foreign(plan_kernel(self, index), root->step->node->stage->call);
  if (!op_is_generated(root)) return;
  generator state = {self, index, plan_kernel(self, index), g_string_new(NULL)};
  g_string_append(state.out, embedded_text("graph/integers.cuh"));
  append_file(&state, "layout.h");
  append_file(&state, "stage.cuh");
  (op_is(root, STAGE_KERNEL) ? generate_whole : generate_fused)(&state);
  state.kernel->source = g_string_free(state.out, FALSE);
}
