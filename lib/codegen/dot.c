#include "codegen/dot.h"

static void append_step(GString *text, const step *named) {
  const char *label = named->node->label, *name = step_stage(named)->info.name;
  g_string_append(text, label ? label : name);
  if (label && !g_str_equal(label, name)) g_string_append_printf(text, " (%s)", name);
}

static void append_name(GString *text, const op *which) {
  if (which->storage == STORAGE_PORT && which->kind != OP_INPUT && which->kind != OP_UPLOAD &&
      which->kind != OP_REPORT && !op_stage(which))
    g_string_append(text, "out");
  else if (which->step->node->input_name && which->kind == OP_INPUT)
    g_string_append(text, which->step->node->input_name);
  else if (class_of(which)->name)
    g_string_append(text, class_of(which)->name);
  else if (which->kind != OP_FILTER)
    append_step(text, which->taker ? which->taker : which->step);
  for (const factor *each = which->factors; each < which->factors + which->num_factors; each++) {
    g_string_append(text, each == which->factors ? "taps of " : ", ");
    if (factor_regrids(each))
      g_string_append(text, "chroma siting");
    else
      append_step(text, each->step);
  }
  if (which->prelude) g_string_append_printf(text, ", %s", which->prelude->name);
  if (which->kind == OP_SAMPLE && op_stage(which)->passes > 1)
    g_string_append_printf(text, ", pass %d", which->pass + 1);
}

static char *describe_op(const op *which) {
  static const char *const planes[] = {[CHANNELS_RGBA] = "",
                                       [CHANNELS_LUMA] = ", luma",
                                       [CHANNELS_CHROMA] = ", chroma",
                                       [CHANNELS_ALPHA] = ", alpha"};
  GString *text = g_string_new(NULL);
  append_name(text, which);
  if (which->data) {
    g_autofree char *data = media_to_text(which->data);
    g_string_append_printf(text, "\n%s", data);
  } else if (class_of(which)->is_generated) {
    const extent size = op_extent(which, FIELD_NONE);
    g_string_append_printf(text, "\n%dx%d%s", size.width, size.height, planes[which->channels]);
  }
  if (step_is_batch(which->step))
    g_string_append_printf(text, "\nup to %d items", which->step->batch.count);
  return g_string_free(text, FALSE);
}

static bool is_shown(const op *which) {
  return !class_of(which)->is_reader || which->storage != STORAGE_INLINE;
}

/* An op that several kernels compute is drawn in the first of them. */
static void append_op(GString *dot, GString *edges, const plan *self, int index, bool *drawn) {
  const op *shown = plan_op(self, index);
  if (drawn[index] || !is_shown(shown)) return;
  drawn[index] = true;
  g_autofree char *label = describe_op(shown);
  g_string_append_printf(dot, "    op%d [label=", index);
  append_dot_string(dot, label);
  g_string_append(dot, "];\n");
  if (shown->storage == STORAGE_PART)
    g_string_append_printf(edges, "  op%d -> op%d;\n", index, shown->whole);
  for (int i = 0; i < shown->num_inputs; i++) {
    const op *source = op_input(&self->ir, shown, i);
    g_string_append_printf(edges, "  op%d -> op%d%s;\n",
                           is_shown(source) ? shown->inputs[i].op : source->inputs->op, index,
                           source->kind == OP_PREVIOUS ? " [style=dashed]" : "");
  }
}

char *plan_dot(const plan *self, const uint64_t *dispatch_ns) {
  GString *dot = g_string_new("digraph tfcap {\n  rankdir=LR;\n  node [shape=box];\n");
  g_autoptr(GString) edges = g_string_new(NULL);
  g_autofree bool *drawn = g_new0(bool, self->ir.ops->len);
  int boxes = 0;
  for (int i = 0; i < (int)self->ir.ops->len; i++)
    if (class_of(plan_op(self, i))->is_given) append_op(dot, edges, self, i, drawn);
  for (int k = 0; k < (int)self->dispatches->len; k++) {
    const dispatch *which = plan_dispatch(self, k);
    const bool boxed = class_of(dispatch_root(self, which))->has_code;
    if (boxed)
      g_string_append_printf(dot, "  subgraph cluster%d {\n    label=\"kernel %d", k, ++boxes);
    if (boxed && dispatch_ns) append_microseconds(g_string_append(dot, ", "), dispatch_ns[k]);
    if (boxed) g_string_append(dot, dispatch_ns ? " µs\";\n" : "\";\n");
    for (const member *each = member_at(which, 0); each <= root_member(which); each++)
      if (each->computed) append_op(dot, edges, self, each->op, drawn);
    if (boxed) g_string_append(dot, "  }\n");
  }
  g_string_append_printf(dot, "%s}\n", edges->str);
  return g_string_free(dot, FALSE);
}

char *dispatch_to_text(const plan *self, const dispatch *which) {
  GString *text = g_string_new(NULL);
  for (const member *each = member_at(which, 0); each <= root_member(which); each++) {
    if (!each->computed || !is_shown(plan_op(self, each->op))) continue;
    if (text->len) g_string_append(text, "; ");
    append_name(text, plan_op(self, each->op));
  }
  return g_string_free(text, FALSE);
}
