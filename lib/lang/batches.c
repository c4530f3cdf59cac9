#include "lang/batches.h"

bool stage_gathers(const stage *def) {
  return stage_is(def, STAGE_GRID) || stage_is(def, STAGE_STORE);
}

batch_source *program_find_batches(const tfcap_program *program, bool input_is_batch) {
  batch_source *batches = g_new0(batch_source, program->nodes->len);
  batches[0] = input_is_batch ? BATCH_OF_INPUT : BATCH_NONE;
  for (int i = 1; i < (int)program->nodes->len; i++) {
    const node *each = program_node(program, i);
    if (stage_gathers(each->stage) || stage_is(each->stage, STAGE_ITEM)) continue;
    batches[i] = each->stage->batch ? BATCH_OF_STAGE : BATCH_NONE;
    for (int k = 0; k < each->stage->num_inputs; k++)
      batches[i] = MAX(batches[i], batches[each->inputs[k]]);
  }
  return batches;
}

bool tfcap_program_picks(const tfcap_program *program, size_t item) {
  if (!program) return false;
  g_autofree batch_source *batches = program_find_batches(program, true);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = program_lock(program);
  for (int i = 1; i < (int)program->nodes->len; i++) {
    const node *each = program_node(program, i);
    if (stage_is(each->stage, STAGE_ITEM) && batches[each->inputs[0]] == BATCH_OF_INPUT &&
        (size_t)node_picked_item(each) == item)
      return true;
  }
  return false;
}

bool tfcap_program_keeps_items(const tfcap_program *program) {
  g_autofree batch_source *batches = program ? program_find_batches(program, true) : NULL;
  return batches && batches[program_output(program, 0)->node] == BATCH_OF_INPUT;
}
