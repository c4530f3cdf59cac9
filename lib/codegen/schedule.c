#include "codegen/schedule.h"

#include "codegen/kernel/layout.h"
#include "codegen/place.h"
#include "codegen/separable.h"
#include "codegen/source_rows.h"

/* A patch or a strip has a copy of the code for each pixel, and the compiler's time grows alike. */
enum { MOST_UNROLLED_STAGES = 4, STRIP_ROWS = 4 };
/* An op with up to this many stages is computed again by each phase that needs it. */
enum { MOST_REPEATED_STAGES = 2 };
enum { SEVERAL = -2 };

/* What one phase would have to compute for a member, if the member had no tile. */
typedef struct {
  int stages, samplers;
  int widest_halo;
} work;

typedef struct {
  const plan *plan;
  dispatch *dispatch;
  work *works;
  int *phases;     /* For each member, the member whose phase computes it, or SEVERAL. */
  bool *in_strips; /* For each member, whether a phase that computes it works in strips. */
} scheduling;

int member_halo(const plan *self, const dispatch *which, const member *sampler) {
  return which->tuned ? placement_of(self, plan_op(self, sampler->op))->halo : NONE;
}

bool halo_is_checked(const op *sampler) {
  return !op_stage(sampler)->builtin || op_stage(sampler)->reach_is_live;
}

/* Whether the op is Y'CbCr made from colours, whose chroma is a mean over neighbouring pixels. */
static bool packs_colors_as_yuv(const op *self) {
  return (self->kind == OP_PACK || self->kind == OP_PACK_KEPT) &&
         self->data->format->family == FAMILY_YUV;
}

margins chroma_margins(const op *pack) {
  const chroma_grid grid = chroma_grid_of(pack->data);
  const bool fields = grid.sub[1] > 1 && pack->step->type.interlaced;
  return (margins){.left = grid.cosited[0] ? grid.sub[0] / 2 : 0,
                   .top = fields || (grid.sub[1] > 1 && grid.cosited[1]),
                   .bottom = fields};
}

static margins widen(margins a, margins b) {
  return (margins){a.left + b.left, a.top + b.top, a.right + b.right, a.bottom + b.bottom};
}

static margins round_margins(margins each, int across, int down) {
  return (margins){round_up(each.left, across), round_up(each.top, down),
                   round_up(each.right, across), round_up(each.bottom, down)};
}

static work work_of(const scheduling *self, const member *each) {
  const op *made = plan_op(self->plan, each->op);
  if (!each->computed || each->has_tables) return (work){0};
  work own = {class_of(made)->runs_stage || made->kind == OP_FILTER, op_reads_apart(made),
              member_halo(self->plan, self->dispatch, each)};
  /* Bilinear reads of memory along the axes suit patches. More taps are a loop, like a wide window. */
  if (each->direct_taps && each->direct_taps <= STENCIL_TAPS && !self->works[*each->inputs].stages)
    own.samplers = 0;
  if (each->direct_taps > STENCIL_TAPS) own.widest_halo = each->direct_taps / 2;
  for (int i = 0; i < made->num_inputs; i++) {
    if (!edge_is_per_pixel(made->inputs[i].kind) ||
        class_of(op_input(&self->plan->ir, made, i))->is_gate)
      continue;
    const work its = self->works[each->inputs[i]];
    own = (work){own.stages + its.stages, own.samplers + its.samplers,
                 MAX(own.widest_halo, its.widest_halo)};
  }
  return own;
}

/* The rows of a thread's strip in the member's phase, or 0 if it works in patches. Pixels that a
 * stage writes itself, or that are four floats, are written best by threads that lie side by
 * side. */
static int strip_rows(const scheduling *self, int index) {
  const member *each = member_at(self->dispatch, index);
  const op *made = plan_op(self->plan, each->op);
  const work own = self->works[index];
  const bool is_root = each == root_member(self->dispatch);
  if (!self->dispatch->tuned || own.stages > MOST_UNROLLED_STAGES + (is_root && made->data) ||
      own.samplers > 1 || own.widest_halo > 1)
    return 1;
  const bool side_by_side =
      is_root && (made->kind == OP_STORE || placement_of(self->plan, made)->interleaved);
  return own.samplers || side_by_side ? STRIP_ROWS : 0;
}

static void need_anywhere(const scheduling *self, int index) {
  member *each = member_at(self->dispatch, index);
  each->anywhere = each->is_source = true;
}

/* Adds what one user needs of the member to what its other users need. */
static void need_in_area(const scheduling *self, int index, margins around, int phase, int gate) {
  member *each = member_at(self->dispatch, index);
  const margins *had = &each->margins;
  each->margins = (margins){MAX(had->left, around.left), MAX(had->top, around.top),
                            MAX(had->right, around.right), MAX(had->bottom, around.bottom)};
  each->gate = !each->anchored || each->gate == gate ? gate : NONE;
  self->phases[index] = !each->anchored || self->phases[index] == phase ? phase : SEVERAL;
  each->anchored = true;
}

static bool upsamples(const op *self) {
  return self->kind == OP_UNPACK && self->channels == CHANNELS_RGBA &&
         self->step->type.data.format->sub_x > 1;
}

/* Whether the member should have a tile even if none of its users has asked for one. */
static bool wants_tile(const scheduling *self, int index) {
  const member *each = member_at(self->dispatch, index);
  const op *made = plan_op(self->plan, each->op);
  const work own = self->works[index];
  if (!each->computed || !self->dispatch->tuned) return false;
  if (class_of(made)->is_gate) return true;
  /* Patches interpolate chroma in a third of the time. */
  if (upsamples(made)) return self->in_strips[index];
  return self->phases[index] == SEVERAL && (own.samplers || own.stages > MOST_REPEATED_STAGES);
}

