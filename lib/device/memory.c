/* Allocates and registers a device's memory, and counts its bytes. Each block keeps its device
 * alive. */
#include "device/device.h"

#include "log.h"

typedef struct {
  tfcap_memory kind;
  bool registered; /* It is the caller's own memory. */
  size_t bytes;
} block;

static uint64_t *held(tfcap_device *device, tfcap_memory kind) {
  return kind == TFCAP_MEMORY_PINNED ? &device->counters.pinned_bytes
                                     : &device->counters.device_bytes;
}

static tfcap_status reserve(tfcap_device *device, tfcap_memory kind, size_t bytes) {
  const char *name = kind == TFCAP_MEMORY_PINNED ? "TFCAP_MAX_PINNED_MIB" : "TFCAP_MAX_DEVICE_MIB";
  const char *setting = g_getenv(name);
  guint64 most = G_MAXUINT32;
  if (setting && !g_ascii_string_to_unsigned(setting, 10, 0, G_MAXUINT32, &most, NULL))
    return FAIL(TFCAP_ERROR_INVALID, "%s is not a whole number", name);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&device->lock);
  if (setting && (bytes > most << 20 || *held(device, kind) + bytes > most << 20))
    return FAIL(TFCAP_ERROR_OUT_OF_MEMORY, "out of memory: %s is %s", name, setting);
  *held(device, kind) += bytes;
  return TFCAP_OK;
}

/* Ends a reservation. If `status` is TFCAP_OK, the block is recorded, and otherwise its bytes are
 * no longer counted. */
static tfcap_status settle(tfcap_device *device, block reserved, tfcap_status status,
                           void *memory) {
  g_mutex_lock(&device->lock);
  if (status == TFCAP_OK)
    g_hash_table_insert(device->blocks, memory, g_memdup2(&reserved, sizeof reserved));
  else
    *held(device, reserved.kind) -= reserved.bytes;
  g_mutex_unlock(&device->lock);
  if (status == TFCAP_OK) tfcap_device_ref(device);
  return status;
}

static const char *describe(block which) {
  if (which.registered) return "registered memory";
  if (which.kind == TFCAP_MEMORY_PINNED) return "pinned memory from tfcap_alloc";
  return which.kind == TFCAP_MEMORY_DEVICE ? "device memory from tfcap_alloc" : "pageable memory";
}

static tfcap_status remove_block(tfcap_device *device, block expected, void *memory) {
  if (!device) return FAIL(TFCAP_ERROR_INVALID, "device is NULL");
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&device->lock);
  const block *found = g_hash_table_lookup(device->blocks, memory);
  if (!found)
    return FAIL(TFCAP_ERROR_INVALID, "%p is not the start of any %s on this device", memory,
                describe(expected));
  if (found->kind != expected.kind || found->registered != expected.registered)
    return FAIL(TFCAP_ERROR_INVALID, "%p is %s, not %s", memory, describe(*found),
                describe(expected));
  *held(device, found->kind) -= found->bytes;
  g_hash_table_remove(device->blocks, memory);
  return TFCAP_OK;
}

/* The calls that give memory back return no status, so their misuse is also logged. */
static bool forget(const char *caller, tfcap_device *device, block expected, void *memory) {
  if (remove_block(device, expected, memory) == TFCAP_OK) return true;
  error_prefix("%s", caller);
  LOG(ERROR, "device", "%s", tfcap_last_error());
  return false;
}

static tfcap_status allocate(tfcap_device *device, tfcap_memory kind, size_t bytes, void **out) {
  TRY(reserve(device, kind, bytes));
  tfcap_status status = device->ops->alloc(device, kind, bytes, out);
  return settle(device, (block){kind, false, bytes}, status, *out);
}

tfcap_status tfcap_alloc(tfcap_device *device, tfcap_memory kind, size_t bytes, void **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(device);
  if (kind != TFCAP_MEMORY_PINNED && kind != TFCAP_MEMORY_DEVICE)
    return FAIL(TFCAP_ERROR_INVALID, "tfcap_alloc gives pinned or device memory only");
  if (bytes == 0) return TFCAP_OK;
  TRY_AT(allocate(device, kind, bytes, out), "allocating %zu bytes of %s memory", bytes,
         kind == TFCAP_MEMORY_PINNED ? "pinned" : "device");
  return TFCAP_OK;
}

void tfcap_free(tfcap_device *device, tfcap_memory kind, void *memory) {
  if (!memory || !forget(__func__, device, (block){kind}, memory)) return;
  device->ops->free(device, kind, memory);
  tfcap_device_unref(device);
}

tfcap_status tfcap_register(tfcap_device *device, void *memory, size_t bytes) {
  REQUIRE(device);
  REQUIRE(memory);
  g_mutex_lock(&device->lock);
  bool known = g_hash_table_contains(device->blocks, memory);
  g_mutex_unlock(&device->lock);
  if (known) return FAIL(TFCAP_ERROR_INVALID, "the memory is pinned already");
  TRY(reserve(device, TFCAP_MEMORY_PINNED, bytes));
  return settle(device, (block){TFCAP_MEMORY_PINNED, true, bytes},
                device->ops->pin(device, memory, bytes), memory);
}

void tfcap_unregister(tfcap_device *device, void *memory) {
  if (!memory || !forget(__func__, device, (block){TFCAP_MEMORY_PINNED, true}, memory)) return;
  device->ops->unpin(device, memory);
  tfcap_device_unref(device);
}

void *tfcap_device_address(tfcap_device *device, const void *memory, size_t bytes) {
  if (!device || !memory || !bytes || bytes > UINTPTR_MAX - (uintptr_t)memory) return NULL;
  char *first = device->ops->address(device, memory);
  return first &&
                 device->ops->address(device, (const char *)memory + bytes - 1) == first + bytes - 1
             ? first
             : NULL;
}
