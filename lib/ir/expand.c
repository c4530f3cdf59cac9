#include "ir/expand.h"

#include "lang/builtins.h"
#include "lang/size_names.h"

enum { NUM_VARIANTS = FIRST_PICKED + TFCAP_MAX_ITEMS };

/* Packs a node and one of its variants into one number. Sorting the keys gives the order of the
 * nodes. */
static int key_of(int node_index, int variant) { return node_index * NUM_VARIANTS + variant; }

/* Gives the key of the step that stands for a node's variant. `x[i]` has no step, because it is a
 * variant of `x`. The report of a batch passes its input on. */
static int resolve(const ir *self, int index, int variant) {
  for (const node *each = NULL;; index = each->inputs[0]) {
    each = program_node(self->program, index);
    if (stage_is(each->stage, STAGE_ITEM))
      variant = FIRST_PICKED + self->picks[index];
    else if (!stage_is(each->stage, STAGE_REPORT) || !self->batches[index])
      break;
  }
  const batch_source source = self->batches[index];
  const bool varies = source == BATCH_OF_INPUT || (source && variant >= FIRST_PICKED);
  return key_of(index, varies ? variant : 0);
}

static int index_of(const ir *self, int node_index, int variant) {
  return GPOINTER_TO_INT(
      g_hash_table_lookup(self->variants, GINT_TO_POINTER(resolve(self, node_index, variant))));
}

const step *ir_find_step(const ir *self, int node_index, int variant) {
  return ir_step(self, ir_step(self, index_of(self, node_index, variant))->result);
}

static int count_kinds(const ir *self, batch_source source) {
  return source == BATCH_OF_INPUT ? self->request.num_kinds : 1;
}

int ir_count_kinds(const ir *self, int node_index) {
  return count_kinds(self, self->batches[node_index]);
}

/* If the node makes one result from a whole batch, gives where that batch comes from. Otherwise
 * gives BATCH_NONE. */
static batch_source gathered_by(const ir *self, const node *each) {
  batch_source most = BATCH_NONE;
  if (!stage_gathers(each->stage) && !stage_is(each->stage, STAGE_REPORT)) return most;
  for (int k = 0; k < each->stage->num_inputs; k++)
    most = MAX(most, self->batches[each->inputs[k]]);
  return most;
}

/* Finding the variants that are needed */

static void need_key(const ir *self, int key);

static void need_whole(const ir *self, int index) {
  for (int kind = 0; kind < ir_count_kinds(self, index); kind++)
    need_key(self, resolve(self, index, kind));
}

typedef struct {
  const ir *ir;
  int user, variant;
} measuring;

static tfcap_status need_size(const term *name, void *data, double *out) {
  const measuring *self = data;
  const tfcap_program *program = self->ir->program;
  size_name meaning = {0};
  *out = 1;
  TRY(size_resolve(program, program_node(program, self->user), name, &meaning));
  if (self->variant >= FIRST_PICKED && self->ir->batches[self->user] == BATCH_OF_INPUT)
    need_key(self->ir, resolve(self->ir, meaning.node, self->variant));
  else
    need_whole(self->ir, meaning.node);
  return TFCAP_OK;
}

static void need_sizes(const ir *self, int index, int variant) {
  const node *user = program_node(self->program, index);
  const scope sizes = {need_size, &(measuring){self, index, variant}};
  for (guint p = 0; p < user->stage->params->len; p++)
    for (size_t i = 0; user->values[p].formulas && i < user->values[p].count; i++) {
      const term *formula = value_formula(&user->values[p], i);
      /* Binding has checked the formula. */
      if (formula) (void)term_evaluate(formula, &sizes, &(double){0});
    }
}

/* Marks a variant as needed, with all that it depends on. The recursion is no deeper than the
 * program has nodes. */
static void need_key(const ir *self, int key) {
  const int index = key / NUM_VARIANTS, variant = key % NUM_VARIANTS;
  const node *each = program_node(self->program, index);
  if (!g_hash_table_insert(self->variants, GINT_TO_POINTER(key), NULL) || !each->stage) return;
  for (int k = 0; k < each->stage->num_inputs; k++) {
    if (gathered_by(self, each))
      need_whole(self, each->inputs[k]);
    else
      need_key(self, resolve(self, each->inputs[k], variant));
    if (each->fed_back[k]) need_key(self, resolve(self, each->fed_back[k], variant));
  }
  need_sizes(self, index, variant);
}

