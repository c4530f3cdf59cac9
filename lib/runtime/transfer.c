#include "runtime/transfer.h"

#include "log.h"
#include "runtime/planes.h"
#include "runtime/segments.h"
#include "runtime/tuning.h"

#include <string.h>

/* A device buffer has this much room after the data, so that kernels can read the end of the last
 * row as a whole word. */
enum { SPARE_BYTES = 3 };

void transfer_init(transfer *self, tfcap_device *device, tfcap_graph *graph, bool is_output) {
  *self = (transfer){device, graph, is_output, g_ptr_array_new()};
}

void transfer_clear(transfer *self) {
  for (span *each = self->spans; each < self->spans + MAX_SPANS; each++) {
    tfcap_free(self->device, TFCAP_MEMORY_DEVICE, each->on_device.data);
    tfcap_free(self->device, TFCAP_MEMORY_PINNED, each->staging.data);
  }
  g_clear_pointer(&self->kernels, g_ptr_array_unref);
}

static bool is_staged(const span *copied) {
  return copied->bytes && copied->memory == TFCAP_MEMORY_PAGEABLE;
}

/* Whether a plane lies in the allocation of `first`, close enough behind to share its copy. */
static bool continues(const span *so_far, const tfcap_plane *first, const tfcap_plane *plane,
                      size_t length) {
  size_t offset = (uintptr_t)plane->data - (uintptr_t)first->data;
  return plane->memory == first->memory && offset <= first->bytes &&
         length <= first->bytes - offset && offset <= so_far->bytes + length / 4 + 4096;
}

/* The copies share the bus anyway, and a graph without branches is the quickest to launch. */
static tfcap_status add_task(transfer *self, span *copied) {
  copied->task = tfcap_add(self->graph, self->is_output ? "download" : "upload");
  if (copied > self->spans) TRY(tfcap_precede(copied[-1].task, copied->task));
  for (guint i = 0; i < self->kernels->len; i++) {
    tfcap_task *kernel = self->kernels->pdata[i];
    TRY(self->is_output ? segments_precede(kernel, copied->task)
                        : segments_precede(copied->task, kernel));
  }
  return TFCAP_OK;
}

void transfer_use_kernel(transfer *self, copy_kernel chosen) {
  if (!self->spans->task) self->kernel = chosen;
}

tfcap_status transfer_add_task(transfer *self) {
  return self->spans->task ? TFCAP_OK : add_task(self, self->spans);
}

tfcap_status transfer_precede(const transfer *self, const transfer *output) {
  for (const span *each = self->spans; each < self->spans + MAX_SPANS && each->task; each++)
    for (guint i = 0; i < output->kernels->len; i++)
      TRY(segments_precede(each->task, output->kernels->pdata[i]));
  return TFCAP_OK;
}

tfcap_status transfer_follow(transfer *self, transfer *earlier) {
  TRY(transfer_add_task(self));
  TRY(transfer_add_task(earlier));
  return tfcap_follow(self->spans->task, earlier->spans->task);
}

/* Reserves the span's buffers, and stages an input. */
static tfcap_status ready(transfer *self, span *copied) {
  TRY(buffer_reserve(&copied->on_device, self->device, TFCAP_MEMORY_DEVICE,
                     copied->bytes && !copied->into ? MAX(copied->room, copied->bytes) + SPARE_BYTES
                                                    : 0));
  if (!is_staged(copied)) return TFCAP_OK;
  TRY(buffer_reserve(&copied->staging, self->device, TFCAP_MEMORY_PINNED, copied->bytes));
  if (!self->is_output) memcpy(copied->staging.data, copied->given, copied->bytes);
  return TFCAP_OK;
}

static SpanLayout ends_of(const span *copied) {
  if (!copied->bytes) return (SpanLayout){0};
  const span *owner = copied->into ? copied->into : copied;
  return (SpanLayout){(void *)(is_staged(copied) ? copied->staging.data : copied->given),
                      (void *)(owner->on_device.data + copied->skipped), copied->bytes};
}

/* Whether the span's task needs no update. A copy of the caller's memory is updated even at the
 * same address, which may belong to a new allocation. */
