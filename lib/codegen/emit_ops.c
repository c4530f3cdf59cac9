#include "codegen/emit_ops.h"

#include "codegen/emit_boxes.h"
#include "codegen/emit_values.h"
#include "codegen/schedule.h"
#include "codegen/separable.h"
#include "codegen/source_rows.h"

static void emit_area(const emitter *self, int index, margins around) {
  const extent block = block_extent(self->plan, self->dispatch, member_of(self, index));
  EMIT(self, "Area<%d, %d, %d, %d, %d, %d>", block.width, block.height, around.left, around.top,
       around.right, around.bottom);
}

static void emit_tile_types(const emitter *self, int index) {
  const member *each = member_of(self, index);
  const channel_range used = channels_of(self->plan, op_at(self, index));
  if (!each->anchored) return;
  EMIT(self, "typedef ");
  emit_area(self, index, each->margins);
  EMIT(self, " area%d;\n", index);
  if (each->tile.floats)
    EMIT(self, "typedef Tile<%d, Channels<%d, %d>, area%d> tile%d;\n", each->tile.offset,
         used.first, used.count, index, index);
  if (each->direct_taps == STENCIL_TAPS)
    EMIT(self, "typedef Stencil<%d> lines%d;\n", each->lines.offset, index);
  else if (each->lines.floats)
    EMIT(self, "typedef Lines<%d, area%d, %d, %d> lines%d;\n", each->lines.offset, index,
         each->direct_taps, each->is_source, index);
  if (each->crop.floats) emit_crop_type(self, index);
  if (each->near_boxes.floats)
    EMIT(self, "typedef NearBoxes<%d, area%d> boxes%d;\n", each->near_boxes.offset, index, index);
}

static const char *combiner_type(const op *filter) {
  static const char *const types[] = {
      [COMBINE_MEAN] = "Mean", [COMBINE_MIN] = "Extreme<false>", [COMBINE_MAX] = "Extreme<true>"};
  return types[filter_combiner(filter)];
}

static bool is_quick_to_fetch(const emitter *self, int index) {
  return !member_of(self, index)->computed || class_of(op_at(self, index))->is_reader;
}

/* Emits the source that a filter's taps read. Taps that read memory directly need none. */
static void emit_taps_source(const emitter *self, int index) {
  const int input = *member_of(self, index)->inputs;
  if (!member_of(self, input)->is_source) return;
  if (op_weighs_alpha(op_at(self, index)))
    EMIT(self, "typedef Premultiplied<source%d, %d> taps%d;\n", input,
         is_quick_to_fetch(self, input), index);
  else
    EMIT(self, "typedef source%d taps%d;\n", input, index);
}

static void emit_filter_types(const emitter *self, int index) {
  const member *each = member_of(self, index);
  const op *filter = op_at(self, index);
  const source_rows rows = source_rows_of(self->plan, filter);
  const int first = channels_of(self->plan, filter).first;
  unsigned offsets = 0;
  for (int c = 0; c < rows.channels; c++) offsets |= (unsigned)rows.offsets[c] << 4 * c;
  const bool premultiplies = rows.kind == ROWS_STORED && op_weighs_alpha(filter);
  EMIT(self, "typedef %s", premultiplies ? "PremultipliedRows<" : "");
  if (rows.kind == ROWS_STORED)
    EMIT(self, "StoredRows<%d, 0x%x, ", rows.sample_bytes, MAX(rows.mask, 1));
  else if (rows.kind == ROWS_UNPACKED)
    EMIT(self, "PremultipliedPlanes<Args::Format%d, ", *member_of(self, *each->inputs)->inputs);
  else
    EMIT(self, "ComputedRows<taps%d, Channels<%d, %d>, ", index, first, rows.channels);
  EMIT(self, "Rows<%d, %d, 0x%x>>%s rows%d;\n", rows.num_planes, rows.step, offsets,
       premultiplies ? ">" : "", index);
  EMIT(self, "typedef Filter<rows%d, %s, Tile<%d, Channels<%d, %d>, ", index, combiner_type(filter),
       each->filter.result.offset, first, rows.channels);
  emit_area(self, index, each->filter.margins);
  EMIT(self, ", true>, %d, %d> filter%d;\n", each->filter.between.offset, each->filter.columns,
       index);
}

