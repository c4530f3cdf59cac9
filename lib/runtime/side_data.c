#include "runtime/side_data.h"

#include "codegen/kernel/layout.h"
#include "runtime/frame_arrays.h"
#include "runtime/overlays.h"
#include "runtime/regions.h"

#include <string.h>

enum { LEAST_CAPACITY = 4096 };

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

static tfcap_status gather_extra(side_data *self, tfcap_task *task, const step *extra,
                                 const tfcap_frame *frame) {
  for (size_t i = 0; i < frame->num_arrays; i++) {
    tfcap_array given;
    media layout;
    TRY(frame_read_array(frame, i, &given, &layout));
    if (!g_str_equal(given.name, extra->node->label)) continue;
    if (!media_same_coding(&layout, &extra->type.data) ||
        media_count(&layout) != media_count(&extra->type.data)) {
      g_autofree char *expected = media_to_text(&extra->type.data);
      return refuse_array(&given, &layout, expected);
    }
    self->bytes = media_bytes(&layout);
    TRY(reserve(task, &self->on_host, TFCAP_MEMORY_PINNED, self->bytes));
    memcpy(self->on_host.data, given.data, self->bytes);
    return TFCAP_OK;
  }
  return FAIL(TFCAP_ERROR_INVALID, "the frame brings no array '%s'", extra->node->label);
}

static tfcap_status gather_regions(side_data *self, tfcap_task *task, const bindings *memory,
                                   const step *user) {
  g_autoptr(GByteArray) gathered = g_byte_array_new();
  TRY((stage_is(step_stage(user), STAGE_BOXES) ? regions_as_boxes
                                               : regions_in_picture)(memory, user, gathered));
  self->bytes = gathered->len;
  TRY(reserve(task, &self->on_host, TFCAP_MEMORY_PINNED, self->bytes));
  if (self->bytes) memcpy(self->on_host.data, gathered->data, self->bytes);
  return TFCAP_OK;
}

/* A subtitle stays for many frames, so only a change is uploaded. Otherwise the copy has no
 * work. */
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
  /* A task that starts without work gets an empty node, which no update can turn into a copy. So
   * this always copies something. */
  return set_copy(self, task, self->on_device.data, self->on_host.data,
                  MAX(self->bytes, sizeof(BoxLayout)));
}

tfcap_status side_data_switch_off(side_data *self, tfcap_task *task) {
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
  self->media = reported->data->info;
  self->bytes = media_bytes(reported->data);
  TRY(reserve(task, &self->on_host, TFCAP_MEMORY_PINNED, self->bytes));
  /* The caller's memory may be a new allocation at an old address. */
  if ((reported->storage == STORAGE_PORT && reported->kind != OP_UPLOAD) ||
      reported->borrows != BORROWS_NEVER)
    self->set.to = NULL;
  return set_copy(self, task, self->on_host.data, locate_array(memory, reported), self->bytes);
}
