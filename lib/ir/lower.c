/* Each step is lowered to every form that it can have. The outputs then take the forms that they
 * need, and the other ops are dropped. */
#include "ir/lower.h"

#include "ir/build.h"
#include "ir/filter.h"
#include "ir/footprint.h"

typedef enum {
  FORM_DATA,
  FORM_COLORS,
  /* Y'CbCr with chroma at each pixel, which gives the same as R'G'B' under a linear stage. */
  FORM_LUMA,
  FORM_CHROMA,
  /* Chroma on the input's own grid, for a graph whose stages all declare `planes`. */
  FORM_OWN_CHROMA,
  /* Goes with each of those three if a frame with alpha is among what the step is made from. */
  FORM_ALPHA,
  FORM_GATE,
  FORM_REGIONS,
  NUM_FORMS
} form;

typedef struct {
  ir *ir;
  bool rewrites;
  int (*ops)[NUM_FORMS]; /* By step, with NONE for a form that it lacks. */
  bool *opaque;          /* By step, for those with luma: its alpha is known to be 1. */
} lowering;

static int *forms_of(const lowering *self, const step *of) {
  return self->ops[of - ir_step(self->ir, 0)];
}

static bool *opacity_of(const lowering *self, const step *of) {
  return &self->opaque[of - ir_step(self->ir, 0)];
}

static int input_form(const lowering *self, const step *user, int index, form which) {
  return forms_of(self, step_input(self->ir, user, index))[which];
}

static int add_port_op(ir *self, op made, tfcap_port_kind kind) {
  made.storage = STORAGE_PORT;
  made.port = ir_add_port(self, kind, made.step);
  return ir_add_op(self, made);
}

/* An op that is in memory as a picture, with the values of op `index`. */
static int as_picture(ir *self, int index, storage where) {
  const op *source = ir_op(self, index);
  if (source->kind == OP_PREVIOUS) return index;
  if (class_of(source)->is_reader)
    index = ir_add_op(self, op_after(self, OP_COPY, source->step, index, EDGE_OWN));
  if (ir_op(self, index)->storage != STORAGE_RING) ir_op(self, index)->storage = where;
  return index;
}

static int as_previous(ir *self, int index) {
  index = as_picture(self, index, STORAGE_RING);
  return ir_add_op(self, op_after(self, OP_PREVIOUS, ir_op(self, index)->step, index, EDGE_MEMORY));
}

/* The op that is read has not been made yet, so close_loops fills it in. */
static int as_fed_back(ir *self, const step *user, int index, int stand_in) {
  const int kept =
      ir_add_op(self, (op){OP_PREVIOUS, step_feedback(self, user), 1, {{NONE, EDGE_FEEDBACK}}});
  return ir_add_op(
      self,
      (op){OP_RECALL, step_input(self, user, index), 2, {{stand_in, EDGE_OWN}, {kept, EDGE_OWN}}});
}

static int add_reader(ir *self, const step *source, int data, channels which) {
  const media *read = ir_op(self, data)->data;
  op made = {
      read->format ? OP_UNPACK : OP_VIEW, source, 1, {{data, EDGE_MEMORY}}, .channels = which,
      .matrix = read->info.matrix};
  if (which == CHANNELS_CHROMA) made.grid = chroma_grid_of(read);
  return ir_add_op(self, made);
}

static int as_colors(const lowering *self, const step *source) {
  const int *forms = forms_of(self, source);
  if (!stage_is(step_stage(source), STAGE_STATE)) return forms[FORM_COLORS];
  /* A state changes, so it is read at this place in the text. */
  const int reader = add_reader(self->ir, source, forms[FORM_DATA], CHANNELS_RGBA);
  return as_picture(self->ir, reader, STORAGE_SCRATCH);
}

/* A state changes, so a stage gets a copy that is made at this place in the text. */
static int as_array(const lowering *self, const step *source) {
  const int data = forms_of(self, source)[FORM_DATA];
  if (!stage_is(step_stage(source), STAGE_STATE)) return data;
  return ir_add_op(
      self->ir,
      (op){OP_MOVE, source, 1, {{data, EDGE_MEMORY}}, &source->type.data, STORAGE_SCRATCH});
}

/* Gives a step that is in memory as data its other forms. */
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

/* A mean commutes with the colour matrix, so that of Y'CbCr is taken on the planes. One bilinear read
 * of a frame does that by itself. */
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
    input = as_previous(self->ir, input);
  if (stage_is(step_stage(user), STAGE_KERNEL))
    input = as_picture(self->ir, input, STORAGE_SCRATCH);
  return input;
}

