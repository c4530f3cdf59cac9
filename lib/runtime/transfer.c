#include "runtime/transfer.h"

#include "runtime/tuning.h"

#include <string.h>

/* After a copy on the device, so that kernels can read the end of its last row as a whole word. */
enum { SPARE_BYTES = 3 };

void transfer_init(transfer *self, tfcap_device *device, tfcap_graph *graph, bool is_output) {
  *self = (transfer){device, graph, is_output, g_ptr_array_new()};
}

void transfer_clear(transfer *self) {
  for (span *each = self->spans; each < self->spans + TFCAP_MAX_PLANES; each++) {
    tfcap_free(self->device, TFCAP_MEMORY_DEVICE, each->on_device.data);
    tfcap_free(self->device, TFCAP_MEMORY_PINNED, each->staging.data);
  }
  g_clear_pointer(&self->kernels, g_ptr_array_unref);
}

/* Gives the bytes from the plane's first sample to its last. */
static tfcap_status check_plane(const media *described, int index, const tfcap_plane *plane,
                                size_t *extent) {
  size_t row_bytes = described->row_bytes[index], rows = described->rows[index];
  if (row_bytes == 0) return TFCAP_OK;
  if (!plane->data) return FAIL(TFCAP_ERROR_INVALID, "plane %d has no memory", index);
  if (plane->memory > TFCAP_MEMORY_DEVICE)
    return FAIL(TFCAP_ERROR_INVALID, "plane %d is in an unknown kind of memory", index);
  if (plane->stride > G_MAXINT)
    return FAIL(TFCAP_ERROR_INVALID, "the stride of plane %d is negative or too large", index);
  if (rows > 1 && plane->stride < row_bytes)
    return FAIL(TFCAP_ERROR_INVALID, "the stride of plane %d is %zu bytes, and a row has %zu",
                index, plane->stride, row_bytes);
  *extent = (rows - 1) * plane->stride + row_bytes;
  if (plane->bytes >= *extent) return TFCAP_OK;
  g_autofree char *text = media_to_text(described);
  return FAIL(TFCAP_ERROR_INVALID,
              "the buffer is too small: plane %d of %s needs %zu bytes, and has %zu", index, text,
              *extent, plane->bytes);
}

/* Whether a plane lies in the allocation of `first`, close enough behind to share its copy. */
static bool continues(const span *so_far, const tfcap_plane *first, const tfcap_plane *plane,
                      size_t extent) {
  size_t offset = (uintptr_t)plane->data - (uintptr_t)first->data;
  return plane->memory == first->memory && offset <= first->bytes &&
         extent <= first->bytes - offset && offset <= so_far->bytes + extent / 4 + 4096;
}

/* The copies share the bus anyway, and a graph without branches is the quickest to launch. */
static tfcap_status add_task(transfer *self, span *copied) {
  copied->task = tfcap_add(self->graph, self->is_output ? "download" : "upload");
  if (copied > self->spans) TRY(tfcap_precede(copied[-1].task, copied->task));
  for (guint i = 0; i < self->kernels->len; i++) {
    tfcap_task *kernel = self->kernels->pdata[i];
    TRY(self->is_output ? tfcap_precede(kernel, copied->task)
                        : tfcap_precede(copied->task, kernel));
  }
  return TFCAP_OK;
}

void transfer_use_kernel(transfer *self, copy_kernel chosen) {
  if (!self->spans->task) self->kernel = chosen;
}

tfcap_status transfer_follow(transfer *self, transfer *earlier) {
  if (!self->spans->task) TRY(add_task(self, self->spans));
  if (!earlier->spans->task) TRY(add_task(earlier, earlier->spans));
  return tfcap_follow(self->spans->task, earlier->spans->task);
}

/* Finds the span its memory, and stages an input. */
static tfcap_status ready(transfer *self, span *copied) {
  TRY(buffer_reserve(&copied->on_device, self->device, TFCAP_MEMORY_DEVICE,
                     copied->bytes ? MAX(copied->room, copied->bytes) + SPARE_BYTES : 0));
  if (!copied->staged) return TFCAP_OK;
  TRY(buffer_reserve(&copied->staging, self->device, TFCAP_MEMORY_PINNED, copied->bytes));
  if (!self->is_output) memcpy(copied->staging.data, copied->host, copied->bytes);
  return TFCAP_OK;
}

static SpanLayout ends_of(const span *copied) {
  if (!copied->bytes) return (SpanLayout){0};
  return (SpanLayout){(void *)(copied->staged ? copied->staging.data : copied->host),
                      (void *)(copied->on_device.data + copied->skipped), copied->bytes};
}

/* The caller's memory is set again even at the same address, which may be a new allocation. */
static bool is_set(const span *copied) {
  SpanLayout ends = ends_of(copied);
  return (copied->staged || !copied->bytes) && memcmp(&ends, &copied->set, sizeof ends) == 0;
}