static bool is_set(const span *copied) {
  SpanLayout ends = ends_of(copied);
  return (is_staged(copied) || !copied->bytes) && memcmp(&ends, &copied->set, sizeof ends) == 0;
}

static tfcap_status set_ends(transfer *self, span *copied, SpanLayout ends) {
  if (!copied->task) TRY(add_task(self, copied));
  return self->is_output ? tfcap_memcpy(copied->task, ends.host, ends.device, ends.bytes)
                         : tfcap_memcpy(copied->task, ends.device, ends.host, ends.bytes);
}

static tfcap_status set_copy(transfer *self, span *copied) {
  SpanLayout ends = ends_of(copied);
  if (is_set(copied)) return TFCAP_OK;
  TRY(set_ends(self, copied, ends));
  copied->set = ends;
  return tfcap_enable(copied->task, true);
}

int transfer_count_tasks(const transfer *self) {
  int count = 0;
  while (count < MAX_SPANS && self->spans[count].task) count++;
  return count;
}

tfcap_status transfer_switch_off_unused(transfer *self, int count, SpanLayout spare) {
  for (span *each = self->spans; each < self->spans + count; each++) {
    if (each->bytes || (each->task && !tfcap_task_is_enabled(each->task))) continue;
    TRY(set_ends(self, each, spare));
    each->set = (SpanLayout){0};
    TRY(tfcap_enable(each->task, false));
  }
  return TFCAP_OK;
}

void transfer_skip(transfer *self) {
  for (span *each = self->spans; each < self->spans + MAX_SPANS; each++)
    each->bytes = each->skipped = each->room = 0, each->into = NULL;
}

/* Returns TFCAP_AGAIN if kernels cannot reach the memory, or if there are too many spans for one
 * launch. */
static tfcap_status set_copy_kernel(transfer *self) {
  span *const first = self->spans + self->kernel.first, *const end = self->spans + MAX_SPANS;
  CopyLayout load = {.to_host = self->is_output};
  tfcap_arg arg = {sizeof arg, .value = &load, sizeof load};
  tfcap_launch launch = {sizeof launch, self->kernel.function, .block = {COPY_THREADS},
                         .args = &arg, 1};
  bool all_set = true;
  for (const span *each = first; each < end; each++) all_set = all_set && is_set(each);
  if (all_set) return TFCAP_OK;
  for (const span *each = first; each < end && each->bytes; each++) {
    if (launch.grid[1] == G_N_ELEMENTS(load.spans)) return TFCAP_AGAIN;
    SpanLayout *ends = &load.spans[launch.grid[1]++];
    *ends = ends_of(each);
    ends->host = tfcap_device_address(self->device, ends->host, ends->bytes);
    if (!ends->host) return TFCAP_AGAIN;
    launch.grid[0] = (self->kernel.blocks - 1) / launch.grid[1] + 1;
  }
  if (!first->task) TRY(add_task(self, first));
  TRY(tfcap_kernel(first->task, &launch));
  for (span *each = first; each < end; each++) each->set = ends_of(each);
  return TFCAP_OK;
}

static tfcap_status set_copies(transfer *self) {
  for (int i = 0; i < MAX_SPANS; i++) TRY(ready(self, &self->spans[i]));
  for (int i = 0; i < MAX_SPANS; i++) {
    if (self->kernel.function && i == self->kernel.first) {
      tfcap_status status = set_copy_kernel(self);
      if (status != TFCAP_AGAIN) return status;
      LOG(DEBUG, "filter", "the copy kernel cannot take this frame, so its slot uses copy nodes");
      self->kernel.function = NULL;
      for (int k = i; k < MAX_SPANS; k++) self->spans[k].set = (SpanLayout){0};
    }
    TRY(set_copy(self, &self->spans[i]));
  }
  return TFCAP_OK;
}

size_t transfer_room(const media *described) {
  return media_bytes(described) + (size_t)described->num_planes * SPARE_BYTES;
}

bool transfer_cuts(const media *described, const row_range *rows) {
  int height = described->info.height;
  return rows && described->format && !described->info.alternate &&
         media_bytes(described) / (size_t)height * (size_t)(height - rows->end + rows->first) >=
             LEAST_CUT_BYTES;
}