/* Y'CbCr is always packed in patches, so an input that cannot be computed in patches needs a
 * tile. */
static bool input_needs_tile(const scheduling *self, const member *user, int edge_index) {
  const op *made = plan_op(self->plan, user->op);
  const int input = user->inputs[edge_index];
  if (edge_index == 0 && packs_colors_as_yuv(made)) return true;
  if (made->kind == OP_PACK_PLANES || packs_colors_as_yuv(made)) return strip_rows(self, input) > 0;
  /* A block can skip a hidden input only if that input has a phase of its own. */
  return self->dispatch->tuned && made->kind == OP_PIXEL && op_stage(made)->gate != NONE &&
         edge_index > 0 && edge_index != op_stage(made)->gate && self->works[input].stages;
}

/* The gate that an input lies behind, or NONE. Where a stage's own gate is shut, all of its inputs
 * but the first are hidden. */
static int gate_over(const scheduling *self, const member *user, int edge_index) {
  const op *made = plan_op(self->plan, user->op);
  const int own = op_find_edge(made, EDGE_GATE);
  const bool hides = self->dispatch->tuned && made->kind == OP_PIXEL && own != NONE &&
                     edge_index > 0 && edge_index != own &&
                     member_at(self->dispatch, user->inputs[own])->computed;
  return hides ? user->inputs[own] : user->gate;
}

static void pass_on_needs(const scheduling *self, int index) {
  const member *user = member_at(self->dispatch, index);
  const op *made = plan_op(self->plan, user->op);
  const int halo = member_halo(self->plan, self->dispatch, user);
  for (int i = 0; i < made->num_inputs; i++) {
    const enum edge_kind kind = made->inputs[i].kind;
    const int input = user->inputs[i];
    member *its = member_at(self->dispatch, input);
    if (edge_is_per_pixel(kind)) {
      its->anywhere = its->anywhere || user->anywhere;
      if (!user->anchored) continue;
      const margins more =
          i == 0 && packs_colors_as_yuv(made) ? chroma_margins(made) : (margins){0};
      need_in_area(self, input, widen(user->margins, more), self->phases[index],
                   gate_over(self, user, i));
      self->in_strips[input] = self->in_strips[input] || self->in_strips[index];
      if (input_needs_tile(self, user, i)) its->storage = STORAGE_TILE;
    } else if (i == 0 && halo != NONE && user->anchored) {
      need_in_area(self, input, widen(user->margins, (margins){halo, halo, halo, halo}),
                   self->phases[index], user->gate);
      its->storage = STORAGE_TILE;
      if (user->anywhere || halo_is_checked(made)) need_anywhere(self, input);
    } else if (kind == EDGE_SAMPLED || kind == EDGE_TAPS) {
      if (!user->has_tables || user->anywhere ||
          source_rows_of(self->plan, made).kind == ROWS_COMPUTED)
        need_anywhere(self, input);
    }
  }
}

static void schedule_member(const scheduling *self, int index) {
  member *each = member_at(self->dispatch, index);
  const op *made = plan_op(self->plan, each->op);
  const bool is_root = each == root_member(self->dispatch);
  if (each->anchored && !is_root && wants_tile(self, index)) each->storage = STORAGE_TILE;
  if (is_root || each->storage == STORAGE_TILE) {
    const bool packs_yuv = made->kind == OP_PACK_PLANES || packs_colors_as_yuv(made);
    each->strip_rows = packs_yuv ? 0 : strip_rows(self, index);
    if (!each->strip_rows)
      each->margins = round_margins(each->margins, TFCAP_PATCH_WIDTH, TFCAP_PATCH_HEIGHT);
    self->phases[index] = index;
    self->in_strips[index] = each->strip_rows;
  }
  if (!each->anchored) each->has_tables = false, each->direct_taps = 0;
  /* If the taps of a user's stage overflow the room for them, a block computes each pixel by
   * itself. */
  if ((each->has_tables || each->direct_taps) && !filter_footprint(&self->plan->ir, made).trusted)
    need_anywhere(self, index);
  if (each->has_tables) {
    each->filter.margins = round_margins(each->margins, 4, 4);
    plan_filter(self->plan, each);
  }
  if (each->computed) pass_on_needs(self, index);
}

void schedule_dispatch(const plan *self, dispatch *which, bool tuned) {
  const guint count = which->members->len;
  g_autofree work *works = g_new0(work, count);
  g_autofree int *phases = g_new0(int, count);
  g_autofree bool *in_strips = g_new0(bool, count);
  const scheduling state = {self, which, works, phases, in_strips};
  which->tuned = tuned;
  for (int i = 0; i < count_members(which); i++) {
    member *each = member_at(which, i),
           fresh = {each->op, .computed = each->computed, .gate = NONE};
    const op *made = plan_op(self, each->op);
    for (int k = 0; k < MAX_EDGES; k++) fresh.inputs[k] = each->inputs[k];
    if (tuned && each->computed && made->kind == OP_FILTER) {
      fresh.direct_taps = filter_direct_taps(&self->ir, made);
      fresh.has_tables = !fresh.direct_taps;
    }
    *each = fresh;
    works[i] = work_of(&state, each);
  }
  root_member(which)->anchored = true;
  for (int i = count_members(which) - 1; i >= 0; i--) schedule_member(&state, i);
}