/* Gives the last array that the step prepares from `picture`. */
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
  for (int i = stage_count_pictures(def); i < def->num_inputs; i++)
    op_add_edge(&made, as_array(self, step_input(self->ir, lowered, i)), EDGE_ARRAY);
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

/* Whether all of the step's inputs have the form, with one matrix. */
static bool inputs_have(const lowering *self, const step *user, form which) {
  for (int i = 0; i < step_stage(user)->num_inputs; i++) {
    const int input = input_form(self, user, i, which);
    if (input == NONE ||
        ir_op(self->ir, input)->matrix != ir_op(self->ir, input_form(self, user, 0, which))->matrix)
      return false;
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

/* Takes the step's other forms from its planes. Chroma is then interpolated between the rows of a whole
 * frame, and not of a field, and less has to be stored. */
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
  if (stage_find_regions(def) >= 0)
    forms[FORM_REGIONS] = add_port_op(self->ir, (op){OP_UPLOAD, lowered}, TFCAP_PORT_REGIONS);
  forms[def->array ? FORM_DATA : FORM_COLORS] = lower_stage(self, lowered, FORM_COLORS);
  if (node_feedback(lowered->node)) return; /* Results are kept only as colours. */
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

/* A kernel that is told only some pitches may well use one for all of its pictures. */
static void let_borrow(op *borrower, const step *taker, int port_index) {
  const stage *def = step_stage(taker);
  bool any_pitch =
      !def->call->in_place && (!taker->type.data.format || def->call->any_pitch[FOREIGN_OUT]);
  for (int i = 0; i < def->num_inputs; i++)
    any_pitch = any_pitch && (!taker->taken[i].format || def->call->any_pitch[i]);
  if (def->class->foreign->keeps_addresses) return;
  borrower->borrows = any_pitch ? BORROWS_ANY_PITCH : BORROWS_TIGHT;
  borrower->port = port_index;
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
  /* The frame's own memory is laid out as the caller likes, and is another for each frame. */
  op moved = {OP_MOVE, source, 1, {{index, EDGE_MEMORY}}, own, STORAGE_SCRATCH};
  let_borrow(&moved, taker, ir_op(self->ir, index)->port);
  return ir_add_op(self->ir, moved);
}

static int lower_data(const lowering *self, const step *lowered) {
  const stage *def = step_stage(lowered);
  op made = {.step = lowered, .data = &lowered->type.data};
  if (!def) {
    made.kind = OP_INPUT, made.storage = STORAGE_PORT, made.port = DEFAULT_INPUT;
  } else if (stage_is(def, STAGE_LOAD)) {
    made.kind = OP_TABLE, made.storage = STORAGE_TABLE;
  } else if (stage_is(def, STAGE_STATE)) {
    made.kind = OP_STATE, made.storage = STORAGE_STATE;
  } else if (stage_is(def, STAGE_EXTRA)) {
    made.kind = OP_UPLOAD;
    return add_port_op(self->ir, made, TFCAP_PORT_EXTRA);
  } else if (stage_is(def, STAGE_REPORT)) {
    const edge reported = {input_form(self, lowered, 0, FORM_DATA), EDGE_MEMORY};
    return add_port_op(self->ir, (op){OP_REPORT, lowered, 1, {reported}}, TFCAP_PORT_REPORT);
  } else {
    made.kind = OP_FOREIGN, made.storage = STORAGE_SCRATCH;
    if (!def->call->writes) made.data = NULL;
    for (int i = 0; i < def->num_inputs; i++)
      op_add_edge(&made, foreign_input(self, lowered, i), EDGE_MEMORY);
  }
  return ir_add_op(self->ir, made);
}

static void lower_step(const lowering *self, const step *lowered) {
  const stage *def = step_stage(lowered);
  if (def && def->class->has_code) {
    lower_code(self, lowered);
    return;
  }
  forms_of(self, lowered)[FORM_DATA] = lower_data(self, lowered);
  add_readers(self, lowered);
}

/* Whether a picture that was unpacked from `from` can keep samples when it is packed as `to`. */
static bool can_keep_samples(const media *from, const media *to) {
  if (!from->format) return false;
  if (to->format->family != FAMILY_YUV) return media_same_coding(from, to);
  return from->format->family == FAMILY_YUV && from->info.matrix == to->info.matrix &&
         chroma_grid_equal(chroma_grid_of(from), chroma_grid_of(to));
}

/* Where stages with gates have left a frame's pixels as they are, its samples are kept. */
static void keep_samples(const lowering *self, op *pack) {
  const step *source = pack->step;
  int gate = NONE;
  for (; forms_of(self, source)[FORM_GATE] != NONE && !*step_stage(source)->delayed;
       source = step_input(self->ir, source, 0)) {
    const int own = forms_of(self, source)[FORM_GATE];
    gate =
        gate == NONE
            ? own
            : ir_add_op(self->ir, (op){OP_EITHER, source, 2, {{gate, EDGE_OWN}, {own, EDGE_OWN}}});
  }
  if (gate == NONE || !can_keep_samples(&source->type.data, pack->data)) return;
  pack->kind = OP_PACK_KEPT;
  op_add_edge(pack, forms_of(self, source)[FORM_DATA], EDGE_MEMORY);
  op_add_edge(pack, gate, EDGE_GATE);
}

static op pack_output(const lowering *self, const port *out) {
  const int *forms = forms_of(self, out->step);
  const int chroma = forms[forms[FORM_OWN_CHROMA] != NONE ? FORM_OWN_CHROMA : FORM_CHROMA];
  op made = {OP_PACK, out->step, .data = &out->output};
  if (chroma != NONE && out->output.format->family == FAMILY_YUV &&
      ir_op(self->ir, chroma)->matrix == out->output.info.matrix) {
    made.kind = OP_PACK_PLANES;
    op_add_edge(&made, forms[FORM_LUMA], EDGE_OWN);
    op_add_edge(&made, regrid_chroma(self->ir, chroma, chroma_grid_of(made.data), self->rewrites),
                EDGE_OWN);
    /* A stage can make alpha where its inputs have none, as the border of `pad` does. */
    if (out->output.format->alpha && !*opacity_of(self, out->step))
      op_add_edge(&made, forms[forms[FORM_ALPHA] != NONE ? FORM_ALPHA : FORM_COLORS], EDGE_OWN);
    return made;
  }
  op_add_edge(&made, as_colors(self, out->step), EDGE_OWN);
  keep_samples(self, &made);
  return made;
}

/* Foreign code counts on aligned memory, at a pitch that it is told and perhaps at a fixed address. So
 * what it reads cannot be made in the frame's own output. */
static bool has_foreign_reader(const ir *self, int index) {
  for (int i = index + 1; i < (int)self->ops->len; i++) {
    const op *reader = ir_op(self, i);
    for (int k = 0; reader->kind == OP_FOREIGN && k < reader->num_inputs; k++)
      if (reader->inputs[k].op == index) return true;
  }
  return false;
}

static void lower_output(const lowering *self, int index) {
  const port *out = ir_port(self->ir, index);
  const int data = forms_of(self, out->step)[FORM_DATA];
  const bool as_it_is =
      !out->output.format ||
      (step_stage(out->step) && media_same_coding(&out->step->type.data, &out->output));
  op last = as_it_is ? (op){OP_MOVE, out->step, 1, {{data, EDGE_MEMORY}}, &out->output}
                     : pack_output(self, out);
  op *result = as_it_is && !has_foreign_reader(self->ir, data) ? ir_op(self->ir, data) : NULL;
  if (result && op_stage(result)) {
    result->storage = STORAGE_PORT, result->port = index;
    return;
  }
  if (result && result->kind == OP_FOREIGN) let_borrow(result, result->step, index);
  last.storage = STORAGE_PORT, last.port = index;
  ir_add_op(self->ir, last);
}

/* By step: whether it serves a purpose. A skipped stage may leave its other inputs unused. */
static bool *needed_steps(const ir *self) {
  bool *needed = g_new0(bool, self->steps->len);
  for (int i = 0; i < (int)self->ports->len; i++)
    needed[ir_port(self, i)->step->result] |= !ir_port(self, i)->unused;
  for (int i = (int)self->steps->len - 1; i > 0; i--) {
    const step *each = ir_step(self, i);
    needed[i] = needed[i] || node_has_effect(each->node);
    for (int k = 0; needed[i] && k < step_stage(each)->num_inputs; k++)
      needed[step_input(self, each, k)->result] = true;
    const step *kept = needed[i] ? step_feedback(self, each) : NULL;
    if (!kept || needed[kept->result]) continue;
    /* Go back to that step, which the walk may have passed. */
    needed[kept->result] = true;
    i = MAX(i, kept->result + 1);
  }
  return needed;
}

/* Other steps read the input from a copy in its own format, so that they are lowered as without overlays. */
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
  lower_step(&walk, ir_step(self, 0));
  if (self->overlays) lower_overlays(&walk, needed);
  for (int i = 1; i < (int)self->steps->len; i++)
    if (needed[i] && ir_step(self, i) != self->overlays) lower_step(&walk, ir_step(self, i));
  close_loops(&walk);
  for (int i = 0; i < (int)self->ports->len; i++)
    if (ir_port(self, i)->kind == TFCAP_PORT_OUTPUT && !ir_port(self, i)->unused)
      lower_output(&walk, i);
  ir_drop_unused(self);
}
