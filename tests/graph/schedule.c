/* The optimizers against their definitions, on seeded random DAGs. */
#include "graph/tasks.h"

enum { DAGS = 3000, MOST_TASKS = 64 };

/* Bit a of `before[b]`: there is an edge, or a path, from a to b. */
typedef struct {
  uint32_t count;
  uint64_t before[MOST_TASKS];
} relation;

typedef struct {
  relation user, user_paths, made, made_paths;
  relation links; /* From each task to the next in its lane, where the optimizer keeps those. */
  schedule plan;
  unsigned streams;
} trial;

static bool has(uint64_t set, uint32_t task) { return set >> task & 1; }
static uint64_t only(uint32_t task) { return UINT64_C(1) << task; }

static relation paths(relation edges) {
  for (uint32_t via = 0; via < edges.count; via++)
    for (uint32_t to = 0; to < edges.count; to++)
      if (has(edges.before[to], via)) edges.before[to] |= edges.before[via];
  return edges;
}

static relation scheduled_edges(const schedule *plan) {
  relation edges = {plan->num_tasks};
  uint64_t placed = 0;
  for (uint32_t i = 0; i < plan->num_tasks; i++) {
    uint32_t task = plan->order[i];
    g_assert_false(has(placed, task));
    for (uint32_t e = plan->first_dep[i]; e < plan->first_dep[i + 1]; e++) {
      g_assert_true(has(placed & ~edges.before[task], plan->deps[e]));
      edges.before[task] |= only(plan->deps[e]);
    }
    placed |= only(task);
  }
  return edges;
}

static relation lane_links(const schedule *plan) {
  relation links = {plan->num_tasks};
  uint64_t end[MOST_TASKS] = {0};
  for (const uint32_t *task = plan->order; task < plan->order + plan->num_tasks; task++) {
    links.before[*task] = end[plan->lane[*task]];
    end[plan->lane[*task]] = only(*task);
  }
  return links;
}

/* Checks that every user edge is kept, that only the links within lanes are implied by other edges,
 * and that each lane is a chain, which makes the number of lanes a bound on the width. */
static void check_any_schedule(const trial *t) {
  for (uint32_t b = 0; b < t->user.count; b++) {
    g_assert_cmphex(t->user.before[b] & ~t->made_paths.before[b], ==, 0);
    g_assert_cmphex(t->links.before[b] & ~t->made.before[b], ==, 0);
    g_assert_cmpuint(t->plan.lane[b], <, t->plan.num_lanes);
    for (uint32_t a = 0; a < t->user.count; a++) {
      if (has(t->made.before[b], a))
        g_assert_cmphex(t->made.before[b] & ~t->links.before[b] & t->made_paths.before[a], ==, 0);
      if (a != b && t->plan.lane[a] == t->plan.lane[b])
        g_assert_true(has(t->made_paths.before[a], b) || has(t->made_paths.before[b], a));
    }
  }
}

static void on_random_dags(tfcap_optimizer which, void (*check)(const trial *)) {
  for (guint seed = 0; seed < DAGS; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    uint32_t count = 1 + g_rand_int(random) % MOST_TASKS, culprit = 0;
    g_autoptr(GArray) edges = random_edges(random, count);
    trial t = {.user = {count}, .streams = 1 + g_rand_int(random) % 9};
    for (const edge *e = (edge *)edges->data; e < (edge *)edges->data + edges->len; e++)
      t.user.before[e->to] |= only(e->from);
    assert_ok(
        schedule_make(which, t.streams, count, (edge *)edges->data, edges->len, &t.plan, &culprit));
    t.made = scheduled_edges(&t.plan);
    if (which == TFCAP_OPTIMIZER_AUTO || which == TFCAP_OPTIMIZER_ROUND_ROBIN)
      t.links = lane_links(&t.plan);
    t.user_paths = paths(t.user);
    t.made_paths = paths(t.made);
    check_any_schedule(&t);
    check(&t);
    schedule_clear(&t.plan);
  }
}

static void check_sequential(const trial *t) { g_assert_cmpuint(t->plan.num_lanes, ==, 1); }

static void check_exact(const trial *t) {
  for (uint32_t b = 0; b < t->user.count; b++)
    g_assert_cmphex(t->made.before[b] & ~t->user.before[b], ==, 0);
}

static void check_auto(const trial *t) {
  g_assert_cmpuint(t->plan.num_lanes, <=, t->streams);
  if (t->plan.num_lanes == t->streams) return;
  for (uint32_t b = 0; b < t->user.count; b++) {
    g_assert_cmphex(t->made.before[b] & ~t->links.before[b] & ~t->user.before[b], ==, 0);
    g_assert_cmphex(t->links.before[b] & ~t->user_paths.before[b], ==, 0);
  }
}

