/* Seeded random graphs that nest, loop and are edited between launches, against a sequential model.
 *
 * Each task has a slot in its graph and a row of numbers, which it makes from the rows of two tasks
 * that come before it. Edges go from lower slots to higher ones, so the model runs the slots in
 * order. */
#include "graph/tasks.h"

enum { GRAPHS = 7, SLOTS = 32, ROW = 300, FIRST_HOLDER = 5, SECOND_HOLDER = 20 };

typedef enum { SINGLE, INDICES, TRANSFORM, SCAN, COPY, FILL, NOOP, COMPOSE, IF, WHILE } work_kind;

typedef struct {
  uint32_t kind, count, term;
  uint32_t a, b; /* The rows that it reads. */
} work;

typedef struct {
  tfcap_task *task; /* NULL while the slot is empty. */
  uint32_t before;  /* A bit for each slot with an edge to this one. */
  bool is_off;
  work wanted, given;
} slot;

/* The last row is never written. `left` is the flag of each graph as the body of an `if` or a
 * `while`, and each run of the graph counts it down. */
typedef struct {
  uint32_t rows[GRAPHS * SLOTS + 1][ROW];
  int left[GRAPHS];
} memory;

typedef struct {
  GRand *random;
  work_kind usual_kind;
  bool has_conditionals;
  tfcap_graph *graphs[GRAPHS];
  slot slots[GRAPHS * SLOTS];
  memory *on_device, expected, got;
} world;

static uint32_t below(const world *self, uint32_t limit) {
  return g_rand_int(self->random) % limit;
}

/* The graphs form a binary tree. Gives the graph that the slot can have as its body, or 0. */
static uint32_t body_of(uint32_t at) {
  const uint32_t body = 2 * (at / SLOTS) + 1 + (at % SLOTS == SECOND_HOLDER);
  return (at % SLOTS == FIRST_HOLDER || at % SLOTS == SECOND_HOLDER) && body < GRAPHS ? body : 0;
}

/* The model */

static void run_model(world *self, uint32_t graph);

static void run_slot(world *self, uint32_t at) {
  const work *w = &self->slots[at].wanted;
  const uint32_t *a = self->expected.rows[w->a], *b = self->expected.rows[w->b];
  uint32_t *out = self->expected.rows[at];
  const int *flag = &self->expected.left[body_of(at)];
  if (w->kind == SINGLE) out[0] = out[0] * 31 + a[0] + 3 * b[ROW - 1] + w->term;
  for (uint32_t i = 0; i < w->count; i++) {
    if (w->kind == INDICES) out[i] = out[i] * 31 + a[ROW - 1 - i] + 3 * b[i] + w->term;
    if (w->kind == TRANSFORM) out[i] = a[i] * w->term + b[i];
    if (w->kind == SCAN) out[i] = a[i] + (i ? out[i - 1] : 0);
    if (w->kind == COPY) out[i] = a[i];
    if (w->kind == FILL) out[i] = w->term % 256 * 0x01010101;
  }
  if (w->kind == COMPOSE || (w->kind == IF && *flag)) run_model(self, body_of(at));
  while (w->kind == WHILE && *flag) run_model(self, body_of(at));
}

static void run_model(world *self, uint32_t graph) {
  for (uint32_t at = graph * SLOTS; at < (graph + 1) * SLOTS; at++)
    if (self->slots[at].task && !self->slots[at].is_off) run_slot(self, at);
  self->expected.left[graph] -= self->expected.left[graph] > 0;
}

/* The tasks */

