#include "ir/fields.h"

/* A picture that has nothing of the input in it has neither bit, and is made as its users need it. */
enum { FIELDS = 1, FRAMES = 2 };

/* What each step's pictures are, going by the input alone. A stage's array is neither to its users. */
static unsigned *trace_forwards(const ir *self) {
  unsigned *scans = g_new0(unsigned, self->steps->len);
  scans[0] = FIELDS;
  for (int i = 1; i < (int)self->steps->len; i++) {
    const node *each = ir_step(self, i)->node;
    for (int k = 0; k < stage_count_pictures(each->stage); k++) {
      const stage *source = step_stage(ir_step(self, each->inputs[k]));
      if (k == 0 || !source || !source->array) scans[i] |= scans[each->inputs[k]];
    }
    if (each->stage->deinterlaces && scans[i]) scans[i] = FRAMES;
  }
  return scans;
}

static tfcap_status check_scan(const ir *self, const step *each, unsigned scan) {
  const stage *def = step_stage(each);
  if (scan == (FIELDS | FRAMES))
    return FAIL(TFCAP_ERROR_INVALID,
                "it would be both interlaced and deinterlaced; name the result "
                "of `deinterlace`, and use that in place of `in`");
  if (scan == FIELDS && ir_step(self, 0)->type.alternate &&
      (def->array || def->call || def->num_preludes > 0))
    return FAIL(TFCAP_ERROR_INVALID,
                "it needs whole frames, and the input has single fields; deinterlace it first");
  return TFCAP_OK;
}

tfcap_status ir_find_fields(ir *self) {
  if (!ir_step(self, 0)->type.interlaced) return TFCAP_OK;
  g_autofree unsigned *scans = trace_forwards(self), *needs = g_new0(unsigned, self->steps->len);
  for (int i = 1; i < (int)self->steps->len; i++)
    TRY(step_blame(ir_step(self, i), ir_step(self, i)->node->at,
                   check_scan(self, ir_step(self, i), scans[i])));
  for (int i = (int)self->steps->len - 1; i > 0; i--) {
    step *each = ir_step(self, i);
    const unsigned scan = scans[i] ? scans[i] : needs[i] ? needs[i] : FIELDS;
    TRY(step_blame(each, each->node->at, check_scan(self, each, scan)));
    each->type.interlaced = scan == FIELDS && !step_stage(each)->deinterlaces;
    each->type.alternate = each->type.interlaced && ir_step(self, 0)->type.alternate;
    for (int k = 0; k < step_stage(each)->num_inputs; k++)
      needs[each->node->inputs[k]] |= step_stage(each)->deinterlaces ? FRAMES : scan;
  }
  return TFCAP_OK;
}

void ir_set_phase(ir *self, field_phase phase) {
  for (int i = 1; i < (int)self->steps->len; i++) {
    double *lets = ir_step(self, i)->lets;
    if (!step_stage(ir_step(self, i))->deinterlaces) continue;
    lets[0] = phase.kept, lets[1] = phase.is_second;
    lets[2] = phase.has_next, lets[3] = phase.has_history;
  }
}

unsigned tfcap_program_deinterlaces(tfcap_program *program) {
  if (!program) return 0;
  g_auto(ir) steps = {0};
  ir_init(&steps, program);
  g_autofree unsigned *scans = trace_forwards(&steps);
  unsigned frames = 0;
  for (int i = 1; scans[program->output] == FRAMES && i < (int)steps.steps->len; i++) {
    const step *each = ir_step(&steps, i);
    const stage *def = step_stage(each);
    if (!def->deinterlaces || scans[each->node->inputs[0]] != FIELDS) continue;
    const int rate = stage_find_param(def, "rate");
    const bool by_field = (int)*each->values[rate].numbers ==
                          param_find_choice(stage_param(def, (guint)rate), "field");
    frames = MAX(frames, 1U + by_field);
  }
  return frames;
}
