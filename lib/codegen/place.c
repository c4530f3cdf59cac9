#include "codegen/place.h"

#include "codegen/source_rows.h"

/* With more than MOST_FUSED_STAGES in a kernel, the compile time grows steeply. An op with up to
 * MOST_REPEATED_STAGES is computed again by each dispatch or sampler that needs it. */
enum { MOST_FUSED_STAGES = 16, MOST_REPEATED_STAGES = 2 };

/* A halo past WIDEST_HALO would be most of a tile. A reach that is unknown or live gets at least
 * USUAL_HALO. */
enum { WIDEST_HALO = 8, USUAL_HALO = 4 };

/* Rough counts of instructions for one pixel that is computed by itself. The two STORE costs are
 * the time to store a pixel and read it back, in the same unit, with fast and with slow device
 * memory. Upsampling is cheaper for a filter that reads whole patches. */
enum { COST_READ = 10, COST_STAGE = 10, COST_UPSAMPLE = 100, COST_UPSAMPLE_IN_PATCHES = 30 };
enum { COST_FAST_STORE = 150, COST_SLOW_STORE = 450 };

/* What an op costs, together with all the ops that are fused into it. */
typedef struct {
  int stages, cost;
  bool reads_apart;
} weight;

bool op_reads_apart(const op *self) {
  return op_find_edge(self, EDGE_SAMPLED) != NONE || op_find_edge(self, EDGE_TAPS) != NONE;
}

static weight weight_of(const plan *self, const weight *weights, int index) {
  return plan_op(self, index)->storage == STORAGE_INLINE ? weights[index] : (weight){0, COST_READ};
}

static void store(op *stored) {
  if (stored->storage == STORAGE_INLINE && stored->kind != OP_PREVIOUS)
    stored->storage = STORAGE_SCRATCH;
}

static weight weigh(const plan *self, const op *user, const weight *weights) {
  if (class_of(user)->is_reader) {
    const pixel_format *format = user->kind == OP_UNPACK ? user->step->type.data.format : NULL;
    const bool upsamples = format && format->sub_x > 1 && user->channels == CHANNELS_RGBA;
    return (weight){0, COST_READ + upsamples * COST_UPSAMPLE};
  }
  const bool is_stage = class_of(user)->runs_stage || user->kind == OP_FILTER;
  weight total = {is_stage, is_stage * COST_STAGE, op_reads_apart(user)};
  for (int i = 0; i < user->num_inputs; i++) {
    const weight its = weight_of(self, weights, user->inputs[i].op);
    total.stages += its.stages, total.cost += its.cost;
    total.reads_apart = total.reads_apart || its.reads_apart;
  }
  return total;
}

/* A sampler that stays in place reads its first input from a tile, if that saves work. Reads past
 * the halo compute the input, so unless the reach is fixed, the input must not itself read other
 * places than its own. */
static int choose_halo(const plan *self, const op *sampler, const weight *weights) {
  const stage *def = op_stage(sampler);
  if (!self->options.tunes || sampler->kind != OP_SAMPLE || def->moves) return NONE;
  const double reach =
      ceil(MAX(step_reach(&self->ir, sampler->step, 0), step_reach(&self->ir, sampler->step, 1)));
  const weight input = weight_of(self, weights, sampler->inputs->op);
  if (reach == UNBOUNDED || def->reach_is_live) {
    const bool pays = !input.reads_apart && input.cost > COST_READ;
    if (pays && reach == UNBOUNDED) return USUAL_HALO;
    if (pays && reach <= WIDEST_HALO) return MAX((int)reach, USUAL_HALO);
  } else if (reach <= WIDEST_HALO) {
    return reach > 0 || input.reads_apart ? (int)reach : NONE;
  }
  if (reach != UNBOUNDED && input.cost > COST_READ) store(op_input(&self->ir, sampler, 0));
  return NONE;
}

