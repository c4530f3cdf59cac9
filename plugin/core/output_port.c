#include "output_port.h"

#include "host_copy.h"
#include "log.h"
#include "orientation.h"
#include "pools.h"

#include <string.h>

#define GST_CAT_DEFAULT log_memory

struct OutputPort {
  GstPad *pad;
  OutputRole role;
  const PadDriver *driver;
  GstFlowReturn flow; /* Atomic. */
  bool was_linked, is_stale;

  GstEvent *stream_start; /* The event that the pad's own stream-start was made from. */
  GPtrArray *sent;        /* The sticky events that have gone out, or NULL. */
  bool sent_upright, has_ended;

  GstBufferPool *pool;
  gsize room;     /* The size of the pool's buffers, for arrays that each have their own size. */
  bool has_asked; /* Downstream has been asked about memory. The next two fields are its answer. */
  bool reads_video_meta, reads_crop_meta;

  GMutex lock;           /* Guards what follows, which describes the latest buffer. */
  GstClockTime position; /* The time at which the buffer ends. */
  bool has_matrix;
  double to_input[9];
};

OutputPort *output_port_new(GstPad *pad, OutputRole role, const PadDriver *driver) {
  OutputPort *self = g_atomic_rc_box_new0(OutputPort);
  self->pad = gst_object_ref(pad);
  self->role = role;
  self->driver = driver;
  self->is_stale = true;
  self->position = GST_CLOCK_TIME_NONE;
  g_mutex_init(&self->lock);
  return self;
}

static void clear(void *data) {
  OutputPort *self = data;
  output_port_reset(self);
  g_mutex_clear(&self->lock);
  gst_object_unref(self->pad);
}

OutputPort *output_port_ref(OutputPort *self) { return g_atomic_rc_box_acquire(self); }
void output_port_unref(OutputPort *self) { g_atomic_rc_box_release_full(self, clear); }

static void drop_pool(OutputPort *self) {
  if (self->pool) gst_buffer_pool_set_active(self->pool, FALSE);
  gst_clear_object(&self->pool);
}

void output_port_flush(OutputPort *self) {
  g_clear_pointer(&self->sent, g_ptr_array_unref);
  self->has_ended = false;
  g_atomic_int_set(&self->flow, GST_FLOW_OK);
  LOCKED(&self->lock);
  self->position = GST_CLOCK_TIME_NONE;
}

void output_port_reset(OutputPort *self) {
  drop_pool(self);
  output_port_flush(self);
  gst_clear_event(&self->stream_start);
  self->is_stale = true;
  LOCKED(&self->lock);
  self->has_matrix = false;
}

GstPad *output_port_pad(const OutputPort *self) { return self->pad; }
OutputRole output_port_role(const OutputPort *self) { return self->role; }
bool output_port_is_main(const OutputPort *self) { return !self->role.name && !self->role.is_item; }
GstFlowReturn output_port_flow(OutputPort *self) { return g_atomic_int_get(&self->flow); }

bool output_port_has_changed(const OutputPort *self) {
  GST_OBJECT_LOCK(self->pad);
  const bool has_changed =
      GST_PAD_NEEDS_RECONFIGURE(self->pad) || GST_PAD_IS_LINKED(self->pad) != self->was_linked;
  GST_OBJECT_UNLOCK(self->pad);
  return has_changed;
}

void output_port_refresh(OutputPort *self, bool anyway) {
  const bool is_linked = gst_pad_is_linked(self->pad);
  const bool has_changed = gst_pad_check_reconfigure(self->pad) || is_linked != self->was_linked;
  if (has_changed) g_atomic_int_set(&self->flow, GST_FLOW_OK);
  if (self->was_linked && !is_linked) drop_pool(self);
  self->is_stale = self->is_stale || has_changed || anyway;
  self->was_linked = is_linked;
}

bool output_port_is_stale(const OutputPort *self) { return self->is_stale; }

static GstQuery *ask_downstream(OutputPort *self, const PortConfig *config) {
  GstQuery *query = gst_query_new_allocation(config->caps, !config->passes);
  self->has_asked = gst_pad_peer_query(self->pad, query) || !GST_PAD_IS_FLUSHING(self->pad);
  self->reads_video_meta = gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  self->reads_crop_meta = gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return query;
}

static bool make_pool(OutputPort *self, const PortConfig *config, GstBufferPool *offered, guint min,
                      Error *error) {
  guint size = 0;
  self->pool = pool_new(config, offered, &size, min);
  if (!self->pool) return FAIL(error, RESOURCE, FAILED, "there is no pool for the output's caps");
  GST_INFO_OBJECT(self->pad, "using %s pool of %s memory, for at least %u buffers of %u bytes",
                  self->pool == offered ? "downstream's" : "its own",
                  config->format.in_cuda ? "CUDA" : "pinned", min, size);
  return true;
}

