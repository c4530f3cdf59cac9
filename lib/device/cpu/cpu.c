/* The CPU device itself, and its memory. */
#include "device/cpu/cpu.h"

#include "device/cpu/code.h"
#include "device/cpu/graph.h"
#include "device/cpu/kernel.h"
#include "device/cpu/stream.h"

#include <stdlib.h>
#include <string.h>

static void close_device(tfcap_device *device) {
  g_thread_pool_free(((cpu_device *)device)->helpers, FALSE, TRUE);
}

static tfcap_status alloc(tfcap_device *device G_GNUC_UNUSED, tfcap_memory kind G_GNUC_UNUSED,
                          size_t bytes, void **out) {
  if (posix_memalign(out, 256, bytes) != 0) return FAIL(TFCAP_ERROR_OUT_OF_MEMORY, "out of memory");
  memset(*out, 0, bytes);
  return TFCAP_OK;
}

static void free_memory(tfcap_device *device G_GNUC_UNUSED, tfcap_memory kind G_GNUC_UNUSED,
                        void *memory) {
  free(memory);
}

static tfcap_status pin(tfcap_device *device G_GNUC_UNUSED, void *memory G_GNUC_UNUSED,
                        size_t bytes G_GNUC_UNUSED) {
  return TFCAP_OK;
}

static void unpin(tfcap_device *device G_GNUC_UNUSED, void *memory G_GNUC_UNUSED) {}

static void *address(tfcap_device *device G_GNUC_UNUSED, const void *memory) {
  return (void *)memory;
}

static void *gather_ops(void *unused G_GNUC_UNUSED) {
  static device_ops ops = {.close = close_device,
                           .alloc = alloc,
                           .free = free_memory,
                           .pin = pin,
                           .unpin = unpin,
                           .address = address};
  cpu_code_ops(&ops);
  cpu_graph_ops(&ops);
  cpu_stream_ops(&ops);
  return &ops;
}

tfcap_status cpu_open(tfcap_device **out) {
  static GOnce ops = G_ONCE_INIT;
  cpu_device *self = g_new0(cpu_device, 1);
  self->base = (tfcap_device){.ops = g_once(&ops, gather_ops, NULL),
                              .backend = TFCAP_BACKEND_CPU,
                              .name = g_strdup_printf("CPU, %u threads", g_get_num_processors()),
                              .max_block = {1024, 1024, 64},
                              .max_grid = {G_MAXINT32, 65535, 65535},
                              .argument_bytes = 32764};
  self->helpers = cpu_helpers_new();
  *out = &self->base;
  return TFCAP_OK;
}
