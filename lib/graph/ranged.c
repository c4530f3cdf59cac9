/* Ranged tasks whose body is source text. Each is a kernel around a template of ranges.cuh. */
#include "graph/blame.h"
#include "graph/body.h"
#include "graph/work.h"

#include <string.h>

static body_call ranged_new(const char *name, const uint64_t *count) {
  body_call self = {name, "include/tfcap/merged.cuh", true};
  body_call_pass(&self, "unsigned long long", "", count);
  return self;
}

static uint64_t count_of(const body_call *self) { return *(const uint64_t *)self->values[0].value; }

/* Passes an array to the template. `element` is the body's name for one of its elements, or NULL if
 * the array is the output. */
static tfcap_status pass_array(body_call *self, const char *type, const void *const *array,
                               const char *element) {
  if (!type) return FAIL(TFCAP_ERROR_INVALID, "an array's type is NULL");
  TRY(check_count(count_of(self), "elements"));
  if (count_of(self) && !*array) return FAIL(TFCAP_ERROR_INVALID, "an array is NULL");
  body_call_pass(self, type, "*", array);
  if (element)
    body_call_add_element(self, type, element);
  else
    self->result_type = type;
  return TFCAP_OK;
}

/* Whether the text may take an element's address. If in doubt, the answer is yes. */
static bool may_take_address(const char *text) {
  for (const char *sign = text ? strchr(text, '&') : NULL; sign; sign = strchr(sign + 1, '&'))
    if (sign[1] != '=') return true;
  return text && (strstr(text, "bitand") || strstr(text, "addressof") || strstr(text, "#include"));
}

static tfcap_status set_body(tfcap_task *task, body_call *self, const tfcap_body *given) {
  g_autoptr(compiled_body) compiled = NULL;
  SIZED_READ(tfcap_body, body, given);
  if (g_str_equal(self->name, "ranges::for_each") && !may_take_address(body.text) &&
      !may_take_address(body.declarations))
    self->name = "ranges::for_each_copy";
  TRY(body_call_compile(self, task, &body, &compiled));
  tfcap_launch launch = {sizeof launch, compiled->alone, .args = self->args, self->num_args};
  tfcap_size_for_range(&launch, count_of(self), g_str_equal(self->name, "ranges::for_each_index"));
  TRY(task_set_kernel(task, &launch, compiled->needs_own_launch ? NULL : compiled->merged));
  task->compiled = g_steal_pointer(&compiled);
  return TFCAP_OK;
}

/* The sizes are those that came closest to the bandwidth of a copy. Each element has its own thread
 * until the GPU is full, and beyond that a thread takes several elements at once. */
void tfcap_size_for_range(tfcap_launch *launch, uint64_t count, bool indices) {
  enum { BLOCKS_OF_A_FULL_GPU = 1024 };
  const uint64_t threads = indices ? 128 : 256, most_blocks = indices ? 1 << 20 : 1 << 15;
  const uint64_t one_each = count / threads + (count % threads != 0),
                 four_each = (one_each + 3) / 4;
  const uint64_t blocks = indices ? (count > 1 << 20 ? four_each : one_each)
                                  : MAX(four_each, MIN(one_each, BLOCKS_OF_A_FULL_GPU));
  launch->block[0] = (unsigned)CLAMP(count, 1, threads);
  launch->grid[0] = (unsigned)MIN(blocks, most_blocks);
  launch->block[1] = launch->block[2] = launch->grid[1] = launch->grid[2] = 1;
}

tfcap_status tfcap_count_indices(const tfcap_task *task, int64_t first, int64_t last, int64_t step,
                                 uint64_t *out) {
  REQUIRE(task);
  REQUIRE(out);
  if (step == 0 || (first != last && (step > 0) != (last > first)))
    return TASK_FAIL(task, TFCAP_ERROR_INVALID,
                     "steps of %" G_GINT64_FORMAT " do not lead from %" G_GINT64_FORMAT
                     " to %" G_GINT64_FORMAT,
                     step, first, last);
  /* Unsigned, because the distance may not fit a signed number. */
  uint64_t distance =
      step > 0 ? (uint64_t)last - (uint64_t)first : (uint64_t)first - (uint64_t)last;
  *out = distance ? (distance - 1) / (step > 0 ? (uint64_t)step : -(uint64_t)step) + 1 : 0;
  return TFCAP_OK;
}

tfcap_status tfcap_single_task(tfcap_task *task, const tfcap_body *body) {
  REQUIRE(task);
  const uint64_t count = 1;
  g_auto(body_call) self = ranged_new("ranges::single_task", &count);
  return task_blame(task, set_body(task, &self, body));
}

tfcap_status tfcap_for_each_index(tfcap_task *task, int64_t first, int64_t last, int64_t step,
                                  const tfcap_body *body) {
  uint64_t count = 0;
  TRY(tfcap_count_indices(task, first, last, step, &count));
  g_auto(body_call) self = ranged_new("ranges::for_each_index", &count);
  body_call_pass(&self, "int64_t", "", &first);
  body_call_pass(&self, "int64_t", "", &step);
  body_call_add_element(&self, "int64_t", "i");
  return task_blame(task, set_body(task, &self, body));
}

tfcap_status tfcap_for_each(tfcap_task *task, const char *type, void *items, uint64_t count,
                            const tfcap_body *body) {
  REQUIRE(task);
  const void *array = items;
  g_auto(body_call) self = ranged_new("ranges::for_each", &count);
  TRY(task_blame(task, pass_array(&self, type, &array, "&x")));
  return task_blame(task, set_body(task, &self, body));
}

static tfcap_status set_transform(tfcap_task *task, int inputs, const char *const *types,
                                  const void *const *arrays, uint64_t count,
                                  const tfcap_body *body) {
  static const char *const elements[] = {NULL, "x", "y"};
  g_auto(body_call) self =
      ranged_new(inputs == 1 ? "ranges::transform" : "ranges::transform2", &count);
  for (int i = 0; i <= inputs; i++) TRY(pass_array(&self, types[i], &arrays[i], elements[i]));
  return set_body(task, &self, body);
}

tfcap_status tfcap_transform(tfcap_task *task, const char *out_type, void *out, const char *x_type,
                             const void *x, uint64_t count, const tfcap_body *body) {
  REQUIRE(task);
  return task_blame(task, set_transform(task, 1, (const char *[]){out_type, x_type},
                                        (const void *[]){out, x}, count, body));
}

tfcap_status tfcap_transform2(tfcap_task *task, const char *out_type, void *out, const char *x_type,
                              const void *x, const char *y_type, const void *y, uint64_t count,
                              const tfcap_body *body) {
  REQUIRE(task);
  return task_blame(task, set_transform(task, 2, (const char *[]){out_type, x_type, y_type},
                                        (const void *[]){out, x, y}, count, body));
}
