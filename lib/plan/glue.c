/* Writes the functions that join a fused kernel's ops to each other, and to kernel/fused.cuh. */
#include "plan/generator.h"

static void append_totals_type(const generator *self, guint place) {
  const media *totals = op_at(self, place)->data;
  g_string_append_printf(self->out,
                         "namespace stage%u { typedef tfcap::Totals<%s, %zu> Totals; }\n", place,
                         array_type_in_code(totals->info.format), media_count(totals));
}

static void append_input_type(const generator *self, guint place) {
  const op *sampler = op_at(self, place);
  g_string_append_printf(
      self->out,
      "namespace stage%u {\nstruct TfcapFetch { static TFCAP_INLINE Color fetch("
      "const tfcap::Args &a, tfcap::Access access, int which, int x, int y) { return ",
      place);
  for (int i = op_stage(sampler)->num_inputs - 1; i >= 0; i--) {
    if (i > 0) g_string_append_printf(self->out, "which == %d ? ", i);
    g_string_append_printf(self->out, "tfcap::op%u(a, access, x, y)%s",
                           place_of(self, sampler->inputs[i]),
                           i > 0 ? " : " : "; } };\ntypedef tfcap::Input<TfcapFetch> Input;\n}\n");
  }
}

/* When the planes are packed, a block has as many pixels of chroma as it has chroma samples. */
static void append_tile_type(const generator *self, guint place) {
  static const char *const used[] = {
      [CHANNELS_RGBA] = "0, 4", [CHANNELS_LUMA] = "0, 1", [CHANNELS_CHROMA] = "1, 2"};
  const op *tiled = op_at(self, place), *root = kernel_root(self->plan, self->kernel);
  const pixel_format *packed = tiled->channels == CHANNELS_CHROMA ? format_packed(root) : NULL;
  unsigned width =
               TFCAP_BLOCK_WIDTH * self->kernel->cell[0] / (packed ? (unsigned)packed->sub_x : 1),
           height = TFCAP_TILE_HEIGHT / (packed ? (unsigned)packed->sub_y : 1);
  g_string_append(self->out, "namespace tfcap { typedef ");
  if (self->kernel->way == WAY_PAIRS)
    g_string_append_printf(self->out, "Pairs<%u, %u, %u>", place, width, height);
  else
    g_string_append_printf(self->out, "Tile<%u, Channels<%s>, %u, %u, %d>", place,
                           used[tiled->channels], width, height,
                           kernel_is_light(self->kernel) && !self->kernel->upsamples);
  g_string_append_printf(self->out, " tile%u; }\n", place);
}

static void append_input(const generator *self, guint place, int which, const char *access) {
  guint input = place_of(self, op_at(self, place)->inputs[which]);
  g_string_append_printf(self->out,
                         "stage%u::Input{{}, a.frame%u.width, a.frame%u.height, a, %s, %d}, ",
                         place, input, input, access, which);
}

static void append_filtered(const generator *self, guint place) {
  if (is_tiled(self, place)) g_string_append_printf(self->out, "tile%u::shared().", place);
  g_string_append_printf(self->out, "filtered<stage%u::Taps>(", place);
  append_input(self, place, 0, "access");
  g_string_append_printf(self->out, "Place{a.frame%u, x, y}, a.params%u), ", place, place);
}

static void append_stage_call(const generator *self, guint place) {
  const op *called = op_at(self, place);
  g_string_append_printf(self->out, "stage%u::%s(", place, op_stage(called)->info.name);
  for (int i = 0; i < op_stage(called)->num_inputs; i++) {
    if (op_stage(called)->separable)
      append_filtered(self, place);
    else if (op_is(called, STAGE_SAMPLE))
      append_input(self, place, i, "access");
    else
      g_string_append_printf(self->out, "op%u(a, access, x, y), ",
                             place_of(self, called->inputs[i]));
  }
  if (op_is(called, STAGE_STORE)) g_string_append_printf(self->out, "a.array%u, ", place);
  if (op_is(called, STAGE_REDUCE)) g_string_append(self->out, "totals, ");
  g_string_append_printf(self->out, "Place{a.frame%u, x, y, %d}%s, a.params%u)", place,
                         called->pass, op_is(called, STAGE_SAMPLE) ? "" : ".in_picture()", place);
}

static void append_read(const generator *self, guint place) {
  static const char *const unpackers[] = {[CHANNELS_RGBA] = "unpack",
                                          [CHANNELS_LUMA] = "unpack_luma",
                                          [CHANNELS_CHROMA] = "unpack_chroma"};
  const op *reader = op_at(self, place);
  guint source = place_of(self, reader->inputs[0]);
  const tfcap_media *array = &reader->step->data.info;
  if (reader->kind == OP_UNPACK)
    g_string_append_printf(self->out, "%s<Args::Format%u>(a.surface%u, access, x, y)",
                           unpackers[reader->channels], source, source);
  else if (reader->kind == OP_VIEW)
    g_string_append_printf(self->out, "view<%s, %zu>(a.array%u, Place{a.frame%u, x, y})",
                           array_type_in_code(array->format), array->rank > 2 ? array->shape[2] : 1,
                           source, place);
  else
    g_string_append_printf(self->out, "op%u(a, access, x, y)", source);
}

