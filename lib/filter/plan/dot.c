/* A Graphviz picture of the stages, in a box for each kernel. */
#include "filter/plan/plan.h"

static void append_node(GString *dot, const char *id, char *label) {
  g_string_append_printf(dot, "    %s [label=", id);
  append_dot_string(dot, label);
  g_string_append(dot, "];\n");
  g_free(label);
}

static char *describe_op(const plan *self, const op *which) {
  static const char *const planes[] = {
      [CHANNELS_RGBA] = "", [CHANNELS_LUMA] = ", luma", [CHANNELS_CHROMA] = ", chroma"};
  const stage *def = op_stage(which);
  const char *label = which->step->node->label;
  GString *text = g_string_new(!def ? "keep" : label ? label : def->info.name);
  FrameLayout extent = plan_extent(self, which, FIELD_NONE);
  if (def && label && !g_str_equal(label, def->info.name))
    g_string_append_printf(text, " (%s)", def->info.name);
  if (def && def->passes > 1) g_string_append_printf(text, ", pass %d", which->pass + 1);
  g_string_append_printf(text, "\n%dx%d%s", extent.width, extent.height, planes[which->channels]);
  return g_string_free(text, FALSE);
}

static char *describe_media(const char *name, const media *described) {
  return g_strdup_printf("%s\n%s %dx%d", name, described->info.format, described->info.width,
                         described->info.height);
}

static void append_edge(GString *dot, const plan *self, int from, const char *to) {
  const op *source = plan_op(self, from);
  if (source->kind == OP_UNPACK)
    g_string_append_printf(dot, "  in -> %s;\n", to);
  else if (source->kind == OP_PREVIOUS)
    g_string_append_printf(dot, "  op%d -> %s [style=dashed];\n", source->inputs[0], to);
  else
    g_string_append_printf(dot, "  op%d -> %s;\n", from, to);
}

char *plan_dot(const plan *self) {
  GString *dot = g_string_new("digraph tfcap {\n  rankdir=LR;\n  node [shape=box];\n");
  g_autoptr(GString) edges = g_string_new(NULL);
  append_node(dot, "in", describe_media("in", &self->input));
  for (int k = 0; k < (int)self->kernels->len; k++) {
    const kernel *each = plan_kernel(self, k);
    g_string_append_printf(dot, "  subgraph cluster%d {\n    label=\"kernel %d\";\n", k, k + 1);
    for (guint place = 0; place < each->ops->len; place++) {
      const op *shown = plan_op(self, int_at(each->ops, place));
      if (!kernel_computes(k, shown)) continue;
      g_autofree char *id = g_strdup_printf("op%d", int_at(each->ops, place));
      append_node(dot, id, describe_op(self, shown));
      for (int i = 0; i < shown->num_inputs; i++) append_edge(edges, self, shown->inputs[i], id);
    }
    if (each->is_last) append_node(dot, "out", describe_media("out", &self->output));
    g_string_append(dot, "  }\n");
  }
  for (int i = 0; i < 2 && self->outputs[i] != NONE; i++)
    append_edge(edges, self, self->outputs[i], "out");
  g_string_append_printf(dot, "%s}\n", edges->str);
  return g_string_free(dot, FALSE);
}
