#include "lang/ports.h"

#include "lang/batches.h"

tfcap_status program_find_output(const tfcap_program *program, const char *name, int *out) {
  for (*out = 0; *out < (int)program->outputs->len; ++*out)
    if (g_strcmp0(program_output(program, *out)->name, name) == 0) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "the graph has no output called '%.64s'", name);
}

bool program_reads_input(const tfcap_program *program) {
  bool reads = program_node(program, 0)->is_measured;
  for (int i = 0; i < (int)program->outputs->len; i++)
    reads = reads || program_output(program, i)->node == 0;
  for (int i = 1; i < (int)program->nodes->len; i++)
    for (int k = 0; k < program_node(program, i)->stage->num_inputs; k++)
      reads = reads || program_node(program, i)->inputs[k] == 0;
  return reads;
}

followed_input program_follow_output(const tfcap_program *program, int output) {
  g_autofree batch_source *batches = program_find_batches(program, true);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = program_lock(program);
  followed_input found = {program_output(program, output)->node};
  for (const node *each = NULL; found.node; found.node = each->inputs[0]) {
    each = program_node(program, found.node);
    if (stage_is(each->stage, STAGE_INPUT)) return (followed_input){found.node};
    if (stage_is(each->stage, STAGE_ITEM) && batches[each->inputs[0]] == BATCH_OF_INPUT)
      found.item = node_picked_item(each);
  }
  return found;
}

static tfcap_port describe_output(const tfcap_program *program, int index) {
  const followed_input from = program_follow_output(program, index);
  return (tfcap_port){sizeof(tfcap_port), TFCAP_PORT_OUTPUT, program_output(program, index)->name,
                      program_node(program, from.node)->input_name, (size_t)from.item};
}

/* Returns false if the node is no port, because nothing enters or leaves through it. */
static bool describe_node(const tfcap_program *program, int index, tfcap_port *out) {
  const node *each = program_node(program, index);
  const stage *def = each->stage;
  *out = (tfcap_port){sizeof *out,
                      stage_is(def, STAGE_INPUT)    ? TFCAP_PORT_INPUT
                      : stage_is(def, STAGE_EXTRA)  ? TFCAP_PORT_EXTRA
                      : stage_is(def, STAGE_REPORT) ? TFCAP_PORT_REPORT
                                                    : TFCAP_PORT_REGIONS,
                      each->input_name ? each->input_name : each->label};
  if (out->kind == TFCAP_PORT_EXTRA) out->array = &each->array;
  if (stage_attaches(def)) {
    out->kind =
        program_gives_boxes(program, index) ? TFCAP_PORT_ATTACHED_BOXES : TFCAP_PORT_ATTACHED_ARRAY;
    out->id = node_attachment_id(each);
  }
  return out->kind != TFCAP_PORT_REGIONS || stage_reads_regions(def);
}

/* `in` and the main output come first, and the named outputs last. */
static bool find_port(const tfcap_program *program, size_t index, tfcap_port *out) {
  size_t reached = 1;
  if (index == 0) *out = (tfcap_port){sizeof *out, .is_unread = !program_reads_input(program)};
  if (index == 1) *out = describe_output(program, 0);
  for (int i = 1; reached < index && i < (int)program->nodes->len; i++)
    reached += describe_node(program, i, out);
  if (reached >= index) return true;
  if (index - reached >= program->outputs->len) return false;
  *out = describe_output(program, (int)(index - reached));
  return true;
}

bool tfcap_program_port(const tfcap_program *program, size_t index, tfcap_port *out) {
  tfcap_port port = {0};
  return program && find_port(program, index, &port) &&
         sized_write(out, &port, sizeof port, "tfcap_port") == TFCAP_OK;
}
