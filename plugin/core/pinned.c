#include "pinned.h"

#include "error.h"
#include "log.h"

#define GST_CAT_DEFAULT log_memory

G_DECLARE_FINAL_TYPE(GstTfcapAllocator, gst_tfcap_allocator, GST, TFCAP_ALLOCATOR, GstAllocator)

struct _GstTfcapAllocator {
  GstAllocator parent;
  tfcap_device *device;
};

G_DEFINE_TYPE(GstTfcapAllocator, gst_tfcap_allocator, GST_TYPE_ALLOCATOR)

/* The qdata of a memory that we have allocated, or of another element's memory that has come by. */
typedef struct {
  tfcap_device *device; /* NULL while it is pageable. */
  void *data;
  gsize bytes;
  bool refused;
} Pinned;

/* Many streams allocate at once, and G_DEFINE_QUARK fills its cache without an atomic. */
static GQuark pinned_quark(void) {
  static int cached;
  int quark = g_atomic_int_get(&cached);
  if (!quark) g_atomic_int_set(&cached, quark = (int)g_quark_from_static_string("TfcapPinned"));
  return (GQuark)quark;
}

static void pinned_free(void *data) {
  g_autofree Pinned *self = data;
  tfcap_free(self->device, TFCAP_MEMORY_PINNED, self->data);
}

static GstMemory *allocate(GstAllocator *allocator, gsize size, GstAllocationParams *params) {
  Pinned pinned = {GST_TFCAP_ALLOCATOR(allocator)->device};
  gsize most = params->prefix + size + params->padding,
        align = params->align | gst_memory_alignment;
  if (tfcap_alloc(pinned.device, TFCAP_MEMORY_PINNED, most + align, &pinned.data) != TFCAP_OK) {
    GST_WARNING("a buffer gets pageable memory: %s", tfcap_last_error());
    return gst_allocator_alloc(NULL, size, params);
  }
  Pinned *owner = g_memdup2(&pinned, sizeof pinned);
  char *start = (char *)pinned.data + (-(uintptr_t)pinned.data & align);
  GstMemory *memory =
      gst_memory_new_wrapped(params->flags, start, most, params->prefix, size, owner, pinned_free);
  gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), pinned_quark(), owner, NULL);
  return memory;
}

static void finalize(GObject *object) {
  tfcap_device_unref(GST_TFCAP_ALLOCATOR(object)->device);
  G_OBJECT_CLASS(gst_tfcap_allocator_parent_class)->finalize(object);
}

static void gst_tfcap_allocator_class_init(GstTfcapAllocatorClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GST_ALLOCATOR_CLASS(klass)->alloc = allocate;
}

static void gst_tfcap_allocator_init(GstTfcapAllocator *self) {
  GST_ALLOCATOR(self)->mem_type = GST_ALLOCATOR_SYSMEM;
}

GstAllocator *pinned_allocator_new(tfcap_device *device) {
  GstTfcapAllocator *self = gst_object_ref_sink(g_object_new(gst_tfcap_allocator_get_type(), NULL));
  self->device = tfcap_device_ref(device);
  return GST_ALLOCATOR(self);
}

/* Registered memory cannot be paged out, so the process has a cap on it. */
#define MOST_REGISTERED ((gsize)2 << 30)

/* Guards the registration of every memory.  */
static GMutex registering;
static gsize registered_bytes; /* Atomic. */

static void sighting_free(void *data) {
  g_autofree Pinned *self = data;
  if (!self->device) return;
  tfcap_unregister(self->device, self->data);
  g_atomic_pointer_add(&registered_bytes, -(gssize)self->bytes);
}

static void try_registering(Pinned *seen, const GstMapInfo *map, tfcap_device *device) {
  gsize bytes = map->memory->maxsize;
  void *start = map->data - map->memory->offset;
  if ((gsize)g_atomic_pointer_get(&registered_bytes) + bytes > MOST_REGISTERED) return;
  seen->refused = tfcap_register(device, start, bytes) != TFCAP_OK;
  GST_DEBUG("registering %zu bytes of another element's memory: %s", bytes,
            seen->refused ? tfcap_last_error() : "done");
  if (seen->refused) return;
  *seen = (Pinned){device, start, bytes};
  g_atomic_pointer_add(&registered_bytes, (gssize)bytes);
}

/* The state is attached to the root memory and freed with it, because a freed address may come back
 * as other memory. A slice of a larger memory, as a parser cuts them, does not come back unless it
 * is pooled. */
tfcap_memory pinned_kind_of(GstBuffer *buffer, const GstMapInfo *map, const Target *target) {
  tfcap_device *device = target->device;
  GstMiniObject *root = GST_MINI_OBJECT(map->memory->parent ? map->memory->parent : map->memory);
  bool recurs = target->registers && gst_memory_is_type(map->memory, GST_ALLOCATOR_SYSMEM) &&
                (buffer->pool || !map->memory->parent);
  LOCKED(&registering);
  Pinned *state = gst_mini_object_get_qdata(root, pinned_quark());
  if (recurs && !state)
    gst_mini_object_set_qdata(root, pinned_quark(), g_new0(Pinned, 1), sighting_free);
  if (recurs && state && !state->device && !state->refused) try_registering(state, map, device);
  /* Memory that is pinned for one GPU is pinned for all. */
  bool pinned =
      state && state->device && tfcap_device_backend(state->device) == tfcap_device_backend(device);
  return pinned ? TFCAP_MEMORY_PINNED : TFCAP_MEMORY_PAGEABLE;
}
