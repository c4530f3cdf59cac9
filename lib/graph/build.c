#include "graph/build.h"

#include "graph/patch.h"
#include "graph/session.h"
#include "nvtx.h"
#include "schedule/schedule.h"

/* The state of building one scope. */
typedef struct {
  tfcap_graph *graph;
  native *built;
  build_flags flags;
  /* Whether each callback gets its own capture, so that an error at the end of a capture names the
   * right task. */
  bool apart;
  /* The number of lanes given out so far. A body gets new ones, because it may run beside the
   * others. */
  uint32_t *lanes;
  const scope *scope;
  bool is_body;
  session capture;     /* Its `into` is the scope's graph. */
  GPtrArray *frontier; /* What the next node depends on. */
} builder;

static tfcap_status build_scope(builder *self);

static const item *item_of(const builder *self, uint32_t index) {
  return item_at(&self->built->items, index);
}

static bool is_left_out(const builder *self, uint32_t index) {
  return self->flags & BUILD_WITHOUT_OFF && !item_is_on(&self->built->items, index);
}

static void list_node(native *self, uint32_t index, device_node *node) {
  g_ptr_array_add(self->nodes, node);
  g_array_append_val(self->node_items, index);
}

/* Adds a node behind the frontier, and makes it the frontier. */
static tfcap_status extend(builder *self, uint32_t index, const node_params *params) {
  tfcap_device *device = self->graph->device;
  device_node *node = NULL;
  TRY(device->ops->node_add(device, *self->capture.into, self->frontier, params, &node));
  list_node(self->built, index, node);
  g_ptr_array_set_size(self->frontier, 0);
  g_ptr_array_add(self->frontier, node);
  return TFCAP_OK;
}

static tfcap_status refuse_in_body(const char *what) {
  return FAIL(TFCAP_ERROR_UNSUPPORTED, "the body of an if or a while cannot have %s", what);
}

/* Callbacks */

static tfcap_status extend_by_callback(builder *self, uint32_t index) {
  placement *place = &self->built->placed[index];
  const fragment *made = &self->graph->scratch;
  TRY(session_capture(&self->capture, item_of(self, index)->task, place->lane, self->frontier));
  for (guint i = 0; i < made->nodes->len; i++) list_node(self->built, index, made->nodes->pdata[i]);
  place->num_ends = made->num_ends;
  if (made->patchable)
    place->shape = g_bytes_new(made->shape->data, made->shape->len * sizeof(uint32_t));

  if (made->num_ends) g_ptr_array_set_size(self->frontier, 0);
  for (guint i = 0; i < made->num_ends; i++) g_ptr_array_add(self->frontier, made->nodes->pdata[i]);
  return made->num_ends == 1 ? TFCAP_OK : extend(self, index, &(node_params){NODE_EMPTY});
}

/* A broken capture destroys its graph, but a body belongs to its conditional node. So the callback
 * gets a graph of its own, which goes into the body as a child. */
static tfcap_status extend_body_by_callback(builder *self, uint32_t index) {
  placement *place = &self->built->placed[index];
  const fragment *made = &self->graph->scratch;
  place->patch = patch_take(self->graph);
  session own = {self->graph, &place->patch->graph};
  TRY(session_end(&own, session_capture(&own, item_of(self, index)->task, place->lane, NULL)));
  if (made->needs_host) return refuse_in_body("a callback that adds a host function or an event");
  return extend(
      self, index,
      &(node_params){made->nodes->len ? NODE_GRAPH : NODE_EMPTY, .graph = place->patch->graph});
}

/* Conditional nodes */

static tfcap_status load_condition(native *self) {
  static const char *const kernels[] = {"tfcap_condition", NULL};
  const tfcap_source source = {sizeof source, embedded_text("graph/condition.cuh"), "tfcap",
                               kernels};
  if (self->condition) return TFCAP_OK;
  TRY(tfcap_compile(self->device, &source, &self->condition_module));
  return tfcap_module_function(self->condition_module, *kernels, &self->condition);
}

