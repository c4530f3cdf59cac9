#include "runtime/side_data.h"

#include "codegen/kernel/layout.h"
#include "runtime/overlays.h"

#include <math.h>
#include <string.h>

enum { MAX_REGIONS = 65536, LEAST_CAPACITY = 4096 };

void side_data_clear(side_data *self, tfcap_device *device) {
  tfcap_free(device, TFCAP_MEMORY_PINNED, self->on_host.data);
  tfcap_free(device, TFCAP_MEMORY_DEVICE, self->on_device.data);
  g_clear_pointer(&self->overlays, g_array_unref);
}

static tfcap_status reserve(tfcap_task *task, buffer *memory, tfcap_memory kind, size_t bytes) {
  return buffer_reserve(memory, tfcap_graph_device(tfcap_task_graph(task)), kind,
                        MAX(bytes, LEAST_CAPACITY));
}

static tfcap_status set_copy(side_data *self, tfcap_task *task, void *to, const void *from,
                             size_t bytes) {
  TRY(tfcap_enable(task, true));
  if (to == self->set.to && from == self->set.from && bytes == self->set.bytes) return TFCAP_OK;
  TRY(tfcap_memcpy(task, to, from, bytes));
  self->set.to = to, self->set.from = from, self->set.bytes = bytes;
  return TFCAP_OK;
}

static tfcap_status read_array(const tfcap_frame *frame, size_t index, tfcap_array *out,
                               media *layout) {
  if (!frame->arrays) return FAIL(TFCAP_ERROR_INVALID, "the frame's arrays are NULL");
  TRY(sized_read(out, sizeof *out, (const char *)frame->arrays + index * frame->arrays->size,
                 "tfcap_array"));
  if (!out->name || !out->type || !out->rank)
    return FAIL(TFCAP_ERROR_INVALID, "array %zu of the frame has no name, type or rank", index + 1);
  tfcap_media described = {sizeof described, out->type, .rank = out->rank};
  memcpy(described.shape, out->shape, sizeof out->shape);
  TRY_AT(media_init(layout, &described), "the array '%s'", out->name);
  if (out->data || media_bytes(layout) == 0) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "the array '%s' has no data", out->name);
}

static tfcap_status wrong_array(const tfcap_array *given, const media *layout,
                                const char *expected) {
  g_autofree char *text = media_to_text(layout);
  return FAIL(TFCAP_ERROR_INVALID, "the array '%s' is %s, and has to be %s", given->name, text,
              expected);
}

static tfcap_status gather_extra(side_data *self, tfcap_task *task, const step *extra,
                                 const tfcap_frame *frame) {
  for (size_t i = 0; i < frame->num_arrays; i++) {
    tfcap_array given;
    media layout;
    TRY(read_array(frame, i, &given, &layout));
    if (!g_str_equal(given.name, extra->node->label)) continue;
    if (!media_same_coding(&layout, &extra->type.data) ||
        media_count(&layout) != media_count(&extra->type.data)) {
      g_autofree char *expected = media_to_text(&extra->type.data);
      return wrong_array(&given, &layout, expected);
    }
    self->bytes = media_bytes(&layout);
    TRY(reserve(task, &self->on_host, TFCAP_MEMORY_PINNED, self->bytes));
    memcpy(self->on_host.data, given.data, self->bytes);
    return TFCAP_OK;
  }
  return FAIL(TFCAP_ERROR_INVALID, "the frame brings no array '%s'", extra->node->label);
}

static bool has_label(const char *name, const term *label) {
  if (!g_str_has_prefix(name, TFCAP_REGIONS)) return false;
  const char *rest = name + strlen(TFCAP_REGIONS);
  return label ? *rest == '/' && g_str_equal(rest + 1, label->text) : !*rest || *rest == '/';
}

/* A region is there to be hidden, so one that is moved out of all bounds covers everything. */
static tfcap_status place_boxes(const tfcap_array *given, const step *picture, int item,
                                GArray *boxes) {
  for (const float *at = given->data, *end = at + 4 * given->shape[0]; at < end; at += 4) {
    double box[] = {(double)at[0], (double)at[1], (double)at[2], (double)at[3]};
    if (!isfinite(box[0] + box[1] + box[2] + box[3]) || box[2] < 0 || box[3] < 0)
      return FAIL(TFCAP_ERROR_INVALID, "a box of '%s' is not finite, or has a negative size",
                  given->name);
    if (box[2] == 0 || box[3] == 0) continue;
    if (boxes->len == MAX_REGIONS)
      return FAIL(TFCAP_ERROR_LIMIT, "the frame is past the limit of %d regions", MAX_REGIONS);
    BoxLayout placed = {0, 0, (float)picture->type.width, (float)picture->type.height};
    if (tfcap_map_box(step_origin(picture, item)->transform, false, box) &&
        fabs(box[0]) + fabs(box[1]) + box[2] + box[3] < 1e30)
      placed = (BoxLayout){(float)box[0], (float)box[1], (float)box[2], (float)box[3]};
    g_array_append_val(boxes, placed);
  }
  return TFCAP_OK;
}