static tfcap_status give_work(const world *self, uint32_t at) {
  const work *w = &self->slots[at].wanted;
  tfcap_task *task = self->slots[at].task;
  uint32_t *out = self->on_device->rows[at], *a = self->on_device->rows[w->a],
           *b = self->on_device->rows[w->b];
  const int *flag = &self->on_device->left[body_of(at)];
  tfcap_graph *inner = self->graphs[body_of(at)];
  const tfcap_arg args[] = {TFCAP_ARG(uint32_t, term, w->term), TFCAP_ARG(uint32_t *, out, out),
                            TFCAP_ARG(uint32_t *, a, a), TFCAP_ARG(uint32_t *, b, b)};
  static const char *const texts[] = {"out[0] = out[0] * 31 + a[0] + 3 * b[299] + term;",
                                      "out[i] = out[i] * 31 + a[299 - i] + 3 * b[i] + term;",
                                      "return x * term + y;"};
  const tfcap_body body = {sizeof body, texts[MIN(w->kind, TRANSFORM)], args, G_N_ELEMENTS(args)};
  switch (w->kind) {
  case SINGLE: return tfcap_single_task(task, &body);
  case INDICES: return tfcap_for_each_index(task, 0, w->count, 1, &body);
  case TRANSFORM:
    return tfcap_transform2(task, "uint32_t", out, "uint32_t", a, "uint32_t", b, w->count, &body);
  case SCAN: return tfcap_scan(task, "uint32_t", out, a, w->count, NULL, NULL);
  case COPY: return TFCAP_COPY(task, out, a, w->count);
  case FILL: return tfcap_memset(task, out, (int)(w->term % 256), w->count * sizeof *out);
  case COMPOSE: return tfcap_compose(task, inner);
  case IF: return tfcap_if(task, flag, inner, NULL);
  case WHILE: return tfcap_while(task, flag, inner);
  default: return tfcap_noop(task);
  }
}

/* The row that a task's successors read. For a task with a body, it is one of the body's rows. */
static uint32_t result_row(const world *self, uint32_t at) {
  return self->slots[at].wanted.kind >= COMPOSE ? body_of(at) * SLOTS + at % 7 * 5 : at;
}

/* Sets the tasks whose work has changed, which new edges can also cause. Tasks without a
 * predecessor read the row `input`. */
static void give_changed_work(world *self, uint32_t graph, uint32_t input) {
  const uint32_t first = graph * SLOTS;
  for (uint32_t at = first; at < first + SLOTS; at++) {
    slot *own = &self->slots[at];
    own->wanted.a =
        own->before ? result_row(self, first + (uint32_t)g_bit_nth_msf(own->before, -1)) : input;
    own->wanted.b =
        own->before ? result_row(self, first + (uint32_t)g_bit_nth_lsf(own->before, -1)) : input;
    if (own->task && memcmp(&own->wanted, &own->given, sizeof(work)) != 0)
      assert_ok(give_work(self, at));
    if (own->task) own->given = own->wanted;
    if (body_of(at)) give_changed_work(self, body_of(at), own->wanted.a);
  }
}

/* Edits */

static void choose_values(world *self, work *w) {
  static const uint32_t counts[] = {0, 1, 33, 128, 129, ROW, ROW, ROW};
  w->count = counts[below(self, G_N_ELEMENTS(counts))];
  w->term = g_rand_int(self->random);
}

static void choose_work(world *self, uint32_t at) {
  work *w = &self->slots[at].wanted;
  w->kind = body_of(at) && below(self, 4) ? COMPOSE + below(self, 3) * self->has_conditionals
            : below(self, 6)              ? self->usual_kind
                                          : below(self, COMPOSE);
  choose_values(self, w);
}

static void toggle_edge(world *self, uint32_t to) {
  const uint32_t from = to - to % SLOTS + below(self, SLOTS), bit = 1U << from % SLOTS;
  slot *after = &self->slots[to];
  if (from >= to || !self->slots[from].task) return;
  after->before ^= bit;
  assert_ok(
      (after->before & bit ? tfcap_precede : tfcap_unlink)(self->slots[from].task, after->task));
}

static void fill_slot(world *self, uint32_t at) {
  self->slots[at] = (slot){tfcap_add(self->graphs[at / SLOTS], NULL), .given = {NOOP}};
  choose_work(self, at);
  for (uint32_t edges = below(self, 5); edges > 0; edges--) toggle_edge(self, at);
}

static void empty_slot(world *self, uint32_t at) {
  assert_ok(tfcap_remove(self->slots[at].task));
  self->slots[at] = (slot){NULL};
  for (uint32_t later = at + 1; later % SLOTS; later++)
    self->slots[later].before &= ~(1U << at % SLOTS);
}

