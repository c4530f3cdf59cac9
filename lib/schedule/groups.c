/* Within a launch, a task waits only for its own predecessors. But the launch waits for the
 * predecessors of all its members, and their successors wait for all of it. So tasks are merged
 * only if the same unmerged tasks come before them and after them: merging then never makes a task
 * wait for a copy or a user's kernel that it did not wait for before, nor the other way round. */
#include "schedule/groups.h"

#include "base.h"

#include <stdlib.h>

/* Fewer tasks than this run as quickly in separate launches, which need no large table. */
enum { LEAST_MEMBERS = 4 };

typedef struct group group;
struct group {
  const void *kernel;
  /* Fingerprints of the nearest unmerged tasks before and after the group. */
  uint64_t neighbours[2];
  uint32_t size, bytes, first_level, last_level, number;
  /* The latest group that depends on this one. Once there is one, this group takes no more
   * members. */
  const group *awaited_by;
};

typedef struct {
  const dag *graph;
  const candidate *tasks;
  uint64_t *neighbours[2]; /* By task. */
  group *all, **of_task;
  uint32_t count;
  GHashTable *latest; /* The latest group for each combination of kernel and neighbours. */
} grouping;

static uint64_t scramble(uint64_t value) {
  value *= UINT64_C(0x9e3779b97f4a7c15);
  return value ^ value >> 29;
}

