/* Each step is lowered to every form that it can have. The outputs then take the forms that they
 * need, and the other ops are dropped. */
#include "ir/lower.h"

#include "ir/filter.h"
#include "ir/footprint.h"
#include "ir/infer_boxes.h"
#include "ir/lower_boxes.h"
#include "ir/lower_output.h"
#include "ir/tensors.h"

static int input_form(const lowering *self, const step *user, int index, form which) {
  return forms_of(self, step_input(self->ir, user, index))[which];
}

static int as_previous(ir *self, int index) {
  index = as_picture(self, index, STORAGE_RING);
  return ir_add_op(self, op_after(self, OP_PREVIOUS, ir_op(self, index)->step, index, EDGE_MEMORY));
}

static int as_history(ir *self, const step *user, int index) {
  op made = op_after(self, OP_PREVIOUS, user, as_picture(self, index, STORAGE_RING), EDGE_MEMORY);
  made.is_history = true;
  return ir_add_op(self, made);
}

/* The op of the fed-back result has not been made yet, so close_loops fills in the edge to it. */
static int as_fed_back(ir *self, const step *user, int index, int stand_in) {
  const int kept =
      ir_add_op(self, (op){OP_PREVIOUS, step_feedback(self, user), 1, {{NONE, EDGE_FEEDBACK}}});
  return ir_add_op(
      self,
      (op){OP_RECALL, step_input(self, user, index), 2, {{stand_in, EDGE_OWN}, {kept, EDGE_OWN}}});
}

/* Gives the op with a step's data. A state changes during a frame, so for a state this is a copy
 * that is made at this place in the text. */
static int as_array(const lowering *self, const step *source) {
  const int data = forms_of(self, source)[FORM_DATA];
  if (!stage_is(step_stage(source), STAGE_STATE)) return data;
  return ir_add_op(
      self->ir,
      (op){OP_MOVE, source, 1, {{data, EDGE_MEMORY}}, &source->type.data, STORAGE_SCRATCH});
}

/* For a step whose data is in memory, adds the ops that read it as colours and as planes. */
static void add_readers(const lowering *self, const step *source) {
  int *forms = forms_of(self, source);
  const pixel_format *format = source->type.data.format;
  if (!source->type.width) return;
  forms[FORM_COLORS] = add_reader(self->ir, source, forms[FORM_DATA], CHANNELS_RGBA);
  if (!format || format->family != FAMILY_YUV) return;
  forms[FORM_LUMA] = add_reader(self->ir, source, forms[FORM_DATA], CHANNELS_LUMA);
  const int chroma = add_reader(self->ir, source, forms[FORM_DATA], CHANNELS_CHROMA);
  if (format->alpha)
    forms[FORM_ALPHA] = add_reader(self->ir, source, forms[FORM_DATA], CHANNELS_ALPHA);
  *opacity_of(self, source) = !format->alpha;
  if (!step_stage(source)) forms[FORM_OWN_CHROMA] = chroma;
  if (self->rewrites) forms[FORM_CHROMA] = regrid_chroma(self->ir, chroma, FULL_GRID, false);
}

static int add_stage_op(const lowering *self, op made) {
  const int regions = forms_of(self, made.step)[FORM_REGIONS];
  if (regions != NONE) op_add_edge(&made, regions, EDGE_REGIONS);
  return ir_add_op(self->ir, made);
}

static int add_filter(const lowering *self, const step *lowered, int input) {
  const chroma_grid grid = ir_op(self->ir, input)->grid;
  const factor taps = {lowered, grid, grid};
  return add_stage_op(self, (self->rewrites ? filter_product : filter_op)(self->ir, input, taps));
}

/* A mean commutes with the colour matrix, so Y'CbCr is filtered plane by plane and merged
 * afterwards. A filter that is one bilinear read of a frame needs no such split, because the read
 * already works that way. */
