#include "lang/feedback.h"

/* Tells for each node whether it is made from the picture that is fed back. */
static bool *find_loop(const tfcap_program *program, int first) {
  bool *in_loop = g_new0(bool, program->nodes->len);
  for (int i = first; i < (int)program->nodes->len; i++) {
    const node *each = program_node(program, i);
    for (int k = 0; k < each->stage->num_inputs; k++)
      in_loop[i] = in_loop[i] || each->fed_back[k] || in_loop[each->inputs[k]];
  }
  return in_loop;
}

/* Chooses what the loop reads on a first frame: the first picture that it is combined with, or else
 * the input. Only the further inputs of per-pixel stages count, because they have the loop's size.
 * Those of other stages are such things as maps and logos. */
static int find_stand_in(const tfcap_program *program, int first, const bool *in_loop) {
  for (int i = first; i < (int)program->nodes->len; i++) {
    const node *each = program_node(program, i);
    const int count = stage_is(each->stage, STAGE_PIXEL) ? stage_count_pictures(each->stage) : 1;
    for (int k = 0; in_loop[i] && k < count; k++)
      if (!each->fed_back[k] && !in_loop[each->inputs[k]]) return each->inputs[k];
  }
  return 0;
}

/* Gives each node's new index, in an order that puts the loop's nodes after the others. */
static int *order_loop_last(int count, const bool *in_loop) {
  int *moved_to = g_new0(int, (size_t)count), next = 0;
  for (int i = 0; i < count; i++)
    if (!in_loop[i]) moved_to[i] = next++;
  for (int i = 0; i < count; i++)
    if (in_loop[i]) moved_to[i] = next++;
  return moved_to;
}

/* Items such as `in[0]` get their names in the middle of a statement, so named nodes may have moved
 * too. */
static void move_names(GHashTable *names, const int *moved_to) {
  GHashTableIter each;
  void *index = NULL;
  for (g_hash_table_iter_init(&each, names); g_hash_table_iter_next(&each, NULL, &index);)
    g_hash_table_iter_replace(&each, GINT_TO_POINTER(moved_to[GPOINTER_TO_INT(index)]));
}

void program_close_feedback(tfcap_program *program, int first, int *result) {
  const int count = (int)program->nodes->len;
  g_autofree bool *in_loop = find_loop(program, first);
  if (!in_loop[*result]) return;
  const int stand_in = find_stand_in(program, first, in_loop);
  g_autofree int *moved_to = order_loop_last(count, in_loop);
  g_autofree node *before = g_memdup2(program->nodes->data, (size_t)count * sizeof(node));
  *result = moved_to[*result];
  move_names(program->names, moved_to);
  for (int i = first; i < count; i++) {
    node *each = program_node(program, moved_to[i]);
    *each = before[i];
    for (int k = 0; k < each->stage->num_inputs; k++) {
      each->inputs[k] = moved_to[each->fed_back[k] ? stand_in : each->inputs[k]];
      if (each->fed_back[k]) each->fed_back[k] = *result;
    }
  }
}
