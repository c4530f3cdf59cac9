#include "input_port.h"

#include "log.h"
#include "orientation.h"
#include "pinned.h"
#include "pools.h"
#include "sticky.h"
#include "tensor_caps.h"

#define GST_CAT_DEFAULT log_memory

struct InputPort {
  GstPad *pad;
  GMutex lock; /* Guards the next four. */
  GstCaps *caps;
  tfcap_orientation orientation;
  bool knows_orientation; /* The stream has brought a tag for it, or a buffer without one. */
  char *last_warning;

  GPtrArray *sticky;
  GstSegment segment;
  GstClockTime last_pts;
  bool has_offered; /* Upstream has been offered memory that suits `passes` and `depth`. */
  bool passes;
  guint depth;
  const char *memory_path; /* Of the latest buffer, as it was logged. */
};

InputPort *input_port_new(GstPad *pad) {
  InputPort *self = g_new0(InputPort, 1);
  self->pad = pad;
  g_mutex_init(&self->lock);
  input_port_reset(self);
  return self;
}

void input_port_free(InputPort *self) {
  input_port_reset(self);
  g_ptr_array_unref(self->sticky);
  g_mutex_clear(&self->lock);
  g_free(self);
}

void input_port_reset(InputPort *self) {
  LOCKED(&self->lock);
  gst_clear_caps(&self->caps);
  g_clear_pointer(&self->last_warning, g_free);
  if (self->sticky) g_ptr_array_unref(self->sticky);
  self->sticky = sticky_new();
  gst_segment_init(&self->segment, GST_FORMAT_UNDEFINED);
  self->has_offered = self->knows_orientation = false;
  self->orientation = TFCAP_ORIENTATION_UPRIGHT;
  self->memory_path = NULL;
}

bool input_port_orientation(InputPort *self, tfcap_orientation *out) {
  LOCKED(&self->lock);
  *out = self->orientation;
  return self->knows_orientation;
}

void input_port_settle_orientation(InputPort *self) {
  LOCKED(&self->lock);
  self->knows_orientation = true;
}

static void follow_orientation(InputPort *self, GstEvent *event) {
  LOCKED(&self->lock);
  if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
    self->knows_orientation |= orientation_of_tags(event, &self->orientation);
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
    self->orientation = TFCAP_ORIENTATION_UPRIGHT;
    self->knows_orientation = false;
  }
}

GstCaps *input_port_ref_caps(InputPort *self) {
  LOCKED(&self->lock);
  return self->caps ? gst_caps_ref(self->caps) : NULL;
}

/* Returns false if this warning was also the last one given. Takes ownership of `text`. */
static bool is_new_warning(InputPort *self, char *text) {
  LOCKED(&self->lock);
  g_autofree char *last = self->last_warning;
  self->last_warning = text;
  return g_strcmp0(last, text) != 0;
}

/* Any input of the right kind is accepted, so that a mismatch gets an error that explains it. */
static bool is_right_kind(const tfcap_program *program, const GstCaps *caps) {
  const GstStructure *first = gst_caps_get_size(caps) ? gst_caps_get_structure(caps, 0) : NULL;
  return !program || array_input_type(program) ||
         (first && (caps_are_pictures(first) || caps_are_tensors(first)));
}

static GstCaps *taken_by_all(const CapsRules *rules, GstPad *const *sources, guint count,
                             GstCaps *filter) {
  GstCaps *taken = caps_across(rules, *sources, filter);
  for (guint i = 1; i < count; i++) {
    g_autoptr(GstCaps) so_far = taken, next = caps_across(&rules[i], sources[i], filter);
    taken = gst_caps_intersect_full(so_far, next, GST_CAPS_INTERSECT_FIRST);
  }
  return taken;
}

/* If the element can use nothing that upstream can make, upstream sends no caps, and only reports
 * that it is not negotiated. So upstream is told to go on, and its caps then get an error that
 * names the field. */
static void answer_dead_end(InputPort *self, const CapsRules *rules, GstPad *const *sources,
                            guint count, GstCaps *filter, GstQuery *query) {
  g_autoptr(GstCaps) theirs = gst_pad_peer_query_caps(self->pad, NULL);
  g_autoptr(GstCaps) usable = taken_by_all(rules, sources, count, theirs);
  if (gst_caps_get_size(theirs) == 0 || !gst_caps_is_empty(usable)) return;
  g_autofree char *text = gst_caps_to_string(theirs);
  if (is_right_kind(rules->route.program, theirs))
    gst_query_set_caps_result(query, filter);
  else if (is_new_warning(self, g_strdup(text)))
    GST_ELEMENT_WARNING(GST_PAD_PARENT(self->pad), CORE, NEGOTIATION,
                        ("tfcap's graph takes pictures, and upstream has only %.400s", text),
                        (NULL));
}

void input_port_answer_caps(InputPort *self, const CapsRules *rules, GstPad *const *sources,
                            guint count, GstQuery *query) {
  GstCaps *filter = NULL;
  gst_query_parse_caps(query, &filter);
  g_autoptr(GstCaps) answer = taken_by_all(rules, sources, count, filter);
  GST_CAT_LOG_OBJECT(log_caps, self->pad, "of %" GST_PTR_FORMAT " it takes %" GST_PTR_FORMAT,
                     (void *)filter, (void *)answer);
  gst_query_set_caps_result(query, answer);
  if (!filter || !gst_caps_is_empty(answer)) return;
  GST_CAT_DEBUG_OBJECT(log_caps, self->pad,
                       "the graph can make nothing that downstream takes out of %" GST_PTR_FORMAT,
                       (void *)filter);
  if (gst_pad_is_active(self->pad)) answer_dead_end(self, rules, sources, count, filter, query);
}