static int add_mean(const lowering *self, const step *lowered, int input) {
  const stage *def = step_stage(lowered);
  const int luma = input_form(self, lowered, 0, FORM_LUMA);
  const int chroma = input_form(self, lowered, 0, FORM_CHROMA);
  const int alpha = input_form(self, lowered, 0, FORM_ALPHA);
  const int plain = add_filter(self, lowered, input);
  const op *source = ir_op(self->ir, input);
  if (source->channels != CHANNELS_RGBA || chroma == NONE || def->combine != COMBINE_MEAN ||
      *def->delayed || lowered->weighs_alpha ||
      (source->kind == OP_UNPACK && filter_direct_taps(self->ir, ir_op(self->ir, plain)) == 2))
    return plain;
  op merged = {OP_MERGE, lowered, .matrix = ir_op(self->ir, luma)->matrix};
  op_add_edge(&merged, add_filter(self, lowered, luma), EDGE_OWN);
  op_add_edge(&merged, add_filter(self, lowered, chroma), EDGE_OWN);
  if (alpha != NONE) op_add_edge(&merged, add_filter(self, lowered, alpha), EDGE_OWN);
  return ir_add_op(self->ir, merged);
}

static int lower_separable(const lowering *self, const step *lowered, int input) {
  const int mean = add_mean(self, lowered, input);
  if (lowered->linear && !step_stage(lowered)->center) return mean;
  op made = op_after(self->ir, OP_PIXEL, lowered, mean, EDGE_OWN);
  if (step_stage(lowered)->center) op_add_edge(&made, input, EDGE_OWN);
  return add_stage_op(self, made);
}

static int stage_input(const lowering *self, const step *user, int index, form which) {
  int input = which == FORM_COLORS ? as_colors(self, step_input(self->ir, user, index))
                                   : input_form(self, user, index, which);
  if (step_stage(user)->deinterlaces) return as_picture(self->ir, input, STORAGE_RING);
  if (user->node->fed_back[index])
    input = as_fed_back(self->ir, user, index, input);
  else if (step_stage(user)->delayed[index])
    input =
        step_stage(user)->batch ? as_history(self->ir, user, input) : as_previous(self->ir, input);
  if (stage_is(step_stage(user), STAGE_KERNEL))
    input = as_picture(self->ir, input, STORAGE_SCRATCH);
  return input;
}

/* Adds the ops of the step's preludes, which start from `picture`. Returns the last of them. */
static int lower_preludes(const lowering *self, const step *lowered, int picture) {
  const stage *def = step_stage(lowered);
  int last = NONE;
  for (int i = 0; i < def->num_preludes; i++) {
    const stage_prelude *each = &def->preludes[i];
    op made = {each->is_totals ? OP_REDUCE : OP_TABULATE, lowered, .data = &lowered->prepared[i],
               .storage = STORAGE_SCRATCH, .prelude = each};
    if (each->is_totals) op_add_edge(&made, picture, EDGE_OWN);
    if (last != NONE) op_add_edge(&made, last, EDGE_ARRAY);
    last = add_stage_op(self, made);
  }
  return last;
}

static int lower_stage(const lowering *self, const step *lowered, form which) {
  static const struct {
    op_kind kind;
    enum edge_kind reads;
    storage storage;
  } ops[] = {[STAGE_PIXEL] = {OP_PIXEL, EDGE_OWN},
             [STAGE_SAMPLE] = {OP_SAMPLE, EDGE_SAMPLED},
             [STAGE_KERNEL] = {OP_KERNEL, EDGE_MEMORY, STORAGE_SCRATCH},
             [STAGE_STORE] = {OP_STORE, EDGE_OWN, STORAGE_SCRATCH},
             [STAGE_REDUCE] = {OP_REDUCE, EDGE_OWN, STORAGE_SCRATCH}};
  const stage *def = step_stage(lowered);
  const stage_kind kind = def->class->kind;
  const int first = stage_input(self, lowered, 0, which);
  if (kind == STAGE_SEPARABLE) return lower_separable(self, lowered, first);

  op made = op_after(self->ir, ops[kind].kind, lowered, first, ops[kind].reads);
  made.storage = ops[kind].storage;
  made.data = def->array ? &lowered->type.data : NULL;
  if (def->deinterlaces) op_add_edge(&made, as_previous(self->ir, first), EDGE_SAMPLED);
  for (int i = 1; i < stage_count_pictures(def); i++)
    op_add_edge(&made, stage_input(self, lowered, i, which), ops[kind].reads);
  for (int i = stage_count_pictures(def); !def->takes_boxes && i < def->num_inputs; i++)
    op_add_edge(&made, as_array(self, step_input(self->ir, lowered, i)), EDGE_ARRAY);
  if (def->takes_boxes == PLACED_MARKS)
    op_add_edge(&made, forms_of(self, lowered)[FORM_TEXT], EDGE_ARRAY);
  if (def->num_preludes > 0) op_add_edge(&made, lower_preludes(self, lowered, first), EDGE_ARRAY);
  if (def->gate != NONE) {
    const int gate = forms_of(self, lowered)[FORM_GATE] =
        add_stage_op(self, (op){OP_GATE, lowered, 1, {made.inputs[def->gate]}});
    /* A sample stage reads only what it needs anyway. */
    if (kind == STAGE_PIXEL) op_add_edge(&made, gate, EDGE_GATE);
  }
  for (; made.pass < def->passes; made.pass++) made.inputs[0].op = add_stage_op(self, made);
  return made.inputs[0].op;
}