/* Whether a filter would spend more on computing its input again and again than on storing it. */
static bool repeats_too_much(const plan *self, const op *filter, weight input) {
  const rows_kind kind = source_rows_of(self, filter).kind;
  if (!self->options.tunes || filter_direct_taps(&self->ir, filter) || kind == ROWS_STORED)
    return false;
  /* These are planes whose samples lie across bytes, which take long to read and to compile. */
  if (filter->channels != CHANNELS_RGBA && input.stages == 0) return true;
  if (kind == ROWS_UNPACKED) input.cost = COST_UPSAMPLE_IN_PATCHES;
  if (input.cost <= COST_READ) return false;
  const footprint span = filter_footprint(&self->ir, filter);
  const double repeats = (2 * span.reach[1] + 3 * span.ratio[1] + 1) / (4 * span.ratio[1]);
  /* A stored input is computed once, in patches, which takes about half as long as computing each
   * pixel by itself. */
  return (repeats - 0.5) * input.cost > (has_fast_memory(self) ? COST_FAST_STORE : COST_SLOW_STORE);
}

static void place_inputs(plan *self, const op *user, const weight *weights) {
  const bool packs = user->data && !op_stage(user);
  for (int i = 0; !self->options.fuses && !packs && i < user->num_inputs; i++) {
    op *input = op_input(&self->ir, user, i);
    if (!class_of(input)->is_reader && input->step != user->step) store(input);
  }
  const int halo = placement_of(self, user)->halo = choose_halo(self, user, weights);
  for (int i = 0; i < user->num_inputs; i++) {
    const enum edge_kind kind = user->inputs[i].kind;
    const weight its = weight_of(self, weights, user->inputs[i].op);
    const bool anywhere = kind == EDGE_TAPS || (kind == EDGE_SAMPLED && (i > 0 || halo == NONE));
    if ((anywhere && its.reads_apart) || (kind == EDGE_TAPS && repeats_too_much(self, user, its)))
      store(op_input(&self->ir, user, i));
  }
  while (!packs && weigh(self, user, weights).stages > MOST_FUSED_STAGES) {
    int heaviest = user->inputs->op;
    for (const edge *each = user->inputs; each < user->inputs + user->num_inputs; each++)
      if (weight_of(self, weights, each->op).stages > weight_of(self, weights, heaviest).stages)
        heaviest = each->op;
    store(plan_op(self, heaviest));
  }
}

/* What is known of an op's users, from those that have been seen so far. */
typedef struct {
  int count, root; /* `root` is the stored op whose dispatch the users are in. */
  /* The users are in several dispatches, or one of them reads the op at arbitrary places. */
  bool scattered;
} demand;

/* Users in one dispatch and in the block's area can share a tile. Others would repeat the work. */
static void store_shared_ops(plan *self, const weight *weights) {
  g_autofree demand *demands = g_new0(demand, self->ir.ops->len);
  for (int index = (int)self->ir.ops->len - 1; index >= 0; index--) {
    op *user = plan_op(self, index);
    demand own = demands[index];
    if (own.count > 1 && own.scattered &&
        (weights[index].reads_apart || weights[index].stages > MOST_REPEATED_STAGES))
      store(user);
    if (user->storage != STORAGE_INLINE) own = (demand){.root = index};
    for (int i = 0; i < user->num_inputs; i++) {
      const enum edge_kind kind = user->inputs[i].kind;
      demand *its = &demands[user->inputs[i].op];
      const bool in_area =
          edge_is_per_pixel(kind) || (i == 0 && placement_of(self, user)->halo != NONE);
      its->scattered |= own.scattered || !in_area || (its->count && its->root != own.root);
      /* Each item of a batch would compute a shared input again, so that input counts as used
       * twice. */
      if (step_is_batch(user->step) && !step_is_batch(op_input(&self->ir, user, i)->step))
        its->count++, its->scattered = true;
      its->count++, its->root = own.root;
    }
  }
}

void plan_place(plan *self) {
  g_autofree weight *weights = g_new0(weight, self->ir.ops->len);
  for (int index = 0; index < (int)self->ir.ops->len; index++) {
    place_inputs(self, plan_op(self, index), weights);
    weights[index] = weigh(self, plan_op(self, index), weights);
  }
  store_shared_ops(self, weights);
}
