/* Which rows of the input can make a difference, so that only those are uploaded. The kernels still
 * make whole pictures, whose other rows then come from stale samples and are never read. */
#include "plan/plan.h"

#include <math.h>

static const row_range all_rows = {0, TFCAP_MAX_SIDE};

static void include(row_range *into, row_range more) {
  *into = into->end ? (row_range){MIN(into->first, more.first), MAX(into->end, more.end)} : more;
}

/* Reads outside a picture repeat its edge. */
static row_range within(const step *picture, double first, double end) {
  return (row_range){(int)CLAMP(floor(first), 0, picture->height - 1),
                     (int)CLAMP(ceil(end), 1, picture->height)};
}

static row_range rows_sampled(const plan *self, const step *sampler, row_range made) {
  const stage *def = sampler->node->stage;
  made = within(sampler, made.first, made.end);
  /* A row of a field, or of subsampled chroma, stands for two of the frame's. One such row more on
   * each side lets a stage that moves by an odd number of rows interpolate, with no reach. */
  double step_y = (self->input.info.interlaced ? 2 : 1) * (def->on_planes ? 2 : 1);
  double motion[9],
      reach = 0,
      box[] = {0, made.first - step_y, sampler->width, made.end - made.first + 2 * step_y};
  /* `moves` tells of the whole stage, and `reach` of one pass. */
  if ((def->moves && def->passes > 1) ||
      plan_evaluate(self, sampler, def->reach, &reach) != TFCAP_OK || !(reach >= 0) ||
      !plan_own_motion(self, sampler, motion) || !tfcap_map_box(motion, true, box))
    return all_rows;
  reach *= def->passes * step_y;
  return within(step_input(self, sampler, 0), box[1] - reach, box[1] + box[3] + reach);
}

/* The next frame may want other rows of what it takes from this one. */
static row_range rows_taken(const plan *self, const step *user, int input, row_range made) {
  const stage *def = user->node->stage;
  if (def->delayed[input]) return all_rows;
  if (def->kind == STAGE_PIXEL) return made;
  return def->reach && input == 0 ? rows_sampled(self, user, made) : all_rows;
}

/* For the chroma rows around a pixel, in either field. */
static int chroma_margin(const plan *self) {
  if (self->input.info.interlaced) return 8;
  for (int k = 0; k < (int)self->kernels->len; k++)
    if (plan_kernel(self, k)->upsamples) return 2;
  return 0;
}

void plan_find_rows(plan *self) {
  g_autofree row_range *read = g_new0(row_range, self->steps->len);
  if (!self->reports_only) read[plan_result(self)->result] = all_rows;
  for (int i = (int)self->steps->len - 1; i > 0; i--) {
    const step *user = plan_step(self, i);
    if (node_has_effect(user->node)) read[i] = all_rows;
    for (int k = 0; read[i].end && k < user->node->stage->num_inputs; k++)
      include(&read[step_input(self, user, k)->result], rows_taken(self, user, k, read[i]));
  }
  int margin = chroma_margin(self);
  self->rows_read = self->input.format
                        ? within(plan_step(self, 0), read->first - margin, read->end + margin)
                        : all_rows;
}
