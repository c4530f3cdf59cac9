#include "lang/uses.h"

/* The size that an output asks of a grid says nothing about its items, so they follow no output. */
static void detach_grid_items(const tfcap_program *program) {
  for (int i = (int)program->nodes->len - 1; i > 0; i--) {
    const node *each = program_node(program, i);
    if (!stage_is(each->stage, STAGE_GRID) && each->output != NO_OUTPUT) continue;
    for (int k = 0; k < each->stage->num_inputs; k++)
      program_node(program, each->inputs[k])->output = NO_OUTPUT;
  }
}

void program_assign_outputs(const tfcap_program *program) {
  for (int output = (int)program->outputs->len - 1; output >= 0; output--) {
    g_autofree bool *used = g_new0(bool, program->nodes->len);
    used[program_output(program, output)->node] = true;
    for (int i = (int)program->nodes->len - 1; i > 0; i--) {
      node *each = program_node(program, i);
      if (used[i]) each->output = output;
      for (int k = 0; used[i] && k < each->stage->num_inputs; k++) used[each->inputs[k]] = true;
    }
  }
  detach_grid_items(program);
}

tfcap_status program_check_all_used(const tfcap_program *program) {
  g_autofree bool *used = g_new0(bool, program->nodes->len);
  for (int i = 0; i < (int)program->outputs->len; i++)
    used[program_output(program, i)->node] = true;
  for (int i = (int)program->nodes->len - 1; i > 0; i--) {
    const node *checked = program_node(program, i);
    const bool is_unused = !used[i] && !checked->is_measured && !node_has_effect(checked);
    if (is_unused && checked->input_name)
      return FAIL_AT(checked->at, "the input '%s' is never used", checked->input_name);
    if (is_unused)
      return FAIL_AT(checked->at, "the result of %s is never used", checked->stage->info.name);
    for (int k = 0; k < checked->stage->num_inputs; k++) used[checked->inputs[k]] = true;
  }
  return TFCAP_OK;
}