/* Whether all of the step's inputs have the form, with one matrix and on one grid. */
static bool inputs_have(const lowering *self, const step *user, form which) {
  for (int i = 0; i < step_stage(user)->num_inputs; i++) {
    const int input = input_form(self, user, i, which);
    if (input == NONE) return false;
    const op *own = ir_op(self->ir, input),
             *first = ir_op(self->ir, input_form(self, user, 0, which));
    if (own->matrix != first->matrix || !chroma_grid_equal(own->grid, first->grid)) return false;
  }
  return true;
}

static int count_inputs_with_alpha(const lowering *self, const step *user) {
  int count = 0;
  for (int i = 0; i < step_stage(user)->num_inputs; i++)
    count += input_form(self, user, i, FORM_ALPHA) != NONE;
  return count;
}

/* Whether the step's result is just the mean that its taps give. */
static bool is_plain_mean(const step *self) {
  return self->linear && stage_is(step_stage(self), STAGE_SEPARABLE) && !step_stage(self)->center;
}

/* `linear` promises nothing about alpha, which a user's function may make from the colours. */
static bool can_run_on_alpha(const lowering *self, const step *user) {
  const stage *def = step_stage(user);
  return count_inputs_with_alpha(self, user) == def->num_inputs &&
         (def->on_planes || def->builtin || is_plain_mean(user));
}

static bool stays_opaque(const lowering *self, const step *user) {
  for (int i = 0; i < step_stage(user)->num_inputs; i++)
    if (!*opacity_of(self, step_input(self->ir, user, i))) return false;
  return step_stage(user)->opaque || is_plain_mean(user);
}

/* Makes the step's colours and full-size chroma from its planes. Chroma is then interpolated
 * between the rows of a whole frame and not of a field, and less has to be stored. */
static void merge_planes(const lowering *self, const step *lowered) {
  int *forms = forms_of(self, lowered);
  const int chroma = regrid_chroma(self->ir, forms[FORM_OWN_CHROMA], FULL_GRID, false);
  op merged = {OP_MERGE, lowered, .matrix = ir_op(self->ir, chroma)->matrix};
  op_add_edge(&merged, forms[FORM_LUMA], EDGE_OWN);
  op_add_edge(&merged, chroma, EDGE_OWN);
  if (forms[FORM_ALPHA] != NONE) op_add_edge(&merged, forms[FORM_ALPHA], EDGE_OWN);
  forms[FORM_COLORS] = ir_add_op(self->ir, merged);
  if (self->rewrites) forms[FORM_CHROMA] = chroma;
}

