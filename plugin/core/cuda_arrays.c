/* GStreamer's CUDA memory always holds a picture, so an array is one row of RGBA. */
#include "cuda_interop.h"

#include <gst/cuda/gstcuda.h>

G_DECLARE_FINAL_TYPE(GstTfcapArrayAllocator, gst_tfcap_array_allocator, GST, TFCAP_ARRAY_ALLOCATOR,
                     GstAllocator)

struct _GstTfcapArrayAllocator {
  GstAllocator parent;
  GstCudaContext *context;
  bool shrinks;
};

G_DEFINE_TYPE(GstTfcapArrayAllocator, gst_tfcap_array_allocator, GST_TYPE_ALLOCATOR)

/* The first map on the host allocates a copy of the memory's size at that time, and each download
 * then writes the whole row to it. So that map has to come before the memory gets any smaller. */
static bool make_host_copy(GstMemory *memory) {
  GstMapInfo map;
  if (!gst_memory_map(memory, &map, GST_MAP_READ)) return false;
  gst_memory_unmap(memory, &map);
  return true;
}

static GstMemory *allocate(GstAllocator *allocator, gsize size,
                           GstAllocationParams *params G_GNUC_UNUSED) {
  const GstTfcapArrayAllocator *self = GST_TFCAP_ARRAY_ALLOCATOR(allocator);
  GstVideoInfo row;
  if (!gst_video_info_set_format(&row, GST_VIDEO_FORMAT_RGBA, (guint)(size + 3) / 4, 1))
    return NULL;
  g_autoptr(GstMemory) memory = gst_cuda_allocator_alloc(NULL, self->context, NULL, &row);
  if (!memory || ((self->shrinks || size < row.size) && !make_host_copy(memory))) return NULL;
  gst_memory_resize(memory, 0, size);
  return g_steal_pointer(&memory);
}

static void finalize(GObject *object) {
  gst_object_unref(GST_TFCAP_ARRAY_ALLOCATOR(object)->context);
  G_OBJECT_CLASS(gst_tfcap_array_allocator_parent_class)->finalize(object);
}

static void gst_tfcap_array_allocator_class_init(GstTfcapArrayAllocatorClass *klass) {
  gst_cuda_memory_init_once();
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GST_ALLOCATOR_CLASS(klass)->alloc = allocate;
}

static void gst_tfcap_array_allocator_init(GstTfcapArrayAllocator *self) {
  GST_ALLOCATOR(self)->mem_type = GST_CUDA_MEMORY_TYPE_NAME;
}

GstAllocator *cuda_array_allocator_new(CudaContext *context, bool shrinks) {
  GstTfcapArrayAllocator *self =
      gst_object_ref_sink(g_object_new(gst_tfcap_array_allocator_get_type(), NULL));
  self->context = GST_CUDA_CONTEXT(gst_object_ref(context));
  self->shrinks = shrinks;
  return GST_ALLOCATOR(self);
}
