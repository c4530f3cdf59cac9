/* Where frames are worked on. */
#pragma once

#include "cuda_interop.h"

typedef struct {
  tfcap_device *device;
  CudaContext *context; /* NULL on the CPU, and where GStreamer has no CUDA memory. */
  bool registers;       /* Other elements' memory may be registered with the device. */
} Target;

static inline Target target_copy(const Target *self) {
  return (Target){tfcap_device_ref(self->device),
                  self->context ? gst_object_ref(self->context) : NULL, self->registers};
}

static inline void target_clear(Target *self) {
  g_clear_pointer(&self->device, tfcap_device_unref);
  gst_clear_object(&self->context);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)
