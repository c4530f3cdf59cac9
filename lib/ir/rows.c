#include "ir/rows.h"

#include "ir/footprint.h"
#include "ir/transform.h"

#include <math.h>

static const row_range all_rows = {0, TFCAP_MAX_SIDE};

static void include(row_range *into, row_range more) {
  *into = into->end ? (row_range){MIN(into->first, more.first), MAX(into->end, more.end)} : more;
}

/* Reads outside a picture repeat its edge. */
static row_range within(const step *picture, double first, double end) {
  return (row_range){(int)CLAMP(floor(first), 0, picture->type.height - 1),
                     (int)CLAMP(ceil(end), 1, picture->type.height)};
}

static row_range rows_sampled(const ir *self, const step *sampler, row_range made) {
  const stage *def = sampler->node->stage;
  made = within(sampler, made.first, made.end);
  /* A row of a field, or of subsampled chroma, stands for two rows of the frame. The box gets one
   * such row more on each side, because a stage that moves by an odd number of rows interpolates
   * even if it has no reach. */
  double step_y = (sampler->type.interlaced ? 2 : 1) * (def->on_planes ? 2 : 1);
  double transform[9],
      reach = step_reach(self, sampler, 1),
      box[] = {0, made.first - step_y, sampler->type.width, made.end - made.first + 2 * step_y};
  /* `moves` describes the whole stage and `reach` one pass, so the two cannot be combined if there
   * are several passes. */
  if ((def->moves && def->passes > 1) || reach == UNBOUNDED ||
      !step_transform(self, sampler, transform) || !tfcap_map_box(transform, true, box))
    return all_rows;
  reach *= def->passes * step_y;
  return within(step_input(self, sampler, 0), box[1] - reach, box[1] + box[3] + reach);
}

/* The rows of one input that a step reads to make the rows `made`. A delayed input is needed whole,
 * because the next frame may read other rows of it. */
static row_range rows_taken(const ir *self, const step *user, int input, row_range made) {
  const stage *def = user->node->stage;
  if (def->delayed[input]) return all_rows;
  if (def->num_preludes > 0 || def->batch || !def->class->has_code) return all_rows;
  if (stage_is(def, STAGE_PIXEL) && !def->arrays[input].type) return made;
  return input == 0 ? rows_sampled(self, user, made) : all_rows;
}

/* The extra rows on each side that are needed to interpolate chroma, in either field. */
static int chroma_margin(const ir *self, const step *input) {
  if (input->type.interlaced) return 8;
  for (int i = 0; input->type.data.format->sub_y > 1 && i < (int)self->ops->len; i++) {
    const op *each = ir_op(self, i);
    if (each->step == input && each->kind == OP_UNPACK && each->channels == CHANNELS_RGBA) return 2;
    if (each->kind == OP_FILTER && factor_regrids(each->factors)) return 2;
  }
  return 0;
}

void ir_find_rows(ir *self) {
  g_autofree row_range *read = g_new0(row_range, self->steps->len);
  for (int i = 0; i < (int)self->ports->len; i++) {
    const port *each = ir_port(self, i);
    if (each->kind == TFCAP_PORT_OUTPUT && !each->unused) read[each->step->result] = all_rows;
  }
  for (int i = self->num_inputs; i < (int)self->steps->len; i++) {
    const step *kept = step_feedback(self, ir_step(self, i));
    if (kept) read[kept->result] = all_rows;
  }
  for (int i = (int)self->steps->len - 1; i >= self->num_inputs; i--) {
    const step *user = ir_step(self, i);
    if (node_has_effect(user->node) || (user->role == ROLE_PART && read[user->partner].end))
      read[i] = all_rows;
    for (int k = 0; read[i].end && k < step_stage(user)->num_inputs; k++)
      include(&read[step_input(self, user, k)->result], rows_taken(self, user, k, read[i]));
  }
  for (int i = 0; i < (int)self->ports->len; i++) {
    port *each = ir_port(self, i);
    each->rows = all_rows;
    if (each->kind != TFCAP_PORT_INPUT || !port_media(each)->format) continue;
    const int margin = chroma_margin(self, each->step);
    const row_range *rows = &read[each->step->result];
    each->rows = within(each->step, rows->first - margin, rows->end + margin);
  }
}
