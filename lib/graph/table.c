#include "graph/table.h"

#include <string.h>

enum { HEADER_WORDS = 2, WARP = 32, USUAL_BLOCK = 256, NO_MEMBER = MOST_MEMBERS };
/* A larger task keeps a good part of a GPU busy, and gains little from sharing its launch. */
enum { MOST_BLOCKS_TO_MERGE = 64 };
/* Each thread of a merged launch copies its task's arguments, and more would not fit in
 * registers. */
enum { MOST_BYTES_TO_MERGE = 256 };

typedef struct {
  unsigned threads;               /* The task's threads, in all of its blocks. */
  uint32_t first_wait, num_waits; /* Its predecessors in the launch, in `waits`. */
  /* These follow from the layout. */
  unsigned blocks;
  /* `next` is the member that runs after this one in the same block, or NO_MEMBER. */
  uint8_t row, next;
  bool starts_run, is_awaited;
} member;

struct table {
  const tfcap_function *alone;
  unsigned *flags;
  uint32_t count, entry_words;
  uint64_t *entries; /* The arguments, by position. */
  GByteArray *waits; /* The positions of the members' predecessors. */
  bool is_laid_out;
  node_params node;
  member members[];
};

static uint32_t words_for(size_t bytes) { return (uint32_t)((bytes + 7) / 8); }

static uint32_t count_entry_words(const tfcap_function *alone) {
  uint32_t words = 0;
  for (guint i = 0; i < alone->params->len; i++)
    words += words_for(g_array_index(alone->params, param_slot, i).bytes);
  return words;
}

/* The CPU device runs a block's threads one after another, so they could not wait for each other.
 * There, each block of a merged launch has one thread. */
static bool is_on_cpu(const tfcap_function *merged) {
  return merged->device->backend == TFCAP_BACKEND_CPU;
}

static unsigned threads_of(const tfcap_task *task) {
  const unsigned warps = (task->node.kernel.block[0] + WARP - 1) / WARP;
  return MAX(task->node.kernel.grid[0], 1) * (is_on_cpu(task->merged) ? 1 : warps * WARP);
}

static unsigned widest_block(const tfcap_function *merged) {
  return is_on_cpu(merged) ? 1 : merged->max_threads;
}

candidate table_candidate(const tfcap_task *task) {
  const unsigned blocks = task->merged ? task->node.kernel.grid[0] : 0;
  if (!task->merged || task->stays_alone || task->signal || task->awaited ||
      blocks > MOST_BLOCKS_TO_MERGE || task->node.kernel.function->args_bytes > MOST_BYTES_TO_MERGE)
    return (candidate){NULL};
  return (candidate){task->merged, 8 * (1 + count_entry_words(task->node.kernel.function)),
                     (uint32_t)task->merged->args_bytes - 8 * HEADER_WORDS,
                     threads_of(task) <= widest_block(task->merged)};
}

static void list_waits(table *self, const groups *all, uint32_t group) {
  const uint32_t *tasks = all->members.tasks + all->members.first[group];
  const adjacency *before = &all->graph.before;
  for (uint32_t i = 0; i < self->count; i++) {
    self->members[i] = (member){1, self->waits->len};
    for (uint32_t e = before->first[tasks[i]]; e < before->first[tasks[i] + 1]; e++) {
      if (all->of_task[before->tasks[e]] != group) continue;
      uint8_t position = (uint8_t)i;
      while (tasks[position] != before->tasks[e]) position--;
      g_byte_array_append(self->waits, &position, 1);
      self->members[i].num_waits++;
    }
  }
}

tfcap_status table_new(tfcap_function *merged, const tfcap_function *alone, const groups *all,
                       uint32_t group, table **out) {
  const uint32_t count = degree(&all->members, group), entry_words = count_entry_words(alone);
  table *self = *out = g_malloc(sizeof *self + count * sizeof *self->members);
  *self = (table){
      alone,
      NULL,
      count,
      entry_words,
      g_new0(uint64_t, (size_t)count * entry_words),
      g_byte_array_new(),
      .node = {NODE_KERNEL,
               .kernel = {merged, {1, 1, 1}, {1, 1, 1}, .args = g_malloc0(merged->args_bytes)}}};
  list_waits(self, all, group);
  return self->waits->len ? device_take_flags(merged->device, &self->flags) : TFCAP_OK;
}