void input_port_answer_accept(const tfcap_program *program, GstQuery *query) {
  GstCaps *caps = NULL;
  gst_query_parse_accept_caps(query, &caps);
  gst_query_set_accept_caps_result(query, is_right_kind(program, caps));
}

void input_port_follow_event(InputPort *self, GstEvent *event) {
  GstCaps *caps = NULL;
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) gst_event_copy_segment(event, &self->segment);
  follow_orientation(self, event);
  self->sticky = sticky_with(self->sticky, event);
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return;
  gst_event_parse_caps(event, &caps);
  LOCKED(&self->lock);
  /* After new caps, upstream asks about memory anyway. */
  if (self->caps && !gst_caps_is_equal(self->caps, caps)) self->has_offered = false;
  gst_caps_replace(&self->caps, caps);
}

GPtrArray *input_port_sticky(const InputPort *self) { return self->sticky; }
const GstSegment *input_port_segment(const InputPort *self) { return &self->segment; }

void input_port_configure(InputPort *self, const PortConfig *config) {
  if (!self->has_offered ||
      (self->passes == config->passes && (!self->passes || self->depth == config->depth)))
    return;
  GST_INFO_OBJECT(self->pad, "buffers now %s, so upstream is asked to choose its memory again",
                  config->passes ? "pass through" : "end here");
  self->has_offered = false;
  gst_pad_push_event(self->pad, gst_event_new_reconfigure());
}

static void raise_minimums(GstQuery *query, guint by) {
  for (guint i = 0; i < gst_query_get_n_allocation_pools(query); i++) {
    g_autoptr(GstBufferPool) pool = NULL;
    guint size = 0, min = 0, max = 0;
    gst_query_parse_nth_allocation_pool(query, i, &pool, &size, &min, &max);
    gst_query_set_nth_allocation_pool(query, i, pool, size, max ? MIN(min + by, max) : min + by,
                                      max);
  }
}

static void offer_pool(InputPort *self, const PortConfig *asked, bool wants_pool, guint min,
                       GstQuery *query) {
  guint size = (guint)asked->format.info.size;
  g_autoptr(GstBufferPool) pool = wants_pool ? pool_new(asked, NULL, &size, min) : NULL;
  GST_INFO_OBJECT(self->pad, "offering upstream %s memory, for at least %u buffers of %u bytes",
                  asked->format.in_cuda ? "CUDA" : "pinned", min, size);
  gst_query_add_allocation_pool(query, pool, size, min, 0);
  if (asked->format.in_cuda) return;
  g_autoptr(GstAllocator) pinned = pinned_allocator_new(asked->target->device);
  gst_query_add_allocation_param(query, pinned, NULL);
}

bool input_port_offer_memory(InputPort *self, const PortConfig *config, tfcap_program *program,
                             GstQuery *query) {
  PortConfig asked = *config;
  gboolean wants_pool = FALSE;
  gst_query_parse_allocation(query, &asked.caps, &wants_pool);
  if (!asked.caps || !gst_caps_is_fixed(asked.caps) ||
      !format_of_input(&asked.format, program, asked.caps, NULL))
    return false;
  /* An array without a fixed size is most often small, and cheaper to stage than to pin. */
  if (!asked.format.info.size) return true;

  /* The pool needs one buffer more than are on the device, for upstream to fill meanwhile. */
  const guint min = config->depth + 1;
  if (config->passes) raise_minimums(query, min);
  if (!config->passes || gst_query_get_n_allocation_pools(query) == 0)
    offer_pool(self, &asked, wants_pool, min, query);
  if (config->passes || asked.format.media.rank) return true;
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  if (asked.format.has_overlay)
    gst_query_add_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
  if (asked.format.is_raw) gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return true;
}

/* Buffers that pass through are laid out as downstream likes, and pinned unless downstream offers a
 * pool. */
bool input_port_propose_allocation(InputPort *self, const PortConfig *config,
                                   tfcap_program *program, GstPad *source, GstQuery *query) {
  self->has_offered = true;
  self->passes = config->passes;
  self->depth = config->depth;
  const bool answered = config->passes && gst_pad_peer_query(source, query);
  return config->depth == 0 ? answered : input_port_offer_memory(self, config, program, query);
}

Times input_port_times(InputPort *self, GstBuffer *buffer) {
  const GstClockTime time = GST_BUFFER_PTS(buffer);
  const GstClockTimeDiff step = GST_CLOCK_DIFF(self->last_pts, time);
  self->last_pts = time;
  if (self->segment.format != GST_FORMAT_TIME) return (Times){time, GST_CLOCK_TIME_NONE, 1, step};
  return (Times){gst_segment_to_stream_time(&self->segment, GST_FORMAT_TIME, time),
                 gst_segment_to_running_time(&self->segment, GST_FORMAT_TIME, time),
                 self->segment.rate, step};
}

bool input_port_map(InputPort *self, const PortConfig *config, GstBuffer *buffer, Mapping *mapping,
                    tfcap_plane *planes, Error *error) {
  static const char *const paths[] = {
      [TFCAP_MEMORY_PAGEABLE] = "pageable memory, so the CPU copies them before their upload",
      [TFCAP_MEMORY_PINNED] = "pinned memory, and are uploaded from there",
      [TFCAP_MEMORY_DEVICE] = "CUDA memory, and are read where they are"};
  if (!mapping_open(mapping, buffer, GST_MAP_READ, &config->format, config->target, planes, error))
    return false;
  if (self->memory_path != paths[planes->memory])
    GST_INFO_OBJECT(self->pad, "frames come in %s", paths[planes->memory]);
  self->memory_path = paths[planes->memory];
  return true;
}