static void check_round_robin(const trial *t) {
  uint32_t level[MOST_TASKS] = {0}, dealt[MOST_TASKS] = {0};
  for (uint32_t round = 0; round < t->user.count; round++)
    for (uint32_t b = 0; b < t->user.count; b++)
      for (uint32_t a = 0; a < t->user.count; a++)
        if (has(t->user.before[b], a)) level[b] = MAX(level[b], level[a] + 1);
  for (uint32_t task = 0; task < t->user.count; task++)
    g_assert_cmpuint(t->plan.lane[task], ==, dealt[level[task]]++ % t->streams);
  g_assert_cmpuint(t->plan.num_lanes, <=, t->streams);
}

static void sequential(void) { on_random_dags(TFCAP_OPTIMIZER_SEQUENTIAL, check_sequential); }
static void exact(void) { on_random_dags(TFCAP_OPTIMIZER_EXACT, check_exact); }
static void automatic(void) { on_random_dags(TFCAP_OPTIMIZER_AUTO, check_auto); }
static void round_robin(void) { on_random_dags(TFCAP_OPTIMIZER_ROUND_ROBIN, check_round_robin); }

static tfcap_status try_linear(uint32_t count, const edge *edges, uint32_t num_edges,
                               uint32_t *culprit) {
  g_auto(schedule) plan = {0};
  return schedule_make(TFCAP_OPTIMIZER_LINEAR, 0, count, edges, num_edges, &plan, culprit);
}

static void linear(void) {
  g_auto(schedule) plan = {0};
  uint32_t culprit = 0;
  const edge chain[] = {{0, 3}, {2, 0}, {3, 1}};
  const uint32_t order[] = {2, 0, 3, 1};
  assert_ok(schedule_make(TFCAP_OPTIMIZER_LINEAR, 0, 4, chain, 3, &plan, &culprit));
  g_assert_cmpmem(plan.order, sizeof order, order, sizeof order);
  g_assert_cmpmem(plan.deps, 3 * sizeof *order, order, 3 * sizeof *order);

  assert_fails(try_linear(4, chain, 2, &culprit), TFCAP_ERROR_INVALID, "*starts a second*");
  const edge chain_and_ring[] = {{0, 1}, {2, 3}, {3, 2}};
  assert_fails(try_linear(4, chain_and_ring, 3, &culprit), TFCAP_ERROR_INVALID, "*cycle*");
  g_assert_cmpuint(culprit, >=, 2);
}

static void a_join_continues_its_first_branch(void) {
  const edge diamond[] = {{0, 1}, {0, 2}, {0, 3}, {3, 4}, {2, 4}, {1, 4}};
  g_auto(schedule) plan = {0};
  uint32_t culprit = 0;
  assert_ok(schedule_make(TFCAP_OPTIMIZER_AUTO, 0, 5, diamond, 6, &plan, &culprit));
  g_assert_cmpuint(plan.lane[1], ==, plan.lane[0]);
  g_assert_cmpuint(plan.lane[4], ==, plan.lane[0]);
}

/* Deep enough to overflow the stack of anything recursive. */
static void deep_and_wide(void) {
  enum { TASKS = 300000 };
  g_autoptr(GArray) deep = g_array_new(FALSE, FALSE, sizeof(edge));
  g_autoptr(GArray) wide = g_array_new(FALSE, FALSE, sizeof(edge));
  for (uint32_t i = 1; i + 1 < TASKS; i++) {
    g_array_append_vals(deep, (edge[]){{i, i + 1}, {0, i}}, 2);
    g_array_append_vals(wide, (edge[]){{0, i}, {i, TASKS - 1}}, 2);
  }
  g_auto(schedule) chain = {0}, fan = {0};
  uint32_t culprit = 0;
  assert_ok(schedule_make(TFCAP_OPTIMIZER_EXACT, 0, TASKS, (edge *)deep->data, deep->len, &chain,
                          &culprit));
  g_assert_cmpuint(chain.first_dep[TASKS], ==, TASKS - 1);
  assert_ok(
      schedule_make(TFCAP_OPTIMIZER_AUTO, 8, TASKS, (edge *)wide->data, wide->len, &fan, &culprit));
  g_assert_cmpuint(fan.first_dep[TASKS], ==, TASKS - 2 + 8);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/schedule/sequential", sequential);
  g_test_add_func("/schedule/linear", linear);
  g_test_add_func("/schedule/round-robin", round_robin);
  g_test_add_func("/schedule/exact", exact);
  g_test_add_func("/schedule/auto", automatic);
  g_test_add_func("/schedule/a-join-continues-its-first-branch", a_join_continues_its_first_branch);
  g_test_add_func("/schedule/deep-and-wide", deep_and_wide);
  return g_test_run();
}