/* They are those of the input that the stage's picture is made from. */
static tfcap_status gather_regions(side_data *self, tfcap_task *task, const bindings *memory,
                                   const step *user) {
  const step *picture = step_input(&memory->plan->ir, user, 0);
  const step *input = ir_step(&memory->plan->ir, picture->type.origin.source);
  const tfcap_frame *frame = &endpoints_source(memory->ends, input, memory->item)->frame;
  const term *label = user->values[stage_find_regions(user->node->stage)].term;
  g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(BoxLayout));
  for (size_t i = 0; i < frame->num_arrays; i++) {
    tfcap_array given;
    media layout;
    TRY(read_array(frame, i, &given, &layout));
    if (!has_label(given.name, label)) continue;
    if (!g_str_equal(given.type, "float32") || given.rank != 2 || given.shape[1] != 4)
      return wrong_array(&given, &layout, "float32[N, 4]");
    if (given.shape[0]) TRY(place_boxes(&given, picture, memory->item, boxes));
  }
  self->bytes = boxes->len * sizeof(BoxLayout);
  TRY(reserve(task, &self->on_host, TFCAP_MEMORY_PINNED, self->bytes));
  if (self->bytes) memcpy(self->on_host.data, boxes->data, self->bytes);
  return TFCAP_OK;
}

/* A subtitle stays for many frames, so only a change is uploaded. Otherwise the copy has no work. */
static tfcap_status upload_overlays(side_data *self, tfcap_task *task, const bindings *memory,
                                    const op *upload) {
  g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(tfcap_overlay));
  TRY(overlays_list(clock_of(memory, upload->step),
                    port_media(ir_port(&memory->plan->ir, DEFAULT_INPUT)), list));
  const bool is_there = self->has_launched && overlays_equal(self->overlays, list);
  self->has_launched = false;
  self->bytes = is_there ? 0 : MAX(overlays_bytes(list), sizeof(OverlayLayout));
  TRY(reserve(task, &self->on_host, TFCAP_MEMORY_PINNED, self->bytes));
  TRY(reserve(task, &self->on_device, TFCAP_MEMORY_DEVICE, self->bytes));
  if (!is_there) overlays_write(list, self->on_host.data);
  *locate_port(memory, upload->port) = (tfcap_plane){
      self->on_device.data, .bytes = list->len * sizeof(OverlayLayout), TFCAP_MEMORY_DEVICE};
  g_clear_pointer(&self->overlays, g_array_unref);
  self->overlays = g_steal_pointer(&list);
  return set_copy(self, task, self->on_device.data, self->on_host.data, self->bytes);
}

tfcap_status side_data_upload(side_data *self, tfcap_task *task, const bindings *memory,
                              const op *upload) {
  const ir *program = &memory->plan->ir;
  if (upload->step == program->overlays) return upload_overlays(self, task, memory, upload);
  TRY(ir_port(program, upload->port)->kind == TFCAP_PORT_EXTRA
          ? gather_extra(self, task, upload->step, clock_of(memory, upload->step))
          : gather_regions(self, task, memory, upload->step));
  TRY(reserve(task, &self->on_device, TFCAP_MEMORY_DEVICE, self->bytes));
  *locate_port(memory, upload->port) =
      (tfcap_plane){self->on_device.data, self->bytes, self->bytes, TFCAP_MEMORY_DEVICE};
  /* A node that is made without work cannot be given any later, so it always copies something. */
  return set_copy(self, task, self->on_device.data, self->on_host.data,
                  MAX(self->bytes, sizeof(BoxLayout)));
}

tfcap_status side_data_rest(side_data *self, tfcap_task *task) {
  self->bytes = 0;
  if (!self->set.bytes) {
    TRY(reserve(task, &self->on_host, TFCAP_MEMORY_PINNED, 0));
    TRY(reserve(task, &self->on_device, TFCAP_MEMORY_DEVICE, 0));
    TRY(set_copy(self, task, self->on_device.data, self->on_host.data, sizeof(BoxLayout)));
  }
  return tfcap_enable(task, false);
}

tfcap_status side_data_report(side_data *self, tfcap_task *task, const bindings *memory,
                              const op *reported) {
  tfcap_plane planes[TFCAP_MAX_PLANES];
  locate_planes(memory, reported, planes);
  self->media = reported->data->info;
  self->bytes = media_bytes(reported->data);
  TRY(reserve(task, &self->on_host, TFCAP_MEMORY_PINNED, self->bytes));
  /* The caller's memory may be a new allocation at an old address. */
  if ((reported->storage == STORAGE_PORT && reported->kind != OP_UPLOAD) ||
      reported->borrows != BORROWS_NEVER)
    self->set.to = NULL;
  return set_copy(self, task, self->on_host.data, planes[0].data, self->bytes);
}