static void send_caps(OutputPort *self, GstCaps *caps) {
  g_autoptr(GstCaps) sent = gst_pad_get_current_caps(self->pad);
  if (sent && gst_caps_is_equal(sent, caps)) return;
  if (self->driver)
    self->driver->send_caps(self->pad, caps);
  else
    gst_pad_push_event(self->pad, gst_event_new_caps(caps));
  /* A pad that is flushing does not even store the caps. */
  g_autoptr(GstCaps) kept = gst_pad_get_current_caps(self->pad);
  if (!kept || !gst_caps_is_equal(kept, caps)) gst_pad_mark_reconfigure(self->pad);
}

bool output_port_configure(OutputPort *self, const PortConfig *config, Error *error) {
  g_autoptr(GstBufferPool) offered = NULL;
  guint min = 0;
  drop_pool(self);
  self->has_asked = self->is_stale = false;
  send_caps(self, config->caps);
  if (config->passes) return true;
  g_autoptr(GstQuery) query = ask_downstream(self, config);
  if (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_parse_nth_allocation_pool(query, 0, &offered, NULL, &min, NULL);
  /* Besides the buffers on the device, one is being pushed, a sink holds its last one, and one is
   * spare. */
  return !config->format.info.size ||
         make_pool(self, config, offered, min + config->depth + 3, error);
}

/* The size doubles, so that buffers that creep up in size do not each make a pool. */
static bool grow_pool(OutputPort *self, const PortConfig *config, gsize bytes, Error *error) {
  enum { LEAST_BYTES = 4096 };
  if (self->pool && bytes <= self->room) return true;
  if (!fits_buffer(bytes, error)) return false;
  self->room = MAX(bytes, self->pool ? MIN(2 * self->room, G_MAXINT) : LEAST_BYTES);
  drop_pool(self);
  GST_INFO_OBJECT(self->pad, "using a pool for arrays of up to %zu bytes", self->room);
  self->pool = pool_new_for_any_size(config, self->room);
  return self->pool || FAIL(error, RESOURCE, FAILED, "there is no pool for the output");
}

GstFlowReturn output_port_acquire(OutputPort *self, const PortConfig *config, gsize bytes,
                                  GstBuffer **out, Error *error) {
  const bool any_size = !config->format.info.size;
  if (any_size ? !grow_pool(self, config, bytes, error)
               : !self->pool && !make_pool(self, config, NULL, 0, error))
    return GST_FLOW_ERROR;
  const bool active =
      gst_buffer_pool_is_active(self->pool) || gst_buffer_pool_set_active(self->pool, TRUE);
  const GstFlowReturn flow =
      active ? gst_buffer_pool_acquire_buffer(self->pool, out, NULL) : GST_FLOW_ERROR;
  if (flow == GST_FLOW_ERROR)
    (void)FAIL(error, RESOURCE, NO_SPACE_LEFT, "the output's pool cannot allocate %zu bytes",
               bytes);
  if (flow == GST_FLOW_OK && any_size) gst_buffer_set_size(*out, (gssize)bytes);
  return flow;
}

/* Upstream may have been told under an earlier graph that it can pad and crop its buffers. */
bool output_port_can_pass(OutputPort *self, const PortConfig *config, GstBuffer *buffer) {
  const bool cropped = needs_crop_meta(buffer, &config->format);
  if (!cropped && !needs_video_meta(buffer, &config->format)) return true;
  if (!self->has_asked) gst_query_unref(ask_downstream(self, config));
  if (cropped ? self->reads_crop_meta : self->reads_video_meta) return true;
  if (!self->pool)
    GST_INFO_OBJECT(self->pad,
                    "downstream reads no %s meta, so the CPU copies buffers that need one",
                    cropped ? "crop" : "video");
  return false;
}

static GstEvent *own_stream_start(const OutputPort *self, GstEvent *theirs) {
  const char *id = NULL;
  GstStreamFlags flags = GST_STREAM_FLAG_NONE;
  guint group = 0;
  gst_event_parse_stream_start(theirs, &id);
  gst_event_parse_stream_flags(theirs, &flags);
  g_autofree char *own_id = g_strjoin("/", id ? id : "", GST_PAD_NAME(self->pad), NULL);
  GstEvent *own = gst_event_new_stream_start(own_id);
  gst_event_set_stream_flags(own, flags);
  if (gst_event_parse_group_id(theirs, &group)) gst_event_set_group_id(own, group);
  return own;
}

static GstEvent *stream_start_in(const GPtrArray *sticky) {
  return sticky->len && GST_EVENT_TYPE(*sticky->pdata) == GST_EVENT_STREAM_START ? *sticky->pdata
                                                                                 : NULL;
}

/* A pad that has had EOS takes nothing before the start of a stream. */
void output_port_start_stream(OutputPort *self, const GPtrArray *sticky) {
  GstEvent *theirs = stream_start_in(sticky);
  if (self->driver || !theirs || (theirs == self->stream_start && !self->has_ended)) return;
  if (!gst_pad_push_event(self->pad, own_stream_start(self, theirs))) return;
  gst_event_replace(&self->stream_start, theirs);
  self->has_ended = false;
  g_atomic_int_set(&self->flow, GST_FLOW_OK);
}

bool output_port_lags(const OutputPort *self, const GPtrArray *sticky, bool is_upright) {
  return !self->driver && (self->sent != sticky || self->sent_upright != is_upright);
}

void output_port_catch_up(OutputPort *self, GPtrArray *sticky, bool is_upright) {
  if (!output_port_lags(self, sticky, is_upright)) return;
  output_port_start_stream(self, sticky);
  g_autoptr(GPtrArray) sent = g_steal_pointer(&self->sent), now = g_ptr_array_ref(sticky);
  bool is_kept = true;
  for (guint i = stream_start_in(now) != NULL; i < now->len; i++) {
    GstEvent *event = now->pdata[i];
    const bool is_tag = GST_EVENT_TYPE(event) == GST_EVENT_TAG;
    if (sent && g_ptr_array_find(sent, event, NULL) &&
        !(is_tag && is_upright != self->sent_upright))
      continue;
    gst_event_ref(event);
    is_kept &=
        gst_pad_push_event(self->pad, is_tag && is_upright ? orientation_clear(event) : event);
  }
  if (is_kept && !self->sent) self->sent = g_steal_pointer(&now);
  self->sent_upright = is_upright;
}

bool output_port_has_ended(const OutputPort *self) { return self->has_ended; }

void output_port_end_stream(OutputPort *self, const GPtrArray *sticky, GstEvent *eos) {
  if (self->has_ended) return;
  output_port_start_stream(self, sticky);
  g_clear_pointer(&self->sent, g_ptr_array_unref);
  self->has_ended = true;
  gst_pad_push_event(self->pad, gst_event_ref(eos));
}

GstFlowReturn output_port_push(OutputPort *self, GstBuffer *buffer, const double to_input[9],
                               bool was_on_device) {
  g_mutex_lock(&self->lock);
  if (!was_on_device)
    self->position = GST_CLOCK_TIME_NONE;
  else if (GST_BUFFER_PTS_IS_VALID(buffer))
    self->position = buffer->pts + (GST_BUFFER_DURATION_IS_VALID(buffer) ? buffer->duration : 0);
  self->has_matrix = true;
  memcpy(self->to_input, to_input, sizeof self->to_input);
  g_mutex_unlock(&self->lock);
  const GstFlowReturn flow = (self->driver ? self->driver->push : gst_pad_push)(self->pad, buffer);
  g_atomic_int_set(&self->flow, flow);
  return flow;
}

bool output_port_answer_position(OutputPort *self, GstQuery *query) {
  g_autoptr(GstEvent) event = gst_pad_get_sticky_event(self->pad, GST_EVENT_SEGMENT, 0);
  GstFormat format = GST_FORMAT_UNDEFINED;
  const GstSegment *segment = NULL;
  gst_query_parse_position(query, &format, NULL);
  if (event) gst_event_parse_segment(event, &segment);
  if (format != GST_FORMAT_TIME || !segment || segment->format != format) return false;
  g_mutex_lock(&self->lock);
  GstClockTime position = self->position;
  g_mutex_unlock(&self->lock);
  if (GST_CLOCK_TIME_IS_VALID(position))
    position = gst_segment_to_stream_time(segment, format, MIN(position, segment->stop));
  if (!GST_CLOCK_TIME_IS_VALID(position)) return false;
  gst_query_set_position(query, format, (gint64)position);
  return true;
}

GstEvent *output_port_map_navigation(OutputPort *self, GstEvent *event) {
  double point[4] = {0};
  if (!gst_navigation_event_get_coordinates(event, &point[0], &point[1])) return event;
  LOCKED(&self->lock);
  if (!self->has_matrix || !tfcap_map_box(self->to_input, false, point)) return event;
  event = gst_event_make_writable(event);
  gst_navigation_event_set_coordinates(event, point[0], point[1]);
  return event;
}
