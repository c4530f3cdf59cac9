/* The values of the properties that the engine goes by. The element's object lock guards them. */
#pragma once

#include <gst/gst.h>
#include <tfcap/filter.h>

typedef struct {
  tfcap_backend backend;
  int device_id;
  tfcap_filter_config config; /* Without its media. */
  GstCaps *output_caps;       /* Or NULL. */
  bool registers_memory, adds_borders;
  guint batch_size;           /* Only tfcapmix has this and the next field. */
  gboolean drops_late_frames; /* Atomic. */
  gboolean posts_messages;    /* Atomic, because each frame reads it. */
} Settings;

#define SETTINGS_DEFAULT                               \
  ((Settings){.device_id = -1,                         \
              .config = {sizeof(tfcap_filter_config)}, \
              .registers_memory = true,                \
              .adds_borders = true,                    \
              .drops_late_frames = TRUE})

static inline void settings_clear(Settings *self) { gst_clear_caps(&self->output_caps); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

static inline Settings settings_copy(GstElement *owner, const Settings *self) {
  GST_OBJECT_LOCK(owner);
  const Settings copy = *self;
  if (copy.output_caps) gst_caps_ref(copy.output_caps);
  GST_OBJECT_UNLOCK(owner);
  return copy;
}