void append_op(const generator *self, guint place) {
  const op *each = op_at(self, place);
  const stage *def = computed_stage(self, place);
  bool reduces = def && def->kind == STAGE_REDUCE;
  if (def && def->kind == STAGE_SAMPLE) append_input_type(self, place);
  if (is_tiled(self, place)) append_tile_type(self, place);
  if (reduces) append_totals_type(self, place);
  if (def) append_code(self, place);
  if (def) append_origin(self, def);
  g_string_append_printf(
      self->out,
      "namespace tfcap { TFCAP_INLINE %s op%u(const Args &a, Access access, int x, int y",
      each->data ? "void" : "Color", place);
  if (reduces) g_string_append_printf(self->out, ", stage%u::Totals &totals", place);
  g_string_append(self->out, ") { return ");
  if (def)
    append_stage_call(self, place);
  else if (kernel_computes(self->index, each))
    append_read(self, place);
  else
    g_string_append_printf(self->out, "fetch_stored<%u>(a.picture%u, x, y)", each->floats, place);
  g_string_append(self->out, "; } }\n" GLUE);
}

static void append_pack(const generator *self, guint root) {
  const op *packer = op_at(self, root);
  guint first = place_of(self, packer->inputs[0]);
  if (self->kernel->way == WAY_PATCHES) {
    g_string_append_printf(
        self->out,
        "pack_patch<Args::Format%u, %s>(a.surface%u, all_aligned(a), x, y, TFCAP_ANY_OP(%u));",
        root, self->kernel->samplers ? "ACCESS_ALIGNED" : "ACCESS_WORDS", root, first);
    return;
  }
  if (packer->num_inputs == 1) {
    g_string_append_printf(self->out, "pack<Args::Format%u>(a.surface%u, x, y, TFCAP_OP(%u));",
                           root, root, first);
    return;
  }
  guint in = place_of(self, INPUT_OP);
  g_string_append_printf(self->out,
                         "pack_planes<Args::Format%u, Args::Format%u, %d>(a.surface%u, "
                         "a.surface%u, x, y, TFCAP_OP(%u), TFCAP_OP(%u));",
                         root, in, plan_same_chroma_grid(self->plan), root, in, first,
                         place_of(self, packer->inputs[1]));
}

static void append_finish(const generator *self) {
  guint root = place_of(self, self->kernel->root);
  const op *stored = op_at(self, root);
  g_string_append(self->out,
                  "TFCAP_INLINE void finish(const Args &a, Access access, int x, int y) {\n");
  if (stored->kind == OP_PACK) {
    append_pack(self, root);
  } else if (op_is(stored, STAGE_REDUCE)) {
    g_string_append_printf(self->out, "TFCAP_REDUCE(%u);", root);
  } else {
    g_string_append_printf(self->out, "if (x < a.frame%u.width && y < a.frame%u.height) ", root,
                           root);
    if (stored->data)
      g_string_append_printf(self->out, "op%u(a, access, x, y);", root);
    else
      g_string_append_printf(self->out, "put_stored<%u>(a.picture%u, x, y, op%u(a, access, x, y));",
                             stored->floats, root, root);
  }
  g_string_append(self->out, "\n}\n");
}

static void append_alignment(const generator *self) {
  g_string_append(self->out, "TFCAP_INLINE bool all_aligned(const Args &a) { return true");
  for (guint place = 0; place < self->kernel->ops->len; place++)
    if (op_at(self, place)->data && op_at(self, place)->data->format)
      g_string_append_printf(self->out, " && a.surface%u.aligned", place);
  g_string_append(self->out, "; }\n");
}

static void append_begin(const generator *self) {
  g_string_append(self->out, "TFCAP_INLINE void begin(const Args &a) {\n");
  for (guint place = 0; place < self->kernel->ops->len; place++) {
    if (!is_tiled(self, place)) continue;
    g_string_append_printf(self->out, "tile%u::shared().make<stage%u::Taps>(all_aligned(a), ",
                           place, place);
    append_input(self, place, 0, "ACCESS_ALIGNED");
    g_string_append_printf(self->out, "a.frame%u, a.params%u);\n", place, place);
  }
  g_string_append(self->out, "}\n");
}

void append_body(const generator *self) {
  g_string_append(self->out, "namespace tfcap {\n");
  append_alignment(self);
  append_begin(self);
  append_finish(self);
  /* Blocks that make tiles often wait at a barrier, so several have to fit on a multiprocessor. */
  g_string_append_printf(self->out, "}\nTFCAP_FUSED_KERNEL(%u, %d, %d)\n", self->kernel->rounds,
                         self->kernel->way == WAY_FORKED, self->kernel->way == WAY_TILES ? 4 : 0);
}
