#include "ir/fields.h"

#include "lang/ports.h"

/* These bits say whether a step's pictures are interlaced or progressive. A picture that is not
 * made from an input has neither bit, and is made as its users need it. */
enum { FIELDS = 1, FRAMES = 2 };

/* Gives each step's bits, going by the inputs alone. An array that a stage makes passes its bits on
 * only as a first input. */
static unsigned *trace_forwards(const ir *self) {
  unsigned *scans = g_new0(unsigned, self->steps->len);
  for (int i = 0; i < self->num_inputs; i++)
    scans[i] = ir_step(self, i)->type.interlaced ? FIELDS : FRAMES;
  for (int i = self->num_inputs; i < (int)self->steps->len; i++) {
    const node *each = ir_step(self, i)->node;
    /* Only ir_init_as_written leaves named inputs here, and any of those may be interlaced. */
    if (stage_is(each->stage, STAGE_INPUT)) scans[i] = FIELDS;
    for (int k = 0; k < stage_count_pictures(each->stage); k++) {
      const stage *source = step_stage(ir_step(self, each->inputs[k]));
      if (k == 0 || !source || !source->array) scans[i] |= scans[each->inputs[k]];
    }
    if ((each->stage->deinterlaces || ir_step(self, i)->role == ROLE_WHOLE) && scans[i])
      scans[i] = FRAMES;
  }
  return scans;
}

static tfcap_status check_scan(const ir *self, const step *each, unsigned scan) {
  const stage *def = step_stage(each);
  if (scan & FIELDS && each->source == SEVERAL_INPUTS)
    return FAIL(TFCAP_ERROR_INVALID,
                "an interlaced input cannot be combined with another; deinterlace it first");
  if (scan == (FIELDS | FRAMES))
    return FAIL(TFCAP_ERROR_INVALID,
                "it would be both interlaced and deinterlaced; name the result "
                "of `deinterlace`, and use that in place of `in`");
  if (scan == FIELDS && def->batch)
    return FAIL(TFCAP_ERROR_INVALID, "it needs whole frames; deinterlace its input first");
  if (scan == FIELDS && ir_step(self, each->source)->type.alternate &&
      (def->array || def->call || def->num_preludes > 0))
    return FAIL(TFCAP_ERROR_INVALID,
                "it needs whole frames, and the input has single fields; deinterlace it first");
  return TFCAP_OK;
}

/* A picture without an input of its own follows the fields of its interlaced user's input. It is
 * made only once, so it cannot follow the fields of several inputs or items. */
static void follow_user(step *input, const step *user) {
  const bool fits =
      user->batch.kind == EVERY_ITEM && (input->source == NONE || input->source == user->source);
  input->source = fits ? user->source : SEVERAL_INPUTS;
}

tfcap_status ir_find_fields(ir *self) {
  bool any = false;
  for (int i = 0; i < self->num_inputs; i++) any = any || ir_step(self, i)->type.interlaced;
  if (!any) return TFCAP_OK;
  g_autofree unsigned *scans = trace_forwards(self), *needs = g_new0(unsigned, self->steps->len);
  const bool is_lone = self->num_inputs == 1 && !step_is_batch(ir_step(self, 0));
  for (int i = self->num_inputs; i < (int)self->steps->len; i++)
    TRY(step_blame(ir_step(self, i), ir_step(self, i)->node->at,
                   check_scan(self, ir_step(self, i), scans[i])));
  for (int i = (int)self->steps->len - 1; i >= self->num_inputs; i--) {
    step *each = ir_step(self, i);
    const unsigned scan = scans[i] ? scans[i] : needs[i] ? needs[i] : is_lone ? FIELDS : FRAMES;
    if (!scans[i] && !needs[i] && is_lone) each->source = 0;
    TRY(step_blame(each, each->node->at, check_scan(self, each, scan)));
    each->type.interlaced = scan == FIELDS && !step_stage(each)->deinterlaces;
    each->type.alternate = each->type.interlaced && ir_step(self, each->source)->type.alternate;
    for (int k = 0; k < step_stage(each)->num_inputs; k++) {
      const int input = each->node->inputs[k];
      needs[input] |= step_stage(each)->deinterlaces ? FRAMES : scan;
      if (each->type.interlaced && !scans[input]) follow_user(ir_step(self, input), each);
    }
  }
  return TFCAP_OK;
}

tfcap_status check_field_rows(const ir *self, const step *made) {
  enum { LEAST_ROWS = 3 };
  if (!step_stage(made)->deinterlaces) return TFCAP_OK;
  const value_type *input = input_type(self, made, 0);
  if (!input->alternate || input->height >= LEAST_ROWS) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID,
              "with single fields it needs a picture of at least %d rows, and gets %d", LEAST_ROWS,
              input->height);
}

void step_set_phase(step *self, field_phase phase) {
  if (!step_stage(self)->deinterlaces) return;
  self->lets[0] = phase.kept, self->lets[1] = phase.is_second;
  self->lets[2] = phase.has_next, self->lets[3] = phase.has_history;
}

static bool has_named_input(const tfcap_program *program) {
  for (int i = 1; i < (int)program->nodes->len; i++)
    if (program_node(program, i)->input_name) return true;
  return false;
}

/* The frames that a step of `deinterlace` makes of each interlaced frame. */
static unsigned own_rate(const step *each) {
  const stage *def = step_stage(each);
  const int rate = stage_find_param(def, "rate");
  return 1U + ((int)*each->values[rate].numbers ==
               param_find_choice(stage_param(def, (guint)rate), "field"));
}

/* Gives the highest rate of the deinterlacers that the output comes from, or 0 if it stays
 * interlaced. */
static unsigned output_rate(tfcap_program *program, int index) {
  g_auto(ir) steps = {0};
  ir_init_as_written(&steps, program);
  ir_step(&steps, 0)->type.interlaced = true;
  g_autofree unsigned *scans = trace_forwards(&steps), *rates = g_new0(unsigned, steps.steps->len);
  for (int i = 1; i < (int)steps.steps->len; i++) {
    const step *each = ir_step(&steps, i);
    const node *own = each->node;
    for (int k = 0; k < own->stage->num_inputs; k++)
      rates[i] = MAX(rates[i], rates[own->inputs[k]]);
    if (own->stage->deinterlaces && scans[own->inputs[0]] == FIELDS) rates[i] = own_rate(each);
  }
  const int output = program_output(program, index)->node;
  /* A deinterlaced picture may be combined with another input, which then has to be progressive. */
  const bool gives_frames =
      scans[output] == FRAMES || (scans[output] & FRAMES && has_named_input(program));
  return gives_frames ? rates[output] : 0;
}

unsigned tfcap_program_deinterlaces(tfcap_program *program) {
  unsigned most = 0;
  for (int i = 0; program && i < (int)program->outputs->len; i++) {
    const unsigned own = output_rate(program, i);
    most = MAX(most, own);
  }
  return most;
}

unsigned tfcap_program_deinterlaces_output(tfcap_program *program, const char *output) {
  int index = 0;
  return program && program_find_output(program, output, &index) == TFCAP_OK
             ? output_rate(program, index)
             : 0;
}
