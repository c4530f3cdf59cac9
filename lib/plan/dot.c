/* A Graphviz picture of the stages, in a box for each kernel. */
#include "plan/plan.h"

static char *describe_op(const plan *self, const op *which) {
  static const char *const planes[] = {
      [CHANNELS_RGBA] = "", [CHANNELS_LUMA] = ", luma", [CHANNELS_CHROMA] = ", chroma"};
  static const char *const own_names[OP_REPORT + 1] = {
      [OP_COPY] = "keep", [OP_INPUT] = "in", [OP_PACK] = "pack", [OP_MOVE] = "copy"};
  const node *named = which->step->node;
  const char *own = which->is_output && which->kind != OP_STAGE ? "out" : own_names[which->kind];
  GString *text = g_string_new(own ? own : named->label ? named->label : named->stage->info.name);
  if (!own && !g_str_equal(text->str, named->stage->info.name))
    g_string_append_printf(text, " (%s)", named->stage->info.name);
  if (!own && named->stage->passes > 1) g_string_append_printf(text, ", pass %d", which->pass + 1);
  if (which->data) {
    g_autofree char *data = media_to_text(which->data);
    g_string_append_printf(text, "\n%s", data);
  } else if (op_is_generated(which)) {
    FrameLayout extent = plan_extent(self, which, FIELD_NONE);
    g_string_append_printf(text, "\n%dx%d%s", extent.width, extent.height, planes[which->channels]);
  }
  return g_string_free(text, FALSE);
}

static bool is_shown(const op *which) {
  return which->kind != OP_UNPACK && which->kind != OP_VIEW && which->kind != OP_PREVIOUS;
}

static void append_op(GString *dot, GString *edges, const plan *self, int index) {
  const op *shown = plan_op(self, index);
  g_autofree char *label = describe_op(self, shown);
  g_string_append_printf(dot, "    op%d [label=", index);
  append_dot_string(dot, label);
  g_string_append(dot, "];\n");
  for (int i = 0; i < shown->num_inputs; i++) {
    const op *source = plan_op(self, shown->inputs[i]);
    g_string_append_printf(edges, "  op%d -> op%d%s;\n",
                           is_shown(source) ? shown->inputs[i] : source->inputs[0], index,
                           source->kind == OP_PREVIOUS ? " [style=dashed]" : "");
  }
}

char *plan_dot(const plan *self) {
  GString *dot = g_string_new("digraph tfcap {\n  rankdir=LR;\n  node [shape=box];\n");
  g_autoptr(GString) edges = g_string_new(NULL);
  int boxes = 0;
  for (int i = 0; i < (int)self->ops->len; i++)
    if (plan_op(self, i)->kind == OP_INPUT || plan_op(self, i)->kind == OP_TABLE)
      append_op(dot, edges, self, i);
  for (int k = 0; k < (int)self->kernels->len; k++) {
    const kernel *each = plan_kernel(self, k);
    bool boxed = op_has_code(kernel_root(self, each));
    if (boxed)
      g_string_append_printf(dot, "  subgraph cluster%d {\n    label=\"kernel %d\";\n", k, ++boxes);
    for (guint place = 0; place < each->ops->len; place++) {
      const op *inside = plan_op(self, int_at(each->ops, place));
      if (kernel_computes(k, inside) && is_shown(inside))
        append_op(dot, edges, self, int_at(each->ops, place));
    }
    if (boxed) g_string_append(dot, "  }\n");
  }
  g_string_append_printf(dot, "%s}\n", edges->str);
  return g_string_free(dot, FALSE);
}