static void find_needs(const ir *self) {
  const tfcap_program *program = self->program;
  for (int i = 0; i < (int)program->outputs->len; i++)
    if (i == 0 || self->request.outputs[i].position >= 0)
      need_whole(self, program_output(program, i)->node);
  for (int i = 1; i < (int)program->nodes->len; i++) {
    const node *each = program_node(program, i);
    if (stage_is(each->stage, STAGE_REPORT) || each->input_name)
      need_key(self, key_of(i, 0));
    else if (node_has_effect(each))
      need_whole(self, i);
  }
}

/* Making their steps */

static tfcap_media *wish_for(ir *self, const node *each, int kind) {
  const bool main_has_items =
      self->batches[program_output(self->program, 0)->node] == BATCH_OF_INPUT;
  return request_output(&self->request, each->output, main_has_items ? MAX(kind, 0) : NONE);
}

static int join_sources(int a, int b) {
  return a == NONE || a == b ? b : b == NONE ? a : SEVERAL_INPUTS;
}

/* Adds a step that converts `input` to the light of step `like`, and returns its index. */
static int adapt(ir *self, int input, int like) {
  step *adapter = ir_add_step(self, builtin_stage("tonemap"), input);
  adapter->role = ROLE_ADAPTER, adapter->partner = like;
  return adapter->result;
}

static bool sources_differ(const ir *self, int a, int b) {
  const int first = ir_step(self, a)->source, second = ir_step(self, b)->source;
  return first != NONE && second != NONE && first != second;
}

/* `kind` is EVERY_ITEM unless the step works on the items of `in`. */
static int add_stage(ir *self, int index, int variant, int kind) {
  node own = *program_node(self->program, index);
  int source = NONE;
  for (int k = 0; k < own.stage->num_inputs; k++) {
    own.inputs[k] = index_of(self, own.inputs[k], variant);
    if (own.stage->class->has_code && sources_differ(self, own.inputs[k], *own.inputs))
      own.inputs[k] = adapt(self, own.inputs[k], *own.inputs);
    source = join_sources(source, ir_step(self, own.inputs[k])->source);
  }
  step *made = ir_copy_node(self, &own);
  made->written = index, made->variant = variant, made->source = source;
  made->wanted = wish_for(self, &own, kind);
  made->batch.kind = kind;
  made->item = MAX(variant - FIRST_PICKED, 0);
  return made->result;
}

static step *add_role(ir *self, node like, int input, step_role role) {
  const step from = *ir_step(self, like.inputs[0] = input);
  step *made = ir_copy_node(self, &like);
  made->role = role;
  made->wanted = from.wanted;
  made->source = from.source;
  if (role != ROLE_WHOLE) made->batch.kind = role == ROLE_PART ? from.batch.kind : MISSING_ITEMS;
  return made;
}

static int add_whole(ir *self, const node *like, int written, const int *items, int count) {
  const int first = (int)self->steps->len;
  int source = NONE;
  for (int i = 0; i < count; i++) {
    const step *part = add_role(self, *like, items[i], ROLE_PART);
    source = part->batch.kind == EVERY_ITEM ? part->source : SEVERAL_INPUTS;
  }
  if (stage_is(like->stage, STAGE_GRID)) add_role(self, *like, *items, ROLE_BLANK);
  step *whole = add_role(self, *like, first, ROLE_WHOLE);
  whole->source = source;
  for (int i = first; i <= whole->result; i++) {
    ir_step(self, i)->partner = i == whole->result ? first : whole->result;
    ir_step(self, i)->written = written;
  }
  return whole->result;
}

int ir_add_stack(ir *self, const node *owner, const int *items, int count) {
  return add_whole(self, &(node){stack_stage(), owner->label, owner->at}, NONE, items, count);
}

static int add_gathering(ir *self, int index) {
  const node *own = program_node(self->program, index);
  const batch_source source = gathered_by(self, own);
  const int count = count_kinds(self, source);
  int items[TFCAP_MAX_INPUTS] = {0};
  for (int kind = 0; kind < count; kind++) {
    if (stage_is(own->stage, STAGE_STORE))
      items[kind] = add_stage(self, index, kind, source == BATCH_OF_INPUT ? kind : EVERY_ITEM);
    else
      items[kind] = index_of(self, *own->inputs, kind);
    if (stage_is(own->stage, STAGE_GRID) && kind > 0)
      items[kind] = adapt(self, items[kind], *items);
  }
  if (stage_is(own->stage, STAGE_GRID)) return add_whole(self, own, index, items, count);
  const int stacked = ir_add_stack(self, own, items, count);
  if (stage_is(own->stage, STAGE_STORE)) return stacked;
  step *report = add_role(self, *own, stacked, ROLE_STAGE);
  report->batch.kind = EVERY_ITEM;
  return report->result;
}