void table_free(void *data) {
  g_autofree table *self = data;
  device_return_flags(self->node.kernel.function->device, self->flags);
  g_free(self->node.kernel.args);
  g_free(self->entries);
  g_byte_array_unref(self->waits);
}

static uint64_t *words_of(const table *self) { return (uint64_t *)self->node.kernel.args; }

static void copy_entry(const table *self, uint32_t position) {
  const size_t words = self->entry_words;
  memcpy(words_of(self) + HEADER_WORDS + self->count + self->members[position].row * words,
         self->entries + position * words, 8 * words);
}

/* A ranged task's first argument is its count, so a 0 there leaves a member without work. */
bool table_set(table *self, uint32_t position, const tfcap_task *task) {
  uint64_t *entry = self->entries + (size_t)position * self->entry_words;
  if (task && task->merged != self->node.kernel.function) return false;
  *entry = 0;
  for (guint i = 0; task && i < self->alone->params->len; i++) {
    const param_slot slot = g_array_index(self->alone->params, param_slot, i);
    memcpy(entry, task->args + slot.offset, slot.bytes);
    entry += words_for(slot.bytes);
  }
  const unsigned threads = task ? threads_of(task) : self->members[position].threads;
  self->is_laid_out = self->is_laid_out && threads == self->members[position].threads;
  self->members[position].threads = threads;
  if (self->is_laid_out) copy_entry(self, position);
  return true;
}

/* Tasks start soonest, and release their successors soonest, if each has one block. So the blocks
 * are made wide enough for that where they can be. But a few independent tasks keep the usual
 * blocks, which spread over more of the GPU. */
static void size_blocks(table *self) {
  enum { FEW_TASKS = 64 };
  const unsigned limit = MAX(widest_block(self->node.kernel.function), 1);
  unsigned block = 1;
  for (uint32_t i = 0; i < self->count; i++) block = MAX(block, self->members[i].threads);
  if (block > limit || (self->waits->len == 0 && self->count < FEW_TASKS))
    block = MIN(block, MIN(limit, USUAL_BLOCK));
  for (uint32_t i = 0; i < self->count; i++)
    self->members[i].blocks = (self->members[i].threads - 1) / block + 1;
  self->node.kernel.block[0] = block;
}

/* Finds the runs, which are chains of tasks in one block. A task of one block continues in the
 * block of its only predecessor, which saves a flag. */
static void find_runs(table *self) {
  for (uint32_t i = 0; i < self->count; i++) {
    member *each = &self->members[i];
    member *only =
        each->num_waits == 1 ? &self->members[self->waits->data[each->first_wait]] : NULL;
    each->next = NO_MEMBER;
    each->is_awaited = false;
    each->starts_run = !only || only->next != NO_MEMBER || only->blocks > 1 || each->blocks > 1;
    if (!each->starts_run) only->next = (uint8_t)i;
    for (uint32_t k = 0; each->starts_run && k < each->num_waits; k++)
      self->members[self->waits->data[each->first_wait + k]].is_awaited = true;
  }
}

static void lay_out(table *self) {
  uint64_t *words = words_of(self), blocks = 0;
  const size_t first_wait = 8 * (HEADER_WORDS + (size_t)self->count * (1 + self->entry_words));
  size_t next_wait = first_wait;
  uint8_t rows = 0;
  size_blocks(self);
  find_runs(self);
  for (uint32_t head = 0; head < self->count; head++) {
    if (!self->members[head].starts_run) continue;
    blocks += self->members[head].blocks;
    for (uint32_t i = head; i != NO_MEMBER; i = self->members[i].next) {
      member *each = &self->members[i];
      const uint64_t waits = each->starts_run ? each->num_waits : 0;
      each->row = rows++;
      words[HEADER_WORDS + each->row] =
          blocks | next_wait << 32 | waits << 48 | (uint64_t)each->is_awaited << 56;
      for (uint32_t k = 0; k < waits; k++)
        ((uint8_t *)words)[next_wait++] =
            self->members[self->waits->data[each->first_wait + k]].row;
      copy_entry(self, i);
    }
  }
  words[0] = next_wait > first_wait ? (uintptr_t)self->flags : 0;
  words[1] = self->count;
  self->node.kernel.grid[0] = (unsigned)blocks;
  self->is_laid_out = true;
}

const node_params *table_node(table *self) {
  if (!self->is_laid_out) lay_out(self);
  return &self->node;
}