static void cut(span *whole, const media *described, int index, size_t stride, row_range rows) {
  size_t sub_y = (size_t)format_plane_sub_y(described->format, index);
  whole->room = whole->bytes;
  whole->skipped = (size_t)rows.first / sub_y * stride;
  whole->given += whole->skipped;
  /* Two fields may have a last row of chroma more than their frame would. */
  size_t end = ((size_t)rows.end + sub_y - 1) / sub_y + described->info.interlaced;
  whole->bytes = MIN(whole->room, end * stride) - whole->skipped;
}

static span *start_span(span *next, const tfcap_plane *plane) {
  next->given = plane->data;
  next->memory = plane->memory;
  return next;
}

/* Makes room for the last row, which the caller's plane lacks. For an input, a further span fills
 * that row with the row before it in the same field. */
static span *add_missing_row(const transfer *self, span *own, const media *described, int index,
                             const tfcap_plane *plane) {
  const size_t last = described->rows[index] - 1;
  own->room = own->bytes + plane->stride;
  if (self->is_output) return own;
  span *added = start_span(own + 1, plane);
  added->given += (last > 1 ? last - 2 : 0) * plane->stride;
  added->bytes = described->row_bytes[index];
  added->skipped = last * plane->stride;
  added->into = own;
  return added;
}

/* Leaves `span_of` NULL for the planes that are used where they are. */
static void lay_out_spans(transfer *self, const media *described, const tfcap_plane *planes,
                          const plane_extent *extents, const row_range *rows, bool detached,
                          span **span_of) {
  bool lacks_rows = false;
  for (int i = 0; i < described->num_planes; i++) lacks_rows = lacks_rows || extents[i].lacks_row;
  const bool cuts = !lacks_rows && transfer_cuts(described, rows);
  const tfcap_plane *first = NULL;
  span *last = NULL;
  transfer_skip(self);
  for (int i = 0; i < described->num_planes; i++) {
    const bool stays =
        planes[i].memory == TFCAP_MEMORY_DEVICE && !detached && !extents[i].lacks_row;
    if (stays || extents[i].bytes == 0) continue;
    if (!last || cuts || lacks_rows || !continues(last, first, &planes[i], extents[i].bytes)) {
      first = &planes[i];
      last = start_span(last ? last + 1 : self->spans, first);
    }
    span_of[i] = last;
    last->bytes =
        MAX(last->bytes, (size_t)((char *)planes[i].data - last->given) + extents[i].bytes);
    if (cuts) cut(last, described, i, planes[i].stride, *rows);
    if (extents[i].lacks_row) last = add_missing_row(self, last, described, i, &planes[i]);
  }
}

tfcap_status transfer_prepare(transfer *self, const media *described, const tfcap_plane *planes,
                              const row_range *rows, bool detached, tfcap_plane *out) {
  plane_extent extents[TFCAP_MAX_PLANES];
  span *span_of[TFCAP_MAX_PLANES] = {NULL};
  TRY(planes_measure(described, planes, extents));
  lay_out_spans(self, described, planes, extents, rows,
                detached || !planes_are_aligned(described, planes), span_of);
  TRY(set_copies(self));
  for (int i = 0; i < described->num_planes; i++) {
    out[i] = planes[i];
    if (described->row_bytes[i] == 0) out[i].data = NULL;
    if (!span_of[i]) continue;
    out[i].data = span_of[i]->on_device.data + span_of[i]->skipped +
                  ((char *)planes[i].data - span_of[i]->given);
    out[i].bytes = MAX(out[i].bytes, span_of[i]->room) + SPARE_BYTES;
  }
  return TFCAP_OK;
}

void transfer_count(const transfer *self, tfcap_filter_stats *stats) {
  for (const span *each = self->spans; each < self->spans + MAX_SPANS; each++) {
    if (each->memory == TFCAP_MEMORY_DEVICE) continue;
    stats->host_copies += each->bytes > 0;
    stats->staged_copies += is_staged(each);
    *(self->is_output ? &stats->downloaded_bytes : &stats->uploaded_bytes) += each->bytes;
  }
}

void transfer_finish(const transfer *self) {
  for (const span *each = self->spans; each < self->spans + MAX_SPANS; each++)
    if (is_staged(each)) memcpy(each->given, each->staging.data, each->bytes);
}
