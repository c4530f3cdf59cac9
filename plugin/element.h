/* The tfcap element. Each file installs its part of the class. */
#pragma once

#include "cuda_interop.h"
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
  GstCaps *output_caps;
  tfcap_program *program; /* The latest that was accepted. */
  tfcap_program
      *running;        /* What caps and frames go by. The streaming thread takes `program` over. */
  tfcap_filter *trial; /* Keeps the kernels of `program` loaded until then. */
  GPtrArray *stages;   /* The children. It is replaced, and never changed. */
  GHashTable *missed_labels; /* Asked for before the start, and not found. */
  GError *graph_error;       /* Why the graph that was asked for is not `program`. */
  tfcap_device *device;      /* From start to stop. */
  tfcap_filter *filter;      /* Changed by the streaming thread alone. */
  tfcap_filter_stats stats;  /* Of the filters before this one. */
  guint64 rebuilds;
  const char *backend_used;
  const char *device_used;
  CudaContext *context;

  /* The streaming thread's. */
  GstAllocator *pinned;
  Format in, out;
  guint depth;
  bool takes_regions;
  GstBufferPool *growing_pool; /* For outputs that each have their own size. */
  gsize growing_bytes;

  guint frame_number;
  bool new_program; /* No frame has run it yet. */
  bool discont;     /* The next frame does not follow the last. */
  bool dropped;     /* The next output has to say so. */
  bool flow_passed; /* Upstream has been told of a refusal. */

  bool lost_regions;      /* Whoever finishes frames has said so. */
  gboolean post_messages; /* Atomic. */
  Flight flight;
  GRecMutex changing; /* Held through each change of `program`. */
};

extern GstBaseTransformClass *gst_tfcap_base_class;

void install_properties(GObjectClass *klass);
void install_allocation(GstBaseTransformClass *klass);
void install_device(GstElementClass *klass);
void install_metas(GstBaseTransformClass *klass);
void install_negotiation(GstBaseTransformClass *klass);
void install_streaming(GstBaseTransformClass *klass);
gboolean activate_source(GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active);

/* Gives the output of a frame its metas. */
GstMessage *gst_tfcap_finish_frame(GstElement *element, Frame *frame);
void gst_tfcap_drop_growing_pool(GstTfcap *self);

void init_child_proxy(void *interface, void *unused);

bool gst_tfcap_open_device(GstTfcap *self, GError **error);
/* Takes `device`, which may be NULL, and drops the filter. No frame may be in flight. */
void gst_tfcap_replace_device(GstTfcap *self, tfcap_device *device);
CudaContext *gst_tfcap_ref_context(GstTfcap *self);
bool gst_tfcap_answer_context(GstTfcap *self, GstQuery *query);
/* Moves to the buffer's CUDA context, if that is another. */
void gst_tfcap_follow_context(GstTfcap *self, GstBuffer *buffer);

/* The running program. */
tfcap_program *gst_tfcap_ref_program(GstTfcap *self);
/* Replaces the graph, by text or by file. */
void gst_tfcap_set_graph(GstTfcap *self, const char *text, const char *path);
/* Makes the latest program the running one, and tells whether it was another. */
bool gst_tfcap_adopt_program(GstTfcap *self);

/* Sets `count` of a parameter's values, from `first` on; and reads them all. */
void gst_tfcap_set_values(GstTfcap *self, const char *label, const tfcap_param *param,
                          const double *values, size_t first, size_t count);
size_t gst_tfcap_get_values(GstTfcap *self, const char *label, const char *param, double *values);

/* Gives each stage of `program` a child, and keeps those whose label and stage are the same. */
void gst_tfcap_update_children(GstTfcap *self, tfcap_program *program);
void gst_tfcap_warn_of_labels(GstTfcap *self);
void gst_tfcap_sync_children(GstTfcap *self, GstClockTime stream_time, bool afresh);

/* Takes up a new program before a buffer, with new caps if it needs them. */
void gst_tfcap_follow_program(GstTfcap *self);

/* Makes the filter for the negotiated caps. */
bool gst_tfcap_make_filter(GstTfcap *self, GError **error);
/* Frees it. No frame may be in flight. */
void gst_tfcap_drop_filter(GstTfcap *self);
GstStructure *gst_tfcap_stats(GstTfcap *self);

/* Fails, with the reason, if downstream takes nothing that `program` makes of `input`. */
bool gst_tfcap_choose_output(GstTfcap *self, tfcap_program *program, GstCaps *input,
                             GstCaps **output, GError **error);