static void lower_code(const lowering *self, const step *lowered) {
  const stage *def = step_stage(lowered);
  int *forms = forms_of(self, lowered);
  if (def->takes_boxes)
    lower_placing(self, lowered);
  else if (stage_find_regions(def) >= 0)
    forms[FORM_REGIONS] = ir_add_port_op(self->ir, (op){OP_UPLOAD, lowered}, TFCAP_PORT_REGIONS);
  forms[def->array ? FORM_DATA : FORM_COLORS] = lower_stage(self, lowered, FORM_COLORS);
  if (node_feedback(lowered->node)) return; /* Fed-back results are kept only as colours. */
  const bool has_alpha = count_inputs_with_alpha(self, lowered) > 0;
  if (lowered->weighs_alpha || (has_alpha && !can_run_on_alpha(self, lowered))) return;
  const bool linear = lowered->linear && inputs_have(self, lowered, FORM_CHROMA);
  const bool own =
      def->on_planes && !def->array && inputs_have(self, lowered, FORM_OWN_CHROMA) &&
      stages_run_on(ir_op(self->ir, input_form(self, lowered, 0, FORM_OWN_CHROMA))->grid);
  if (!linear && !own) return;
  forms[FORM_LUMA] = lower_stage(self, lowered, FORM_LUMA);
  if (linear) forms[FORM_CHROMA] = lower_stage(self, lowered, FORM_CHROMA);
  if (own) forms[FORM_OWN_CHROMA] = lower_stage(self, lowered, FORM_OWN_CHROMA);
  if (has_alpha) forms[FORM_ALPHA] = lower_stage(self, lowered, FORM_ALPHA);
  *opacity_of(self, lowered) = stays_opaque(self, lowered);
  if (def->deinterlaces) merge_planes(self, lowered);
}

static int foreign_input(const lowering *self, const step *taker, int which) {
  const step *source = step_input(self->ir, taker, which);
  const media *own = &source->type.data;
  const media *taken = taker->taken[which].format ? &taker->taken[which] : own;
  if (!media_same_coding(taken, own))
    return ir_add_op(
        self->ir,
        (op){OP_PACK, source, 1, {{as_colors(self, source), EDGE_OWN}}, taken, STORAGE_SCRATCH});
  const int index = forms_of(self, source)[FORM_DATA];
  if (ir_op(self->ir, index)->kind != OP_INPUT) return index;
  /* The caller chooses the layout of the frame's memory, and its address changes with each frame,
   * so foreign code may need a copy. */
  op moved = {OP_MOVE, source, 1, {{index, EDGE_MEMORY}}, own, STORAGE_SCRATCH};
  let_borrow(&moved, taker, ir_op(self->ir, index)->port);
  return ir_add_op(self->ir, moved);
}

static int lower_data(const lowering *self, const step *lowered) {
  const stage *def = step_stage(lowered);
  op made = {.step = lowered, .data = &lowered->type.data};
  if (!def) {
    made.kind = OP_INPUT, made.storage = STORAGE_PORT, made.port = lowered->port;
  } else if (stage_is(def, STAGE_LOAD)) {
    made.kind = OP_TABLE, made.storage = STORAGE_TABLE;
  } else if (stage_is(def, STAGE_STATE)) {
    made.kind = OP_STATE, made.storage = STORAGE_STATE;
  } else if (stage_is(def, STAGE_EXTRA) || stage_is(def, STAGE_BOXES)) {
    made.kind = OP_UPLOAD;
    return ir_add_port_op(self->ir, made,
                          def->class->gives_boxes ? TFCAP_PORT_REGIONS : TFCAP_PORT_EXTRA);
  } else if (stage_is(def, STAGE_OUTPUT)) {
    made.kind = OP_SLICE, made.storage = STORAGE_SLICE,
    made.offset = output_offset(self->ir, lowered);
    op_add_edge(&made, input_form(self, lowered, 0, FORM_DATA), EDGE_MEMORY);
  } else if (stage_decodes(def)) {
    made.kind = OP_DECODE, made.storage = STORAGE_SCRATCH;
    made.spare_bytes = count_candidates(self->ir, lowered) * CANDIDATE_BYTES;
    for (int i = 0; i < def->num_inputs; i++)
      op_add_edge(&made, as_array(self, step_input(self->ir, lowered, i)), EDGE_MEMORY);
    add_crops_edge(self, &made);
  } else if (stage_is(def, STAGE_REPORT)) {
    const edge reported = {input_form(self, lowered, 0, FORM_DATA), EDGE_MEMORY};
    return ir_add_port_op(self->ir, (op){OP_REPORT, lowered, 1, {reported}},
                          stage_attaches(def) ? TFCAP_PORT_ATTACHED_ARRAY : TFCAP_PORT_REPORT);
  } else {
    made.kind = OP_FOREIGN, made.storage = STORAGE_SCRATCH;
    if (!def->call->writes) made.data = NULL;
    if (lowered->tensors)
      made.spare_bytes = signature_offset(lowered->tensors, lowered->tensors->num_outputs) -
                         media_bytes(&lowered->type.data);
    for (int i = 0; i < def->num_inputs; i++)
      op_add_edge(&made, foreign_input(self, lowered, i), EDGE_MEMORY);
  }
  return ir_add_op(self->ir, made);
}

