/* The tfcap element. Each file installs its part of the class. */
#pragma once

#include "flight.h"

#include <gst/base/gstbasetransform.h>

GST_DEBUG_CATEGORY_EXTERN(gst_tfcap_debug);
#define GST_CAT_DEFAULT gst_tfcap_debug

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_program, tfcap_program_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_filter, tfcap_filter_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tfcap_device, tfcap_device_unref)

G_DECLARE_FINAL_TYPE(GstTfcap, gst_tfcap, GST, TFCAP, GstBaseTransform)

typedef struct {
  tfcap_backend backend;
  int device_id;
  tfcap_filter_config config; /* Without its media. */
} Settings;

struct _GstTfcap {
  GstBaseTransform parent;

  /* Under the object lock. */
  Settings settings;
  char *graph, *graph_file;
  tfcap_program *program;
  GError *graph_error;      /* Why the graph that was asked for is not `program`. */
  tfcap_device *device;     /* From start to stop. */
  tfcap_filter *filter;     /* Changed by the streaming thread alone. */
  tfcap_filter_stats stats; /* Of the filters before this one. */
  const char *backend_used;
  char *device_used;

  /* The streaming thread's. */
  GstAllocator *pinned;
  Format in, out;
  guint depth;
  guint frame_number;
  bool discont;     /* The next frame does not follow the last. */
  bool dropped;     /* The next output has to say so. */
  bool flow_passed; /* Upstream has been told of a refusal. */

  Flight flight;
};

extern GstBaseTransformClass *gst_tfcap_base_class;

void install_properties(GObjectClass *klass);
void install_negotiation(GstBaseTransformClass *klass);
void install_streaming(GstBaseTransformClass *klass);
gboolean activate_source(GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active);

tfcap_program *gst_tfcap_ref_program(GstTfcap *self);
/* Replaces the graph, by text or by file. */
void gst_tfcap_set_graph(GstTfcap *self, const char *text, const char *path);

/* Makes the filter for the negotiated caps, unless there is one. */
bool gst_tfcap_ensure_filter(GstTfcap *self, GError **error);
/* Frees it. No frame may be in flight. */
void gst_tfcap_drop_filter(GstTfcap *self);
GstStructure *gst_tfcap_stats(GstTfcap *self);

/* Fails, with the reason, if downstream takes nothing that `program` makes of `input`. */
bool gst_tfcap_choose_output(GstTfcap *self, tfcap_program *program, GstCaps *input,
                             GstCaps **output, GError **error);