static tfcap_status set_copy(transfer *self, span *copied) {
  SpanLayout ends = ends_of(copied);
  if (is_set(copied)) return TFCAP_OK;
  if (!copied->task) TRY(add_task(self, copied));
  TRY(self->is_output ? tfcap_memcpy(copied->task, ends.host, ends.device, ends.bytes)
                      : tfcap_memcpy(copied->task, ends.device, ends.host, ends.bytes));
  copied->set = ends;
  return TFCAP_OK;
}

/* TFCAP_AGAIN: kernels cannot reach the memory. */
static tfcap_status set_copy_kernel(transfer *self) {
  span *const first = self->spans + self->kernel.first, *const end = self->spans + TFCAP_MAX_PLANES;
  CopyLayout load = {.to_host = self->is_output};
  G_STATIC_ASSERT(G_N_ELEMENTS(load.spans) == TFCAP_MAX_PLANES);
  tfcap_arg arg = {sizeof arg, .value = &load, sizeof load};
  tfcap_launch launch = {sizeof launch, self->kernel.function, .block = {COPY_THREADS},
                         .args = &arg, 1};
  bool all_set = true;
  for (const span *each = first; each < end; each++) all_set = all_set && is_set(each);
  if (all_set) return TFCAP_OK;
  for (const span *each = first; each < end && each->bytes; each++) {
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
  for (int i = 0; i < TFCAP_MAX_PLANES; i++) TRY(ready(self, &self->spans[i]));
  for (int i = 0; i < TFCAP_MAX_PLANES; i++) {
    if (self->kernel.function && i == self->kernel.first) {
      tfcap_status status = set_copy_kernel(self);
      if (status != TFCAP_AGAIN) return status;
      self->kernel.function = NULL;
      for (int k = i; k < TFCAP_MAX_PLANES; k++) self->spans[k].set = (SpanLayout){0};
    }
    TRY(set_copy(self, &self->spans[i]));
  }
  return TFCAP_OK;
}

bool transfer_cuts(const media *described, const row_range *rows) {
  int height = described->info.height;
  return rows && described->format &&
         media_bytes(described) / (size_t)height * (size_t)(height - rows->end + rows->first) >=
             LEAST_CUT_BYTES;
}

static void cut(span *whole, const media *described, int index, size_t stride, row_range rows) {
  size_t sub_y = index ? (size_t)described->format->sub_y : 1;
  whole->room = whole->bytes;
  whole->skipped = (size_t)rows.first / sub_y * stride;
  whole->host += whole->skipped;
  /* Two fields may have a last row of chroma more than their frame would. */
  size_t end = ((size_t)rows.end + sub_y - 1) / sub_y + described->info.interlaced;
  whole->bytes = MIN(whole->room, end * stride) - whole->skipped;
}

tfcap_status transfer_prepare(transfer *self, const media *described, const tfcap_plane *planes,
                              const row_range *rows, tfcap_plane *out) {
  bool cuts = transfer_cuts(described, rows);
  span *span_of[TFCAP_MAX_PLANES] = {NULL}, *last = NULL;
  const tfcap_plane *first = NULL;
  for (span *each = self->spans; each < self->spans + TFCAP_MAX_PLANES; each++)
    each->host = NULL, each->bytes = each->skipped = each->room = 0, each->staged = false;
  for (int i = 0; i < described->num_planes; i++) {
    size_t extent = 0;
    TRY(check_plane(described, i, &planes[i], &extent));
    if (planes[i].memory == TFCAP_MEMORY_DEVICE || extent == 0) continue;
    if (!last || cuts || !continues(last, first, &planes[i], extent)) {
      last = last ? last + 1 : self->spans;
      first = &planes[i];
      last->host = first->data;
      last->staged = first->memory == TFCAP_MEMORY_PAGEABLE;
    }
    last->bytes = MAX(last->bytes, (size_t)((char *)planes[i].data - last->host) + extent);
    if (cuts) cut(last, described, i, planes[i].stride, *rows);
    span_of[i] = last;
  }
  TRY(set_copies(self));
  for (int i = 0; i < described->num_planes; i++) {
    out[i] = planes[i];
    if (described->row_bytes[i] == 0) out[i].data = NULL;
    if (!span_of[i]) continue;
    out[i].data = span_of[i]->on_device.data + span_of[i]->skipped +
                  ((char *)planes[i].data - span_of[i]->host);
    out[i].bytes += SPARE_BYTES;
  }
  return TFCAP_OK;
}

void transfer_count(const transfer *self, tfcap_filter_stats *stats) {
  for (const span *each = self->spans; each < self->spans + TFCAP_MAX_PLANES; each++) {
    stats->host_copies += each->bytes > 0;
    stats->staged_copies += each->staged;
    *(self->is_output ? &stats->downloaded_bytes : &stats->uploaded_bytes) += each->bytes;
  }
}

void transfer_finish(const transfer *self) {
  for (const span *each = self->spans; each < self->spans + TFCAP_MAX_PLANES; each++)
    if (each->staged) memcpy(each->host, each->staging.data, each->bytes);
}