/* Emits the Input type of a sampling stage, through which it reaches each of its sampled inputs. */
static void emit_input_type(const emitter *self, int index) {
  const member *each = member_of(self, index);
  const op *sampler = op_at(self, index);
  const int halo = each->anchored ? member_halo(self->plan, self->dispatch, each) : NONE;
  EMIT(self, "typedef tfcap::Input<");
  for (int i = 0; i < sampler->num_inputs && sampler->inputs[i].kind == EDGE_SAMPLED; i++) {
    const int input = each->inputs[i];
    EMIT(self, "%s", i ? ", " : "");
    if (i == 0 && op_weighs_alpha(sampler))
      EMIT(self, "tfcap::Direct<tfcap::AlphaBlending<tfcap::source%d, %d>>", input,
           is_quick_to_fetch(self, input));
    else if (i > 0 || halo == NONE)
      EMIT(self, "tfcap::Direct<tfcap::source%d>", input);
    else if (member_of(self, input)->is_source)
      EMIT(self, "tfcap::Window<tfcap::source%d, tfcap::tile%d, %d, %d>", input, input, halo,
           halo_is_checked(sampler));
    else
      EMIT(self, "tfcap::Window<tfcap::Unused, tfcap::tile%d, %d, false>", input, halo);
  }
  EMIT(self, "> Input;\n");
}

static void emit_stage_code(const emitter *self, int index, const stage *def, const char *suffix) {
  EMIT(self, "namespace stage%d%s {\n", index, suffix);
  if (def->class->has_reach) emit_input_type(self, index);
  if (op_at(self, index)->kind == OP_REDUCE && op_at(self, index)->prelude)
    EMIT(self, "typedef tfcap::LocalTotals<%s> Totals;\n",
         array_type_in_code(op_at(self, index)->data->info.format));
  if (stage_is(def, STAGE_REDUCE)) {
    const media *totals = op_at(self, index)->data;
    EMIT(self, "typedef tfcap::Totals<%s, %zu, %d> Totals;\n",
         array_type_in_code(totals->info.format), media_count(totals), def->average);
  }
  EMIT(self, "%s\n}\n" GLUE, def->code->str);
}

static void emit_place(const emitter *self, const step *of, chroma_grid grid) {
  EMIT(self, "place_of<%d, %d, %d>", grid.sub[0], grid.sub[1], of->type.interlaced);
}

/* Emits the function `factors`, which gives the filter's taps. */
static void emit_factors(const emitter *self, int index) {
  const op *filter = op_at(self, index);
  const bool weighs = filter_combiner(filter) == COMBINE_MEAN;
  if (!factor_regrids(&filter->factors[filter->num_factors - 1]))
    emit_origin(self, step_stage(filter->step));
  EMIT(self, "TFCAP_INLINE auto factors%d(const Args &a) { return ", index);
  for (int k = 1; k < filter->num_factors; k++) EMIT(self, "then(");
  for (int k = 0; k < filter->num_factors; k++) {
    g_autofree char *own = g_strdup_printf("%d_%d", index, k);
    g_autofree char *before = k ? g_strdup_printf("%d_%d", index, k - 1)
                                : g_strdup_printf("%d", *member_of(self, index)->inputs);
    EMIT(self, "%sFactor<%sstage%s::Taps%s, stage%s::Params>{", k ? ", " : "",
         weighs ? "" : "Unweighted<", own, weighs ? "" : ">", own);
    emit_place(self, filter->factors[k].step, filter->factors[k].to);
    EMIT(self, "(a.frame%s, {}, 0), a.frame%s.width, a.frame%s.height, a.params%s}%s", own, before,
         before, own, k ? ")" : "");
  }
  EMIT(self, "; }\n" GLUE);
}

static void call_filter(const emitter *self, int index) {
  EMIT(self, "return %s(filter_pixel<%s, taps%d>(a, factors%d(a), at));",
       op_weighs_alpha(op_at(self, index)) ? "straight" : "", combiner_type(op_at(self, index)),
       index, index);
}