/* Some rounds only change values and switches, so that they keep the executable. */
static void edit(world *self, bool keeps_shape) {
  const uint32_t at = below(self, below(self, 2) ? SLOTS : GRAPHS * SLOTS),
                 choice = below(self, keeps_shape ? 2 : 5);
  slot *own = &self->slots[at];
  if (!own->task) {
    if (!keeps_shape) fill_slot(self, at);
    return;
  }
  if (choice == 0) choose_values(self, &own->wanted);
  if (choice == 1) assert_ok(tfcap_enable(own->task, !(own->is_off = !own->is_off)));
  if (choice == 2) choose_work(self, at);
  if (choice == 3) toggle_edge(self, at);
  if (choice == 4) empty_slot(self, at);
}

static void world_init(world *self, tfcap_device *device) {
  self->usual_kind = below(self, SCAN);
  for (uint32_t g = 0; g < GRAPHS; g++) {
    self->graphs[g] = tfcap_graph_new(device);
    assert_ok(tfcap_single_task(
        tfcap_add(self->graphs[g], "count down"),
        BODY("*left -= *left > 0;", TFCAP_ARG(int *, left, &self->on_device->left[g]))));
  }
  for (uint32_t at = 0; at < GRAPHS * SLOTS; at++) fill_slot(self, at);
  for (uint32_t row = 0; row <= GRAPHS * SLOTS; row++)
    for (int i = 0; i < ROW; i++) self->expected.rows[row][i] = g_rand_int(self->random);
}

/* A few launches with edits between them, and no wait. */
static void play_round(world *self, tfcap_device *device) {
  tfcap_graph *root = self->graphs[0];
  for (int g = 0; g < GRAPHS; g++) self->expected.left[g] = (int)below(self, 4);
  copy_now(device, self->on_device, &self->expected, sizeof(memory));
  if (below(self, 8) == 0)
    assert_ok(tfcap_set_optimizer(
        root, below(self, 2) ? TFCAP_OPTIMIZER_AUTO : TFCAP_OPTIMIZER_ROUND_ROBIN, below(self, 4)));
  for (uint32_t launches = 1 + below(self, 3); launches > 0; launches--) {
    const bool keeps_shape = below(self, 3);
    for (uint32_t edits = below(self, 8); edits > 0; edits--) edit(self, keeps_shape);
    give_changed_work(self, 0, GRAPHS * SLOTS);
    assert_ok(tfcap_run(root, NULL));
    run_model(self, 0);
  }
  assert_ok(tfcap_wait(root));
  copy_now(device, &self->got, self->on_device, sizeof(memory));
}

static void check_random_graphs(tfcap_device *device, bool has_conditionals) {
  memory *on_device = test_alloc(device, TFCAP_MEMORY_DEVICE, sizeof(memory));
  guint merged = 0, conditionals = 0;
  uint64_t node_updates = 0;
  for (int seed = 0; seed < rounds(device, 12, 100); seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    g_autofree world *self = g_new0(world, 1);
    self->random = random;
    self->has_conditionals = has_conditionals;
    self->on_device = on_device;
    world_init(self, device);
    for (int round = 0; round < 10; round++) {
      play_round(self, device);
      if (memcmp(&self->got, &self->expected, sizeof(memory)) != 0)
        g_error("seed %d differs in round %d", seed, round);
    }
    merged += count_in_native(self->graphs[0], "merged");
    conditionals += count_in_native(self->graphs[0], "conditional");
    node_updates += counters_of(self->graphs[0]).node_updates;
    for (int g = 0; g < GRAPHS; g++) tfcap_graph_free(self->graphs[(g + seed) % GRAPHS]);
  }
  g_assert_true(merged > 10 && (conditionals > 10) == has_conditionals && node_updates > 100);
}

static void random_graphs_match_a_sequential_run(tfcap_device *device) {
  check_random_graphs(device, true);
}

/* compute-sanitizer can check these graphs, but not those with an `if` or a `while`. */
static void without_conditionals(tfcap_device *device) { check_random_graphs(device, false); }

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("random-graphs-match-a-sequential-run", random_graphs_match_a_sequential_run);
  add_test("without-conditionals", without_conditionals);
  return g_test_run();
}