static void lower_step(const lowering *self, const step *lowered) {
  const stage *def = step_stage(lowered);
  if (def && !def->class->has_code && lowered->role != ROLE_STAGE) {
    lower_gathering(self, lowered);
    return;
  }
  if (def && def->class->has_code) {
    lower_code(self, lowered);
    return;
  }
  forms_of(self, lowered)[FORM_DATA] = lower_data(self, lowered);
  add_readers(self, lowered);
}

/* Tells for each step whether a port or a side effect needs it. A skipped stage may leave its other
 * inputs unused. */
static bool *needed_steps(const ir *self) {
  bool *needed = g_new0(bool, self->steps->len);
  for (int i = 0; i < (int)self->ports->len; i++)
    needed[ir_port(self, i)->step->result] |= !ir_port(self, i)->unused;
  for (int i = (int)self->steps->len - 1; i >= self->num_inputs; i--) {
    const step *each = ir_step(self, i);
    const bool is_part = each->role == ROLE_PART || each->role == ROLE_BLANK;
    needed[i] = needed[i] || node_has_effect(each->node) || (is_part && needed[each->partner]);
    for (int k = 0; needed[i] && k < step_stage(each)->num_inputs; k++)
      needed[step_input(self, each, k)->result] = true;
    const step *kept = needed[i] ? step_feedback(self, each) : NULL;
    if (!kept || needed[kept->result]) continue;
    /* The fed-back step may come later, so the walk returns to it. */
    needed[kept->result] = true;
    i = MAX(i, kept->result + 1);
  }
  return needed;
}

/* The input with its overlays is packed into a copy in the input's own format. Other steps read
 * that copy, so they are lowered just as without overlays. */
static void lower_overlays(const lowering *self, const bool *needed) {
  const step *input = ir_step(self->ir, 0), *drawn = self->ir->overlays;
  bool is_read = false;
  lower_step(self, drawn);
  for (const step *each = input + 1; each < drawn; each++)
    for (int k = 0; needed[each - input] && k < step_stage(each)->num_inputs; k++)
      is_read = is_read || step_input(self->ir, each, k) == input;
  if (!is_read) return;
  op copy = {OP_PACK, drawn, .data = &input->type.data, .storage = STORAGE_SCRATCH};
  op_add_edge(&copy, as_colors(self, drawn), EDGE_OWN);
  keep_samples(self, &copy);
  forms_of(self, input)[FORM_DATA] = ir_add_op(self->ir, copy);
  add_readers(self, input);
}

static void close_loops(const lowering *self) {
  for (int i = 0; i < (int)self->ir->ops->len; i++) {
    if (op_find_edge(ir_op(self->ir, i), EDGE_FEEDBACK) == NONE) continue;
    const int kept = as_picture(self->ir, as_colors(self, ir_op(self->ir, i)->step), STORAGE_RING);
    ir_op(self->ir, i)->inputs->op = kept;
  }
}

void ir_lower(ir *self, bool rewrites) {
  g_autofree bool *needed = needed_steps(self);
  g_autofree int(*ops)[NUM_FORMS] = g_malloc_n(self->steps->len, sizeof *ops);
  g_autofree bool *opaque = g_new0(bool, self->steps->len);
  const lowering walk = {self, rewrites, ops, opaque};
  for (int i = 0; i < (int)self->steps->len; i++)
    for (int which = 0; which < NUM_FORMS; which++) ops[i][which] = NONE;
  for (int i = 0; i < self->num_inputs; i++) lower_step(&walk, ir_step(self, i));
  if (self->overlays) lower_overlays(&walk, needed);
  for (int i = self->num_inputs; i < (int)self->steps->len; i++)
    if (needed[i] && ir_step(self, i) != self->overlays) lower_step(&walk, ir_step(self, i));
  close_loops(&walk);
  for (int i = 0; i < (int)self->ports->len; i++)
    if (ir_port(self, i)->kind == TFCAP_PORT_OUTPUT && !ir_port(self, i)->unused)
      lower_output(&walk, i);
  ir_drop_unused(self);
}