void emit_array_input(const emitter *self, int index) {
  EMIT(self, "Array<%s>{a.input%d}, ", array_type_in_code(op_at(self, index)->data->info.format),
       index);
}

/* Emits the arguments for a call of the stage's function, or of its gate function. */
static void emit_stage_arguments(const emitter *self, int index, const char *params) {
  const op *called = op_at(self, index);
  const stage *def = op_stage(called);
  for (int i = 0; i < called->num_inputs; i++) {
    const int input = member_of(self, index)->inputs[i];
    if (called->inputs[i].kind == EDGE_OWN) EMIT(self, "in%d, ", i);
    if (called->inputs[i].kind == EDGE_SAMPLED)
      EMIT(self, "stage%d::Input{{a.frame%d.width, a.frame%d.height, a, at, %d}}, ", index, input,
           input, i);
    if (called->inputs[i].kind == EDGE_ARRAY) emit_array_input(self, input);
  }
  if (called->data) EMIT(self, "out, ");
  const bool full = sees_full_frame(self, index);
  emit_place(self, called->step, full ? FULL_GRID : called->grid);
  EMIT(self, "(a.%s%d, at, %d)%s, %s)", full ? "full" : "frame", index, called->pass,
       def->class->reads_apart ? "" : ".in_picture()", params);
}

/* Gives the expression for the stage's parameters. If the block has a list of the regions near it,
 * the expression is a copy of the parameters that points to that list. */
static char *emit_params(const emitter *self, int index) {
  const stage *def = op_stage(op_at(self, index));
  if (!member_of(self, index)->near_boxes.floats) return g_strdup_printf("a.params%d", index);
  const char *name = regions_name(def);
  EMIT(self, "auto p = a.params%d; p.%s = boxes%d::among(p.%s, at); ", index, name, index, name);
  return g_strdup("p");
}

static void call_stage(const emitter *self, int index) {
  const op *called = op_at(self, index);
  const int gate = op_find_edge(called, EDGE_GATE);
  if (gate != NONE) EMIT(self, "if (in%d.r == 0) return in0; ", gate);
  if (member_of(self, index)->crop.floats)
    EMIT(self, "if (at.tiled) return crop%d::read(at); ", index);
  g_autofree char *params = emit_params(self, index);
  EMIT(self, "return stage%d::%s(", index, op_function(called));
  emit_stage_arguments(self, index, params);
  EMIT(self, ";");
}

static void call_gate(const emitter *self, int index) {
  g_autofree char *params = emit_params(self, index);
  EMIT(self, "return {float(bool(stage%d::shows(", index);
  emit_stage_arguments(self, index, params);
  EMIT(self, "))};");
}

static void call_view(const emitter *self, int index) {
  const op *reader = op_at(self, index);
  const tfcap_media *array = &reader->step->type.data.info;
  EMIT(self, "return view<%s, %zu>(a.array%d, ", array_type_in_code(array->format),
       array->rank > 2 ? array->shape[2] : 1, *member_of(self, index)->inputs);
  emit_place(self, reader->step, reader->grid);
  EMIT(self, "(a.frame%d, at, 0));", index);
}

static void call_copy(const emitter *self, int index G_GNUC_UNUSED) { EMIT(self, "return in0;"); }

static void call_recall(const emitter *self, int index) {
  EMIT(self, "return a.afresh%d ? in0 : in1;", index);
}

static void call_merge(const emitter *self, int index) {
  EMIT(self, "return merge(a.matrix%d, in0, in1%s);", index,
       op_at(self, index)->num_inputs > 2 ? ", in2" : "");
}

static void call_either(const emitter *self, int index G_GNUC_UNUSED) {
  EMIT(self, "return max(in0, in1);");
}

/* For each kind of op, the function that emits the body of `op`. Kinds without one work on whole
 * patches. */