static int add_input(ir *self, int index, int variant) {
  const node *own = program_node(self->program, index);
  step *made = ir_copy_node(self, &(node){.at = own->at, .input_name = own->input_name});
  made->written = index, made->variant = variant, made->source = made->result;
  made->wanted = wish_for(self, own, NONE);
  if (self->batches[index] && variant < FIRST_PICKED)
    made->batch = (batching){self->request.batch_size, variant};
  return made->result;
}

static int add_variant(ir *self, int index, int variant) {
  const node *own = program_node(self->program, index);
  if (stage_is(own->stage, STAGE_GRID) || gathered_by(self, own)) return add_gathering(self, index);
  const bool is_kind = self->batches[index] == BATCH_OF_INPUT && variant < FIRST_PICKED;
  return add_stage(self, index, variant, is_kind ? variant : EVERY_ITEM);
}

static int compare_keys(const void *a, const void *b) {
  return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

static void add_steps(ir *self, bool inputs) {
  g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(self->variants), compare_keys);
  for (const GList *each = keys; each; each = each->next) {
    const int key = GPOINTER_TO_INT(each->data), index = key / NUM_VARIANTS;
    if (inputs != (index == 0 || program_node(self->program, index)->input_name)) continue;
    const int made = (inputs ? add_input : add_variant)(self, index, key % NUM_VARIANTS);
    g_hash_table_insert(self->variants, each->data, GINT_TO_POINTER(made));
  }
}

static void close_loops(const ir *self) {
  for (int i = self->num_inputs; i < (int)self->steps->len; i++) {
    const step *each = ir_step(self, i);
    int *fed_back = ((node *)each->node)->fed_back; /* Each step has its own copy of its node. */
    for (int k = 0; k < MAX_INPUTS; k++)
      if (fed_back[k]) fed_back[k] = index_of(self, fed_back[k], each->variant);
  }
}

static tfcap_status check_pick(const ir *self, const node *pick, int item) {
  const batch_source source = self->batches[*pick->inputs];
  if (stage_is(program_node(self->program, *pick->inputs)->stage, STAGE_STORE))
    return FAIL_AT(pick->at, "an array has no items; pick one before it is made");
  if (source == BATCH_NONE && item > 0)
    return FAIL_AT(pick->at, "there is no item %d, because that is a single picture", item);
  if (source != BATCH_OF_INPUT) return TFCAP_OK;
  if (item >= self->request.batch_size)
    return FAIL_AT(pick->at, "there is no item %d in a batch of %d", item,
                   self->request.batch_size);
  if (self->request.picked_kinds[item] < self->request.num_kinds) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "the config picks a kind for item %d that it does not have",
              item);
}

static tfcap_status check_batches(const ir *self) {
  for (int i = 1; i < (int)self->program->nodes->len; i++) {
    const node *each = program_node(self->program, i);
    if (each->stage->batch && self->batches[*each->inputs])
      return FAIL_AT(each->at, "%s takes one picture, and gets a batch; pick an item, as in in[0]",
                     each->stage->info.name);
    if (!stage_is(each->stage, STAGE_ITEM)) continue;
    self->picks[i] = node_picked_item(each);
    TRY(check_pick(self, each, self->picks[i]));
  }
  return TFCAP_OK;
}

tfcap_status ir_expand(ir *self) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = program_lock(self->program);
  self->batches = program_find_batches(self->program, self->request.batch_size > 0);
  self->picks = g_new0(int, self->program->nodes->len);
  self->variants = g_hash_table_new(NULL, NULL);
  TRY(check_batches(self));
  find_needs(self);
  self->reads_items = g_hash_table_contains(self->variants, GINT_TO_POINTER(key_of(0, 0)));
  need_whole(self, 0);
  add_steps(self, true);
  self->num_inputs = (int)self->steps->len;
  add_steps(self, false);
  close_loops(self);
  return TFCAP_OK;
}