static tfcap_status extend_by_test(builder *self, uint32_t index) {
  char args[CONDITION_BYTES];
  node_params test = native_condition(self->built, index, args);
  test.kernel.starts_early = self->built->placed[index].starts_early;
  self->built->placed[index].kind = NODE_KERNEL;
  return extend(self, index, &test);
}

/* Adds the flag's test and the conditional node. `bodies` gets that node's graphs, which are still
 * empty. */
static tfcap_status extend_by_conditional(builder *self, uint32_t index, device_graph **bodies) {
  tfcap_device *device = self->graph->device;
  const item *own = item_of(self, index);
  uint64_t *condition = &self->built->placed[index].condition;
  TRY(session_end(&self->capture, TFCAP_OK));
  TRY(load_condition(self->built));
  TRY(device->ops->condition_new(device, *self->capture.into, condition));
  TRY(extend_by_test(self, index));
  return extend(self, index,
                &(node_params){NODE_CONDITIONAL,
                               .conditional = {*condition, own->task->kind == TFCAP_KIND_WHILE,
                                               own->bodies[1] ? 2 : 1, bodies}});
}

static tfcap_status build_bodies(const builder *self, uint32_t index, device_graph **bodies) {
  for (int i = 0; i < 2 && bodies[i]; i++) {
    g_autoptr(GPtrArray) frontier = g_ptr_array_new();
    builder inner = *self;
    inner.scope = item_of(self, index)->bodies[i];
    inner.is_body = true;
    inner.capture = (session){self->graph, &bodies[i]};
    inner.frontier = frontier;
    TRY(inner.scope->items->len ? build_scope(&inner)
                                : extend(&inner, index, &(node_params){NODE_EMPTY}));
  }
  return TFCAP_OK;
}

/* Items */

static tfcap_status extend_by_work(builder *self, uint32_t index, device_graph **bodies) {
  const item *own = item_of(self, index);
  placement *place = &self->built->placed[index];
  node_params node = own->task->node;
  if (own->role == ROLE_RETEST) return extend_by_test(self, index);
  if (own->bodies[0]) return extend_by_conditional(self, index, bodies);
  /* The start or the end of a composed graph needs no node of its own if it waits for just one. */
  if (own->task->bodies[0] && self->frontier->len == 1) return TFCAP_OK;
  if (own->task->kind == TFCAP_KIND_ON && item_is_on(&self->built->items, index)) {
    place->kind = NODE_OTHER;
    return self->is_body ? extend_body_by_callback(self, index) : extend_by_callback(self, index);
  }
  if (self->is_body && node.kind == NODE_HOST) return refuse_in_body("a host task");
  if (is_left_out(self, index)) node.kind = NODE_EMPTY;
  if (node.kind == NODE_KERNEL) node.kernel.starts_early = place->starts_early;
  place->kind = node.kind;
  place->module = tfcap_module_ref(own->task->module);
  return extend(self, index, &node);
}

static tfcap_status extend_by_clock(builder *self, uint32_t index, device_event **clock) {
  tfcap_device *device = self->graph->device;
  if (!(self->flags & BUILD_TIMED) || self->is_body) return TFCAP_OK;
  TRY(device->ops->event_new(device, TFCAP_FLAG_TIME, clock));
  return extend(self, index, &(node_params){NODE_RECORD, .event = *clock});
}

static tfcap_status place_item(builder *self, uint32_t index, device_graph **bodies) {
  const item *own = item_of(self, index);
  const bool starts = own->role == ROLE_TASK;
  const bool ends = own->role == ROLE_END || (starts && (!own->task->bodies[0] || own->bodies[0]));
  if (self->is_body && starts && (own->task->awaited || own->task->signal))
    return refuse_in_body("a task that follows another graph's, or is followed");
  for (const GSList *link = starts ? own->task->awaited : NULL; link; link = link->next) {
    const task_signal *signal = link->data;
    TRY(extend(self, index, &(node_params){NODE_WAIT, .event = signal->event}));
  }
  if (starts) TRY(extend_by_clock(self, index, &self->built->placed[index].clocks[0]));
  self->built->placed[index].first_node = self->built->nodes->len;
  TRY(extend_by_work(self, index, bodies));
  if (ends)
    TRY(extend_by_clock(self, index, &self->built->placed[starts ? index : own->parent].clocks[1]));
  if (!ends || !own->task->signal) return TFCAP_OK;
  return extend(self, index, &(node_params){NODE_RECORD, .event = own->task->signal->event});
}

