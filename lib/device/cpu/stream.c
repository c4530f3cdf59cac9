#include "device/cpu/stream.h"

#include "device/cpu/kernel.h"

#include <string.h>

/* Each recording of the event takes the next ticket. A wait ends when the latest ticket that was
 * issued before it has completed. */
typedef struct {
  GMutex lock;
  GCond reached;
  uint64_t issued, completed;
  int64_t completed_us;
} cpu_event;

typedef struct {
  size_t count;
  struct step {
    cpu_work *work;
    ptrdiff_t jump;
    uint64_t ticket;
  } steps[];
} batch;

static tfcap_status event_new(tfcap_device *device G_GNUC_UNUSED, unsigned flags G_GNUC_UNUSED,
                              device_event **out) {
  cpu_event *event = g_atomic_rc_box_new0(cpu_event);
  g_mutex_init(&event->lock);
  g_cond_init(&event->reached);
  *out = (device_event *)event;
  return TFCAP_OK;
}

static void event_clear(void *data) {
  cpu_event *event = data;
  g_mutex_clear(&event->lock);
  g_cond_clear(&event->reached);
}

static cpu_event *event_ref(cpu_event *event) { return g_atomic_rc_box_acquire(event); }
static void event_unref(cpu_event *event) { g_atomic_rc_box_release_full(event, event_clear); }

static void event_free(tfcap_device *device G_GNUC_UNUSED, device_event *event) {
  event_unref((cpu_event *)event);
}

static uint64_t take_ticket(cpu_event *event, bool fresh) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&event->lock);
  return fresh ? ++event->issued : event->issued;
}

static void complete(cpu_event *event, uint64_t ticket) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&event->lock);
  event->completed = MAX(event->completed, ticket);
  event->completed_us = g_get_monotonic_time();
  g_cond_broadcast(&event->reached);
}

static void await(cpu_event *event, uint64_t ticket) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&event->lock);
  while (event->completed < ticket) g_cond_wait(&event->reached, &event->lock);
}

static tfcap_status event_poll(tfcap_device *device G_GNUC_UNUSED, device_event *handle) {
  cpu_event *event = (cpu_event *)handle;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&event->lock);
  return event->completed == event->issued ? TFCAP_OK : TFCAP_AGAIN;
}

static tfcap_status event_wait(tfcap_device *device G_GNUC_UNUSED, device_event *event) {
  await((cpu_event *)event, take_ticket((cpu_event *)event, false));
  return TFCAP_OK;
}

static tfcap_status event_elapsed(tfcap_device *device G_GNUC_UNUSED, device_event *from,
                                  device_event *to, uint64_t *ns) {
  *ns = (uint64_t)(((cpu_event *)to)->completed_us - ((cpu_event *)from)->completed_us) * 1000;
  return TFCAP_OK;
}

static bool has_event(const node_params *params) {
  return params->kind == NODE_RECORD || params->kind == NODE_WAIT;
}

cpu_work *cpu_work_new(const node_params *params) {
  cpu_work *work = g_atomic_rc_box_new(cpu_work);
  work->params = *params;
  if (params->kind == NODE_KERNEL)
    work->params.kernel.args = g_memdup2(params->kernel.args, params->kernel.function->args_bytes);
  if (has_event(params)) event_ref((cpu_event *)params->event);
  return work;
}

static void work_clear(void *data) {
  node_params *params = &((cpu_work *)data)->params;
  if (params->kind == NODE_KERNEL) g_free(params->kernel.args);
  if (has_event(params)) event_unref((cpu_event *)params->event);
}

void cpu_work_unref(void *work) { g_atomic_rc_box_release_full(work, work_clear); }

static void run_step(const struct step *step) {
  const node_params *params = &step->work->params;
  switch (params->kind) {
  case NODE_COPY: memmove(params->copy.dst, params->copy.src, params->copy.bytes); break;
  case NODE_FILL: memset(params->fill.dst, params->fill.value, params->fill.bytes); break;
  case NODE_HOST: params->host.fn(params->host.data); break;
  case NODE_KERNEL: cpu_run_kernel(params); break;
  case NODE_RECORD: complete((cpu_event *)params->event, step->ticket); break;
  case NODE_WAIT: await((cpu_event *)params->event, step->ticket); break;
  default: break;
  }
}

static bool jumps(const struct step *step) {
  if (!step->jump || !step->work) return step->jump;
  return *(const unsigned *)(uintptr_t)step->work->params.conditional.condition == 0;
}

static void run_batch(void *data, void *unused G_GNUC_UNUSED) {
  g_autofree batch *self = data;
  for (const struct step *step = self->steps; step < self->steps + self->count;
       step += jumps(step) ? step->jump : 1)
    if (step->work) run_step(step);
  for (size_t i = 0; i < self->count; i++) g_clear_pointer(&self->steps[i].work, cpu_work_unref);
}

void cpu_stream_push(tfcap_stream stream, const cpu_step *steps, size_t count) {
  batch *self = g_malloc(sizeof *self + count * sizeof *self->steps);
  self->count = count;
  for (size_t i = 0; i < count; i++) {
    cpu_work *work = steps[i].work;
    self->steps[i] = (struct step){work ? g_atomic_rc_box_acquire(work) : NULL, steps[i].jump};
    if (work && has_event(&work->params))
      self->steps[i].ticket =
          take_ticket((cpu_event *)work->params.event, work->params.kind == NODE_RECORD);
  }
  g_thread_pool_push((GThreadPool *)stream, self, NULL);
}

static tfcap_status push_event(tfcap_stream stream, node_kind kind, device_event *event) {
  cpu_work *work = cpu_work_new(&(node_params){kind, .event = event});
  cpu_stream_push(stream, &(cpu_step){work}, 1);
  cpu_work_unref(work);
  return TFCAP_OK;
}

static tfcap_status event_record(tfcap_device *device G_GNUC_UNUSED, device_event *event,
                                 tfcap_stream stream) {
  return push_event(stream, NODE_RECORD, event);
}

static tfcap_status stream_wait(tfcap_device *device G_GNUC_UNUSED, tfcap_stream stream,
                                device_event *event) {
  return push_event(stream, NODE_WAIT, event);
}

static tfcap_status stream_new(tfcap_device *device G_GNUC_UNUSED, tfcap_stream *out) {
  *out = (tfcap_stream)g_thread_pool_new(run_batch, NULL, 1, FALSE, NULL);
  return TFCAP_OK;
}

static void stream_free(tfcap_device *device G_GNUC_UNUSED, tfcap_stream stream) {
  g_thread_pool_free((GThreadPool *)stream, FALSE, TRUE);
}

static tfcap_status stream_check(tfcap_device *device G_GNUC_UNUSED, tfcap_stream stream) {
  return stream ? FAIL(TFCAP_ERROR_INVALID, "the CPU device takes NULL for a stream") : TFCAP_OK;
}

void cpu_stream_ops(device_ops *ops) {
  ops->stream_new = stream_new;
  ops->stream_free = stream_free;
  ops->stream_wait = stream_wait;
  ops->stream_check = stream_check;
  ops->event_new = event_new;
  ops->event_free = event_free;
  ops->event_record = event_record;
  ops->event_poll = event_poll;
  ops->event_wait = event_wait;
  ops->event_elapsed = event_elapsed;
}