static void (*const bodies[NUM_OP_KINDS])(const emitter *, int) = {
    [OP_VIEW] = call_view,    [OP_COPY] = call_copy,     [OP_MERGE] = call_merge,
    [OP_PIXEL] = call_stage,  [OP_SAMPLE] = call_stage,  [OP_FILTER] = call_filter,
    [OP_GATE] = call_gate,    [OP_EITHER] = call_either, [OP_STORE] = call_stage,
    [OP_REDUCE] = call_stage, [OP_RECALL] = call_recall};

static void emit_function(const emitter *self, int index) {
  const op *made = op_at(self, index);
  if (op_stage(made)) emit_origin(self, op_stage(made));
  EMIT(self, "TFCAP_INLINE %s op%d(const Args &a, Pixel at", made->data ? "void" : "Color", index);
  for (int i = 0; i < made->num_inputs; i++)
    if (made->inputs[i].kind == EDGE_OWN || made->inputs[i].kind == EDGE_GATE)
      EMIT(self, ", Color in%d", i);
  if (made->kind == OP_STORE) EMIT(self, ", void *out");
  if (made->kind == OP_REDUCE) EMIT(self, ", stage%d::Totals &out", index);
  EMIT(self, ") { ");
  bodies[made->kind](self, index);
  EMIT(self, " }\n" GLUE);
}

/* Emits the struct that kernel/input.cuh calls a source. */
static void emit_source(const emitter *self, int index) {
  const op *made = op_at(self, index);
  const bool unpacks = member_of(self, index)->computed && made->kind == OP_UNPACK;
  EMIT(self, "struct source%d", index);
  if (!unpacks) EMIT(self, " : Fetching<source%d, %d>", index, is_quick_to_fetch(self, index));
  EMIT(self, " {\nstatic TFCAP_INLINE Color fetch(const Args &a, Pixel at) {\n");
  emit_values(self, index, VALUES_ANYWHERE);
  EMIT(self, "return v%d[0];\n}\n", index);
  if (unpacks)
    EMIT(self,
         "static TFCAP_INLINE Color blend(const Args &a, Pair x, Pair y) { "
         "return unpack%d::blend(a.surface%d, x, y); }\n",
         index, *member_of(self, index)->inputs);
  EMIT(self, "};\n");
}

static void emit_reader_types(const emitter *self, int index) {
  const member *each = member_of(self, index);
  const op *made = op_at(self, index);
  const channel_range used = channels_of(self->plan, made);
  if (each->computed && made->kind == OP_UNPACK && made->channels == CHANNELS_RGBA)
    EMIT(self, "typedef UnpackColors<Args::Format%d> unpack%d;\n", *each->inputs, index);
  else if (each->computed && made->kind == OP_UNPACK)
    EMIT(self, "typedef UnpackPlanes<Args::Format%d, %d> unpack%d;\n", *each->inputs, used.first,
         index);
  if (op_is_picture(made) && placement_of(self->plan, op_writer(self->plan, made))->interleaved)
    EMIT(self, "typedef Interleaved layout%d;\n", index);
  else if (op_is_picture(made))
    EMIT(self, "typedef Planar<Channels<%d, %d>> layout%d;\n", used.first, used.count, index);
}

void emit_member(const emitter *self, int index) {
  const member *each = member_of(self, index);
  const op *made = op_at(self, index);
  if (called_stage(self, index)) emit_stage_code(self, index, op_stage(made), "");
  for (int k = 0; k < count_factors(self, index); k++) {
    g_autofree char *suffix = g_strdup_printf("_%d", k);
    if (!factor_regrids(&made->factors[k]))
      emit_stage_code(self, index, step_stage(made->factors[k].step), suffix);
  }
  EMIT(self, "namespace tfcap {\n");
  emit_reader_types(self, index);
  emit_tile_types(self, index);
  if (count_factors(self, index)) {
    emit_factors(self, index);
    emit_taps_source(self, index);
  }
  if (each->has_tables) emit_filter_types(self, index);
  if (each->computed && bodies[made->kind] && !draws_overlays(self->plan, made) &&
      (!(each->has_tables || each->direct_taps) || each->anywhere))
    emit_function(self, index);
  if (each->is_source) emit_source(self, index);
  EMIT(self, "}\n");
}