static tfcap_status place_merged(builder *self, const groups *all, uint32_t group) {
  const uint32_t *members = all->members.tasks + all->members.first[group],
                 first = scope_item(self->scope, *members);
  const tfcap_task *model = item_of(self, first)->task;
  table *made = NULL;
  const tfcap_status status =
      table_new(model->merged, model->node.kernel.function, all, group, &made);
  g_ptr_array_add(self->built->tables, made);
  TRY(status);
  for (uint32_t i = 0; i < degree(&all->members, group); i++) {
    const uint32_t index = scope_item(self->scope, members[i]);
    const tfcap_task *task = item_of(self, index)->task;
    placement *place = &self->built->placed[index];
    *place = (placement){self->built->nodes->len,
                         .kind = NODE_KERNEL,
                         tfcap_module_ref(task->module),
                         .table = made,
                         i,
                         .starts_early = place->starts_early};
    table_set(made, i, task);
    if (!item_is_on(&self->built->items, index)) table_set(made, i, NULL);
  }
  node_params node = *table_node(made);
  node.kernel.starts_early = self->built->placed[first].starts_early;
  return extend(self, first, &node);
}

/* Scopes */

/* The units that are scheduled. They are groups of items, or the items themselves if nothing can be
 * merged. */
typedef struct {
  groups groups;
  schedule order;
  uint32_t *successors; /* By launch: how many depend on it in the schedule. */
} launches;

