#include "device/cpu/graph.h"

#include "device/cpu/stream.h"

#include <string.h>

typedef struct cpu_graph cpu_graph;
struct cpu_graph {
  cpu_graph *root;    /* Itself, unless it is the body of a conditional node. */
  GPtrArray *members; /* Its own nodes. */
  /* Only a root has these two. */
  GPtrArray *nodes; /* Its own and those of all bodies. */
  GPtrArray *conditions;
};

typedef struct {
  cpu_graph *graph; /* The root. */
  guint index;
  cpu_work *work;
  GPtrArray *deps;
  cpu_graph *bodies[2];
} cpu_node;

/* A cpu_step before a launch, which names a node in place of its work. */
typedef struct {
  const cpu_node *node;
  ptrdiff_t jump;
} planned_step;

typedef struct {
  cpu_graph *origin;
  GPtrArray *works; /* By node. */
  bool *disabled;   /* By node. */
  GArray *steps;
} cpu_exec;

static void graph_free(tfcap_device *device G_GNUC_UNUSED, device_graph *handle) {
  g_autofree cpu_graph *graph = (cpu_graph *)handle;
  g_ptr_array_unref(graph->members);
  g_clear_pointer(&graph->nodes, g_ptr_array_unref);
  g_clear_pointer(&graph->conditions, g_ptr_array_unref);
}

static void node_free(void *data) {
  cpu_node *node = data;
  for (size_t i = 0; i < G_N_ELEMENTS(node->bodies) && node->bodies[i]; i++)
    graph_free(NULL, (device_graph *)node->bodies[i]);
  cpu_work_unref(node->work);
  g_ptr_array_unref(node->deps);
  g_free(node);
}

static tfcap_status graph_new(tfcap_device *device G_GNUC_UNUSED, device_graph **out) {
  cpu_graph *graph = g_new(cpu_graph, 1);
  *graph = (cpu_graph){graph, g_ptr_array_new(), g_ptr_array_new_with_free_func(node_free),
                       g_ptr_array_new_with_free_func(g_free)};
  *out = (device_graph *)graph;
  return TFCAP_OK;
}

/* On this device, a condition is the address of an unsigned. */
static tfcap_status condition_new(tfcap_device *device G_GNUC_UNUSED, device_graph *graph,
                                  uint64_t *out) {
  unsigned *value = g_new0(unsigned, 1);
  g_ptr_array_add(((cpu_graph *)graph)->root->conditions, value);
  *out = (uintptr_t)value;
  return TFCAP_OK;
}

static tfcap_status check_params(const node_params *params) {
  if ((params->kind == NODE_COPY && !params->copy.bytes) ||
      (params->kind == NODE_FILL && !params->fill.bytes) ||
      (params->kind == NODE_KERNEL && !params->kernel.grid[0]))
    return FAIL(TFCAP_ERROR_DEVICE, "a node cannot have a size of zero");
  return TFCAP_OK;
}

static tfcap_status node_add(tfcap_device *device G_GNUC_UNUSED, device_graph *handle,
                             const GPtrArray *deps, const node_params *params, device_node **out) {
  cpu_graph *graph = (cpu_graph *)handle, *root = graph->root;
  TRY(check_params(params));
  cpu_node *node = g_new(cpu_node, 1);
  *node = (cpu_node){root, root->nodes->len, cpu_work_new(params),
                     g_ptr_array_copy((GPtrArray *)deps, NULL, NULL)};
  g_ptr_array_add(root->nodes, node);
  g_ptr_array_add(graph->members, node);
  for (unsigned i = 0; params->kind == NODE_CONDITIONAL && i < params->conditional.num_bodies;
       i++) {
    node->bodies[i] = g_memdup2(&(cpu_graph){root, g_ptr_array_new()}, sizeof(cpu_graph));
    params->conditional.bodies[i] = (device_graph *)node->bodies[i];
  }
  *out = (device_node *)node;
  return TFCAP_OK;
}

static tfcap_status find_in_exec(const node_target *target, guint *index) {
  const cpu_node *node = (cpu_node *)target->exec_node;
  if (node->graph != ((cpu_exec *)target->exec)->origin)
    return FAIL(TFCAP_ERROR_DEVICE, "the node is not of the graph that was instantiated");
  *index = node->index;
  return TFCAP_OK;
}

static void replace_work(void **slot, cpu_work *work) {
  cpu_work_unref(*slot);
  *slot = g_atomic_rc_box_acquire(work);
}

static tfcap_status node_set(tfcap_device *device G_GNUC_UNUSED, const node_target *target,
                             const node_params *params) {
  cpu_node *node = (cpu_node *)target->node;
  guint index = 0;
  TRY(find_in_exec(target, &index));
  TRY(check_params(params));
  if (params->kind != node->work->params.kind)
    return FAIL(TFCAP_ERROR_DEVICE, "a node cannot change its kind");
  cpu_work *work = cpu_work_new(params);
  replace_work(&((cpu_exec *)target->exec)->works->pdata[index], work);
  if (target->in_graph) replace_work((void **)&node->work, work);
  cpu_work_unref(work);
  return TFCAP_OK;
}

static tfcap_status node_enable(tfcap_device *device G_GNUC_UNUSED, const node_target *target,
                                bool enabled) {
  node_kind kind = ((cpu_node *)target->node)->work->params.kind;
  guint index = 0;
  TRY(find_in_exec(target, &index));
  if (kind != NODE_COPY && kind != NODE_FILL && kind != NODE_KERNEL)
    return FAIL(TFCAP_ERROR_DEVICE, "only copies, fills and kernels can be disabled");
  ((cpu_exec *)target->exec)->disabled[index] = !enabled;
  return TFCAP_OK;
}