static int ascending(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) -
         (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Combines fingerprints into one for their set. The empty set gives 0, and a set of one gives that
 * fingerprint. Equal sets of tasks that were combined in different ways get different fingerprints,
 * which only means a missed merge. */
static uint64_t fingerprint_of(GArray *parts) {
  uint64_t combined = 0, last = 0;
  g_array_sort(parts, ascending);
  for (guint i = 0; i < parts->len; i++) {
    const uint64_t part = g_array_index(parts, uint64_t, i);
    if (part != last) combined = scramble(combined) + part;
    last = part;
  }
  return combined;
}

static uint64_t *find_neighbours(const dag *graph, const candidate *tasks, bool after) {
  const adjacency *side = after ? &graph->after : &graph->before;
  uint64_t *found = g_new0(uint64_t, graph->num_tasks);
  g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  for (uint32_t i = 0; i < graph->num_tasks; i++) {
    const uint32_t task = graph->order[after ? graph->num_tasks - 1 - i : i];
    g_array_set_size(parts, 0);
    for (uint32_t e = side->first[task]; tasks[task].kernel && e < side->first[task + 1]; e++)
      g_array_append_val(parts, found[side->tasks[e]]);
    found[task] = tasks[task].kernel ? fingerprint_of(parts) : scramble(task + 1);
  }
  return found;
}

static guint hash_kind(const void *key) {
  const group *self = key;
  return (guint)scramble(scramble((uintptr_t)self->kernel + self->neighbours[0]) +
                         self->neighbours[1]);
}

static gboolean same_kind(const void *a, const void *b) {
  const group *x = a, *y = b;
  return x->kernel == y->kernel && x->neighbours[0] == y->neighbours[0] &&
         x->neighbours[1] == y->neighbours[1];
}

/* Nothing depends on a group that still takes members, so a new member closes no cycle. */
static bool try_joining(const grouping *self, group *joined, uint32_t task) {
  const adjacency *before = &self->graph->before;
  uint32_t inner_edges = 0;
  if (joined->awaited_by || joined->size == MOST_MEMBERS) return false;
  for (uint32_t e = before->first[task]; e < before->first[task + 1]; e++) {
    const group *other = self->of_task[before->tasks[e]];
    inner_edges += other == joined;
    /* Joining would make the earlier members wait for tasks that could run beside them. */
    if (other != joined && other->awaited_by != joined && other->last_level >= joined->first_level)
      return false;
  }
  /* Merging gains nothing along a chain of tasks with many blocks, because one launch follows
   * another as quickly as a flag is passed on. */
  const bool is_chain = joined->size == joined->last_level - joined->first_level + 1;
  const uint32_t bytes = joined->bytes + self->tasks[task].bytes + inner_edges;
  if ((inner_edges && is_chain && !self->tasks[task].one_block) || bytes > self->tasks[task].room)
    return false;
  joined->bytes = bytes;
  joined->size++;
  joined->last_level = self->graph->level[task];
  return true;
}

static void place(grouping *self, uint32_t task) {
  const adjacency *before = &self->graph->before;
  const uint32_t level = self->graph->level[task];
  const group alone = {self->tasks[task].kernel,
                       {self->neighbours[0][task], self->neighbours[1][task]},
                       1,
                       self->tasks[task].bytes,
                       level,
                       level,
                       NO_INDEX};
  group *own = alone.kernel ? g_hash_table_lookup(self->latest, &alone) : NULL;
  if (!own || !try_joining(self, own, task)) {
    own = &self->all[self->count++];
    *own = alone;
    if (own->kernel) g_hash_table_add(self->latest, own);
  }
  self->of_task[task] = own;
  for (uint32_t e = before->first[task]; e < before->first[task + 1]; e++)
    if (self->of_task[before->tasks[e]] != own) self->of_task[before->tasks[e]]->awaited_by = own;
}

static void list_members(const grouping *self, groups *out) {
  const uint32_t n = self->graph->num_tasks;
  g_autofree edge *memberships = g_new(edge, n);
  out->of_task = g_new(uint32_t, n);
  for (uint32_t task = 0; task < n; task++) {
    group *own = self->of_task[task];
    if (own->number == NO_INDEX || own->size < LEAST_MEMBERS) own->number = out->count++;
    out->of_task[task] = own->number;
  }
  for (uint32_t i = 0; i < n; i++)
    memberships[i] = (edge){out->of_task[self->graph->order[i]], self->graph->order[i]};
  out->members = adjacency_of(out->count, memberships, n, true);
}

static void list_edges(groups *self) {
  const adjacency *before = &self->graph.before;
  /* By group: 1 + the latest group that has been given an edge from it. */
  g_autofree uint32_t *listed_for = g_new0(uint32_t, self->count);
  self->edges = g_array_new(FALSE, FALSE, sizeof(edge));
  for (uint32_t m = 0; m < self->graph.num_tasks; m++) {
    const uint32_t task = self->members.tasks[m], to = self->of_task[task];
    for (uint32_t e = before->first[task]; e < before->first[task + 1]; e++) {
      const uint32_t from = self->of_task[before->tasks[e]];
      if (from != to && listed_for[from] != to + 1)
        g_array_append_vals(self->edges, &(edge){from, to}, 1);
      listed_for[from] = to + 1;
    }
  }
}

tfcap_status groups_find(const candidate *tasks, uint32_t num_tasks, const edge *edges,
                         uint32_t num_edges, groups *out, uint32_t *culprit) {
  *out = (groups){0};
  dag_init(&out->graph, num_tasks, edges, num_edges);
  TRY(dag_sort(&out->graph, culprit));
  g_autofree uint64_t *before = find_neighbours(&out->graph, tasks, false),
                      *after = find_neighbours(&out->graph, tasks, true);
  g_autofree group *all = g_new(group, num_tasks), **of_task = g_new0(group *, num_tasks);
  g_autoptr(GHashTable) latest = g_hash_table_new(hash_kind, same_kind);
  grouping self = {&out->graph, tasks, {before, after}, all, of_task, 0, latest};
  for (uint32_t i = 0; i < num_tasks; i++) place(&self, out->graph.order[i]);
  list_members(&self, out);
  list_edges(out);
  return TFCAP_OK;
}

void groups_clear(groups *self) {
  dag_clear(&self->graph);
  g_free(self->of_task);
  g_free(self->members.first);
  g_free(self->members.tasks);
  g_clear_pointer(&self->edges, g_array_unref);
}