static void launches_clear(launches *self) {
  groups_clear(&self->groups);
  schedule_clear(&self->order);
  g_free(self->successors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(launches, launches_clear)

static bool is_merged(const launches *self, uint32_t launch) {
  return self->groups.count && degree(&self->groups.members, launch) > 1;
}

static uint32_t first_item(const builder *self, const launches *all, uint32_t launch) {
  const adjacency *members = &all->groups.members;
  return scope_item(self->scope,
                    all->groups.count ? members->tasks[members->first[launch]] : launch);
}

static bool may_merge(const builder *self) {
  return self->flags & BUILD_MERGED && self->graph->optimizer == TFCAP_OPTIMIZER_AUTO;
}

static tfcap_status plan_launches(const builder *self, launches *out) {
  const GArray *edges = self->scope->edges;
  uint32_t count = self->scope->items->len, culprit = 0;
  g_autofree candidate *candidates = NULL;
  tfcap_status status = TFCAP_OK;
  for (uint32_t i = 0; may_merge(self) && i < count; i++) {
    const candidate each = table_candidate(item_of(self, scope_item(self->scope, i))->task);
    if (each.kernel && !candidates) candidates = g_new0(candidate, count);
    if (each.kernel) candidates[i] = each;
  }
  if (candidates) {
    status =
        groups_find(candidates, count, (edge *)edges->data, edges->len, &out->groups, &culprit);
    if (status == TFCAP_OK) count = out->groups.count, edges = out->groups.edges;
  }
  if (status == TFCAP_OK)
    status = schedule_make(self->graph->optimizer, self->graph->streams, count, (edge *)edges->data,
                           edges->len, &out->order, &culprit);
  if (status != TFCAP_OK)
    return item_blame(&self->built->items, first_item(self, out, culprit), status);
  out->successors = g_new0(uint32_t, count);
  for (uint32_t e = 0; e < out->order.first_dep[count]; e++) out->successors[out->order.deps[e]]++;
  return TFCAP_OK;
}

/* The launch's kernel if it can be at a programmatic edge, and otherwise NULL. */
static tfcap_function *linkable_kernel(const builder *self, const launches *all, uint32_t launch) {
  const uint32_t index = first_item(self, all, launch);
  const tfcap_task *task = item_of(self, index)->task;
  if (item_of(self, index)->role == ROLE_RETEST)
    return self->built->condition->can_start_early ? self->built->condition : NULL;
  if (!task->can_be_linked || task->stays_alone || task->signal || task->awaited) return NULL;
  if (is_merged(all, launch)) return task->merged;
  return task->node.kind == NODE_KERNEL && !is_left_out(self, index) ? task->node.kernel.function
                                                                     : NULL;
}

/* Whether the launch is the start or the end of a composed graph, and has no event to handle.
 * Behind a single predecessor, such a launch gets no node. */
static bool is_bare_boundary(const builder *self, const launches *all, uint32_t launch) {
  const tfcap_task *task = item_of(self, first_item(self, all, launch))->task;
  return task->bodies[0] && !task_is_conditional(task) && !task->signal && !task->awaited;
}

/* Along a chain of the library's own kernels, each is launched while the one before it still
 * runs. */
static void link_chains(const builder *self, const launches *all) {
  const schedule *order = &all->order;
  g_autofree uint32_t *node_owner = g_new(uint32_t, order->num_tasks); /* By launch. */
  for (uint32_t i = 0; i < order->num_tasks; i++) {
    const uint32_t launch = order->order[i], *deps = order->deps + order->first_dep[i];
    node_owner[launch] = launch;
    if (order->first_dep[i + 1] - order->first_dep[i] != 1 || all->successors[*deps] != 1) continue;
    const uint32_t ends[] = {node_owner[*deps], launch};
    if (is_bare_boundary(self, all, launch)) node_owner[launch] = ends[0];
    if (!linkable_kernel(self, all, ends[0]) || !linkable_kernel(self, all, ends[1])) continue;
    for (int k = 0; k < 2; k++)
      self->built->placed[first_item(self, all, ends[k])].linked =
          linkable_kernel(self, all, ends[k]);
    self->built->placed[first_item(self, all, launch)].starts_early = true;
    g_byte_array_append(self->built->topology, (const guint8 *)ends, sizeof ends);
  }
}

static void note_topology(native *self, const schedule *order) {
  g_byte_array_append(self->topology, (guint8 *)order->first_dep,
                      (order->num_tasks + 1) * (guint)sizeof(uint32_t));
  g_byte_array_append(self->topology, (guint8 *)order->deps,
                      order->first_dep[order->num_tasks] * (guint)sizeof(uint32_t));
}

/* Nsight Systems shows a node under the range in which it was made. */
static tfcap_status place_launch(builder *self, const launches *all, uint32_t launch) {
  const uint32_t index = first_item(self, all, launch);
  const char *name = item_shown_task(&self->built->items, index)->name;
  device_graph *bodies[2] = {NULL};
  if (name) nvtx_push(name);
  tfcap_status status = is_merged(all, launch) ? place_merged(self, &all->groups, launch)
                                               : place_item(self, index, bodies);
  status = item_blame(&self->built->items, index,
                      self->apart ? session_end(&self->capture, status) : status);
  if (status == TFCAP_OK) status = build_bodies(self, index, bodies);
  if (name) nvtx_pop();
  return status;
}

/* CUDA is slow to launch a graph that starts or ends with many kernels side by side. Such a graph
 * gets a join before all its nodes, or one after them. An empty node there does not help. */
static bool needs_join(const builder *self, const launches *all, edge_side side) {
  enum { LEAST_LAUNCHES = 32, LEAST_KERNELS = 8 };
  const schedule *order = &all->order;
  uint32_t kernels = 0;
  if (!may_merge(self) || self->is_body || order->num_tasks < LEAST_LAUNCHES) return false;
  for (uint32_t i = 0; i < order->num_tasks; i++) {
    const tfcap_kind kind = item_of(self, first_item(self, all, order->order[i]))->task->kind;
    const bool is_outermost = side == SIDE_BEFORE ? order->first_dep[i + 1] == order->first_dep[i]
                                                  : all->successors[order->order[i]] == 0;
    kernels += is_outermost && (kind == TFCAP_KIND_KERNEL || kind == TFCAP_KIND_ON);
  }
  return kernels >= LEAST_KERNELS;
}

/* Launches that have no node of their own can share their last node, and CUDA takes a dependency
 * only once. */
static void drop_repeats(GPtrArray *nodes) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  guint kept = 0;
  for (guint i = 0; i < nodes->len; i++)
    if (g_hash_table_add(seen, nodes->pdata[i])) nodes->pdata[kept++] = nodes->pdata[i];
  g_ptr_array_set_size(nodes, (int)kept);
}

static tfcap_status join_ends(builder *self, const launches *all, device_node *const *ends) {
  g_ptr_array_set_size(self->frontier, 0);
  for (uint32_t launch = 0; launch < all->order.num_tasks; launch++)
    if (all->successors[launch] == 0) g_ptr_array_add(self->frontier, ends[launch]);
  drop_repeats(self->frontier);
  return extend(self, NO_INDEX, &(node_params){NODE_JOIN});
}

static tfcap_status build_scope(builder *self) {
  g_auto(launches) all = {0};
  const schedule *order = &all.order;
  TRY(plan_launches(self, &all));
  note_topology(self->built, order);
  if (may_merge(self)) link_chains(self, &all);
  g_autofree device_node **ends = g_new0(device_node *, order->num_tasks);
  const uint32_t first_lane = *self->lanes;
  const bool has_bodies = self->built->items.all->len > self->graph->tasks->len;
  *self->lanes += order->num_lanes;
  tfcap_status status = needs_join(self, &all, SIDE_BEFORE)
                            ? extend(self, NO_INDEX, &(node_params){NODE_JOIN})
                            : extend_by_clock(self, 0, &self->built->origin_clock);
  device_node *origin = self->frontier->len ? self->frontier->pdata[0] : NULL;
  for (uint32_t i = 0; i < order->num_tasks && status == TFCAP_OK; i++) {
    const uint32_t launch = order->order[i];
    g_ptr_array_set_size(self->frontier, 0);
    for (uint32_t e = order->first_dep[i]; e < order->first_dep[i + 1]; e++)
      g_ptr_array_add(self->frontier, ends[order->deps[e]]);
    if (has_bodies && self->frontier->len > 1) drop_repeats(self->frontier);
    if (origin && self->frontier->len == 0) g_ptr_array_add(self->frontier, origin);
    self->built->placed[first_item(self, &all, launch)].lane = first_lane + order->lane[launch];
    status = place_launch(self, &all, launch);
    if (status == TFCAP_OK) ends[launch] = self->frontier->pdata[0];
  }
  TRY(session_end(&self->capture, status));
  return needs_join(self, &all, SIDE_AFTER) ? join_ends(self, &all, ends) : TFCAP_OK;
}

static tfcap_status build_once(tfcap_graph *graph, build_flags flags, bool apart, native **out) {
  g_autoptr(native) self = g_new(native, 1);
  g_autoptr(GPtrArray) frontier = g_ptr_array_new();
  *self = (native){graph->device, .nodes = g_ptr_array_sized_new(graph->tasks->len),
                   g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), graph->tasks->len),
                   g_byte_array_new(), g_ptr_array_new_with_free_func(table_free)};
  TRY(items_init(&self->items, graph));
  self->placed = g_new0(placement, self->items.all->len);
  TRY(graph->device->ops->graph_new(graph->device, &self->graph));
  builder outermost = {graph,
                       self,
                       flags,
                       apart,
                       &(uint32_t){0},
                       self->items.scopes->pdata[0],
                       .capture = {graph, &self->graph},
                       frontier};
  if (!tfcap_empty(graph)) TRY(build_scope(&outermost));
  *out = g_steal_pointer(&self);
  return TFCAP_OK;
}

tfcap_status native_build(tfcap_graph *graph, build_flags flags, native **out) {
  for (int tries = 0; tries < CAPTURE_TRIES; tries++) {
    const tfcap_status status = build_once(graph, flags, tries > 0, out);
    if (status != TFCAP_AGAIN) return status;
  }
  return TFCAP_ERROR_CALLBACK;
}