static tfcap_status node_inspect(tfcap_device *device G_GNUC_UNUSED, device_node *handle,
                                 node_kind *kind, GPtrArray *deps) {
  const cpu_node *node = (cpu_node *)handle;
  *kind = node->work->params.kind;
  g_ptr_array_set_size(deps, 0);
  g_ptr_array_extend(deps, node->deps, NULL, NULL);
  return TFCAP_OK;
}

static void plan_graph(GArray *steps, const cpu_graph *graph, guint *visits);

static guint plan_step(GArray *steps, const cpu_node *node) {
  g_array_append_vals(steps, &(planned_step){node}, 1);
  return steps->len - 1;
}

static void set_jump(GArray *steps, guint from, guint to) {
  g_array_index(steps, planned_step, from).jump = (ptrdiff_t)to - (ptrdiff_t)from;
}

/* A conditional node becomes a test, its first body, a jump back or to the end, and its second
 * body. */
static void plan_node(GArray *steps, const cpu_node *node, guint *visits) {
  const guint test = plan_step(steps, node);
  if (!node->bodies[0]) return;
  plan_graph(steps, node->bodies[0], visits);
  const guint jump = plan_step(steps, NULL);
  set_jump(steps, test, steps->len);
  if (node->bodies[1]) plan_graph(steps, node->bodies[1], visits);
  set_jump(steps, jump, node->work->params.conditional.loops ? test : steps->len);
}

/* Orders the nodes newest first, but each after those that it depends on. That is far from the
 * order in which they were added, so a missing edge gives a wrong result here as it may on a
 * GPU. */
static void plan_graph(GArray *steps, const cpu_graph *graph, guint *visits) {
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_ptr_array_extend(stack, graph->members, NULL, NULL);
  while (stack->len > 0) {
    const cpu_node *node = stack->pdata[stack->len - 1];
    const guint visit = visits[node->index]++;
    if (visit == node->deps->len) plan_node(steps, node, visits);
    if (visit < node->deps->len)
      g_ptr_array_add(stack, node->deps->pdata[visit]);
    else
      g_ptr_array_set_size(stack, (int)stack->len - 1);
  }
}

static void *ref_work(const void *node, void *unused G_GNUC_UNUSED) {
  return g_atomic_rc_box_acquire(((const cpu_node *)node)->work);
}

static tfcap_status instantiate(tfcap_device *device G_GNUC_UNUSED, device_graph *handle,
                                device_exec **out, device_node **culprit G_GNUC_UNUSED) {
  cpu_graph *graph = (cpu_graph *)handle;
  g_autofree guint *visits = g_new0(guint, graph->nodes->len);
  cpu_exec *exec = g_new(cpu_exec, 1);
  *exec =
      (cpu_exec){graph, g_ptr_array_new_with_free_func(cpu_work_unref),
                 g_new0(bool, graph->nodes->len), g_array_new(FALSE, FALSE, sizeof(planned_step))};
  plan_graph(exec->steps, graph, visits);
  g_ptr_array_extend(exec->works, graph->nodes, ref_work, NULL);
  *out = (device_exec *)exec;
  return TFCAP_OK;
}

static bool same_place(const cpu_node *a, const cpu_node *b) {
  if (a->work->params.kind != b->work->params.kind || a->deps->len != b->deps->len) return false;
  for (guint i = 0; i < a->deps->len; i++)
    if (((cpu_node *)a->deps->pdata[i])->index != ((cpu_node *)b->deps->pdata[i])->index)
      return false;
  return true;
}

static tfcap_status exec_update(tfcap_device *device G_GNUC_UNUSED, device_exec *handle,
                                device_graph *graph) {
  cpu_exec *exec = (cpu_exec *)handle;
  const GPtrArray *old = exec->origin->nodes, *fresh = ((cpu_graph *)graph)->nodes;
  bool same = old->len == fresh->len;
  for (guint i = 0; same && i < old->len; i++) same = same_place(old->pdata[i], fresh->pdata[i]);
  if (!same) return FAIL(TFCAP_ERROR_DEVICE, "the topology changed");
  for (guint i = 0; i < fresh->len; i++)
    replace_work(&exec->works->pdata[i], ((cpu_node *)fresh->pdata[i])->work);
  return TFCAP_OK;
}

static void exec_free(tfcap_device *device G_GNUC_UNUSED, device_exec *handle) {
  cpu_exec *exec = (cpu_exec *)handle;
  g_ptr_array_unref(exec->works);
  g_array_unref(exec->steps);
  g_free(exec->disabled);
  g_free(exec);
}

static tfcap_status launch(tfcap_device *device G_GNUC_UNUSED, device_exec *handle,
                           tfcap_stream stream) {
  const cpu_exec *exec = (cpu_exec *)handle;
  g_autofree cpu_step *steps = g_new(cpu_step, exec->steps->len);
  for (guint i = 0; i < exec->steps->len; i++) {
    const planned_step *each = &g_array_index(exec->steps, planned_step, i);
    const bool works = each->node && !exec->disabled[each->node->index];
    steps[i] = (cpu_step){works ? exec->works->pdata[each->node->index] : NULL, each->jump};
  }
  cpu_stream_push(stream, steps, exec->steps->len);
  return TFCAP_OK;
}

void cpu_graph_ops(device_ops *ops) {
  ops->graph_new = graph_new;
  ops->graph_free = graph_free;
  ops->condition_new = condition_new;
  ops->node_add = node_add;
  ops->node_set = node_set;
  ops->node_enable = node_enable;
  ops->node_inspect = node_inspect;
  ops->instantiate = instantiate;
  ops->exec_update = exec_update;
  ops->exec_free = exec_free;
  ops->launch = launch;
}
