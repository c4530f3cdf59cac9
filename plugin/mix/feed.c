#include "feed.h"

#include "bundle.h"

/* A buffer's span in running time. The start is unknown for a buffer without a timestamp, and the
 * end also for one without a duration. */
typedef struct {
  GstClockTime start, end;
} Span;

/* A buffer, with the state of the stream when it came. */
typedef struct {
  GstBuffer *buffer;
  GstCaps *caps;
  GPtrArray *sticky;
  tfcap_orientation orientation;
  Times times;
  Span span;
  guint64 ticks; /* For how many ticks it has been the latest picture. */
  guint fields_shown;
  bool has_field_left; /* The last tick showed the earlier field, so the later one comes next. */
} Picture;

struct _GstTfcapMixPad {
  GstAggregatorPad parent;
  Source identity;
  InputPort *port;
  GstPadChainFunction queue; /* The base class's chain function. */
  /* The bundle that the next buffer may join, or NULL. The stream lock guards it. */
  Bundle *bundle;
  gboolean was_flushed; /* Atomic, because a flush of one pad does not stop the streaming thread. */
  /* The object's lock guards these two. */
  bool has_had_buffer;
  GstBuffer *still; /* The first buffer, while that is the only one and has no duration. */

  GstCaps *caps;
  Picture held;
  guint shown;            /* How many pictures and fields have been shown. */
  bool starts_afresh;     /* The next picture does not follow on from the last. */
  bool has_lost_picture;  /* A picture was replaced before any frame had shown it. */
  bool has_reported_loss; /* feed_report_loss has returned true. */
};

G_DEFINE_TYPE(GstTfcapMixPad, gst_tfcap_mix_pad, GST_TYPE_AGGREGATOR_PAD)

static void picture_clear(Picture *self) {
  gst_clear_buffer(&self->buffer);
  gst_clear_caps(&self->caps);
  g_clear_pointer(&self->sticky, g_ptr_array_unref);
  self->has_field_left = false;
}

/* Returns the previous still picture, for the caller to free without the lock. */
static GstBuffer *swap_still(Feed *self, GstBuffer *still, bool has_had_buffer) {
  GST_OBJECT_LOCK(self);
  GstBuffer *before = self->still;
  self->still = still && !self->has_had_buffer ? gst_buffer_ref(still) : NULL;
  self->has_had_buffer = has_had_buffer;
  GST_OBJECT_UNLOCK(self);
  return before;
}

void feed_reset(Feed *self, bool stream_too) {
  picture_clear(&self->held);
  self->starts_afresh = true;
  if (!stream_too) return;
  G_GNUC_UNUSED g_autoptr(GstBuffer) still = swap_still(self, NULL, false);
  self->shown = 0;
  self->has_lost_picture = self->has_reported_loss = false;
  gst_clear_caps(&self->caps);
  input_port_reset(self->port);
}

static GstFlowReturn flush(GstAggregatorPad *pad, GstAggregator *element G_GNUC_UNUSED) {
  g_atomic_int_set(&((Feed *)pad)->was_flushed, TRUE);
  return GST_FLOW_OK;
}

static void finalize(GObject *object) {
  Feed *self = (Feed *)object;
  feed_reset(self, true);
  feed_end_bundle(self);
  input_port_free(self->port);
  G_OBJECT_CLASS(gst_tfcap_mix_pad_parent_class)->finalize(object);
}

static void gst_tfcap_mix_pad_init(GstTfcapMixPad *self) {
  self->port = input_port_new(GST_PAD(self));
  self->starts_afresh = true;
}

static void gst_tfcap_mix_pad_class_init(GstTfcapMixPadClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GST_AGGREGATOR_PAD_CLASS(klass)->flush = flush;
}

/* One source that cannot tell its latency would fail the whole query. The aggregator would then wait for
 * it without a deadline. */
static GstPadProbeReturn excuse_unknown_latency(GstPad *pad, GstPadProbeInfo *info,
                                                void *unused G_GNUC_UNUSED) {
  GstQuery *query = info->data;
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY) return GST_PAD_PROBE_OK;
  g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
  if (!peer || !gst_pad_query(peer, query))
    gst_query_set_latency(query, FALSE, 0, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

Feed *feed_new(GstPadTemplate *template, const char *name, guint item, GstPadChainFunction chain) {
  const char *pad_name = source_pad_name(name, item);
  Feed *self = g_object_new(gst_tfcap_mix_pad_get_type(), "name", pad_name, "direction",
                            GST_PAD_SINK, "template", template, NULL);
  self->identity = (Source){name, item, pad_name};
  self->queue = GST_PAD_CHAINFUNC(self);
  gst_pad_set_chain_function(GST_PAD(self), chain);
  gst_pad_add_probe(GST_PAD(self), GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH,
                    excuse_unknown_latency, NULL, NULL);
  return self;
}

static GstClockTime duration_of(const GstCaps *caps, GstBuffer *buffer) {
  Rate rate = {0, 1};
  if (GST_BUFFER_DURATION_IS_VALID(buffer) || !caps) return buffer->duration;
  gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &rate.frames,
                             &rate.seconds);
  return rate.frames > 0 ? rate_period(rate) : GST_CLOCK_TIME_NONE;
}

void feed_end_bundle(Feed *self) { g_clear_pointer(&self->bundle, bundle_unref); }

/* The signal buffer-consumed has to be given the source's own buffers. */
static bool emits_signals(Feed *self) {
  gboolean emits = FALSE;
  g_object_get(self, "emit-signals", &emits, NULL);
  return emits;
}

GstFlowReturn feed_queue(Feed *self, GstObject *parent, GstBuffer *buffer, bool is_live) {
  g_autoptr(GstCaps) caps =
      GST_BUFFER_DURATION_IS_VALID(buffer) ? NULL : gst_pad_get_current_caps(GST_PAD(self));
  const bool has_duration = GST_CLOCK_TIME_IS_VALID(duration_of(caps, buffer));
  GstBuffer *earlier = swap_still(self, has_duration ? NULL : buffer, true);
  gst_clear_buffer(&earlier);
  if (self->bundle && bundle_add(self->bundle, buffer)) return GST_FLOW_OK;
  feed_end_bundle(self);
  if (!is_live && !emits_signals(self)) self->bundle = bundle_new(&buffer);
  return self->queue(GST_PAD(self), parent, buffer);
}

GstBuffer *feed_ref_still(Feed *self) {
  GST_OBJECT_LOCK(self);
  GstBuffer *still = self->still && GST_PAD_IS_EOS(self) ? gst_buffer_ref(self->still) : NULL;
  GST_OBJECT_UNLOCK(self);
  return still;
}

void feed_queue_again(Feed *self, GstBuffer *still) {
  self->queue(GST_PAD(self), GST_OBJECT_PARENT(self), still);
}

Source feed_identity(const Feed *self) { return self->identity; }
InputPort *feed_port(const Feed *self) { return self->port; }

Source feed_ref_latest_source(const Feed *self) {
  Source source = self->identity;
  source.caps = input_port_ref_caps(self->port);
  input_port_orientation(self->port, &source.orientation);
  return source;
}

void feed_follow_event(Feed *self, GstEvent *event) {
  input_port_follow_event(self->port, event);
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return;
  g_autoptr(GstCaps) caps = input_port_ref_caps(self->port);
  if (!self->caps || !gst_caps_is_equal(self->caps, caps)) gst_caps_replace(&self->caps, caps);
}

/* Returns false for a buffer that lies outside the segment. */
static bool find_span(const Feed *self, GstBuffer *buffer, Span *out) {
  const GstSegment *segment = input_port_segment(self->port);
  *out = (Span){GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE};
  if (segment->format != GST_FORMAT_TIME || !GST_BUFFER_PTS_IS_VALID(buffer)) return true;
  const GstClockTime duration = duration_of(self->caps, buffer);
  const bool has_end = GST_CLOCK_TIME_IS_VALID(duration);
  guint64 first = 0, last = 0;
  if (!gst_segment_clip(segment, GST_FORMAT_TIME, buffer->pts,
                        has_end ? buffer->pts + duration : duration, &first, &last))
    return false;
  first = gst_segment_to_running_time(segment, GST_FORMAT_TIME, first);
  last = has_end ? gst_segment_to_running_time(segment, GST_FORMAT_TIME, last) : duration;
  *out = (Span){MIN(first, last), MAX(first, last)};
  return true;
}

/* A buffer without a duration counts as one frame long. The tick's start includes a margin for
 * rounded timestamps. That would skip whole pictures of a much faster input, so the picture's own
 * margin is used where it is smaller. */
static bool ends_before(Span span, const Tick *tick) {
  if (!GST_CLOCK_TIME_IS_VALID(span.start)) return false;
  if (!GST_CLOCK_TIME_IS_VALID(span.end)) return span.start + tick->timing.duration <= tick->start;
  return span.end <=
         MIN(tick->start, tick->timing.times.running_time + margin_of(span.end - span.start));
}

static void take(Feed *self, Span span) {
  g_autoptr(GstBuffer) buffer = bundle_pop_buffer(&self->parent);
  if (!buffer || buffer_is_gap(buffer)) return;
  self->starts_afresh |= GST_BUFFER_IS_DISCONT(buffer) || self->held.caps != self->caps;
  self->has_lost_picture |= self->shown && self->held.buffer && !self->held.fields_shown;
  picture_clear(&self->held);
  self->held = (Picture){gst_buffer_ref(buffer), self->caps ? gst_caps_ref(self->caps) : NULL,
                         g_ptr_array_ref(input_port_sticky(self->port)),
                         .times = input_port_times(self->port, buffer), span};
  input_port_orientation(self->port, &self->held.orientation);
}

bool feed_skip_old(Feed *self, const Tick *tick) {
  if (g_atomic_int_compare_and_exchange(&self->was_flushed, TRUE, FALSE)) feed_reset(self, false);
  for (bool has_skipped = false;; has_skipped = true) {
    g_autoptr(GstBuffer) next = bundle_peek_buffer(&self->parent);
    Span span;
    if (!next) return has_skipped;
    if (!find_span(self, next, &span)) {
      GstBuffer *outside = bundle_pop_buffer(&self->parent);
      gst_clear_buffer(&outside);
    } else if (ends_before(span, tick)) {
      take(self, span);
    } else {
      return false;
    }
  }
}

/* A gap stays in the queue for as long as it lasts, so that the aggregator does not wait for the pad. A
 * picture that is a little early waits for the later field of the one before. */
void feed_take_due(Feed *self, const Tick *tick) {
  g_autoptr(GstBuffer) next = bundle_peek_buffer(&self->parent);
  Span span;
  if (next && find_span(self, next, &span)) {
    const bool field_comes_first = self->held.has_field_left && !ends_before(self->held.span, tick);
    const GstClockTime due =
        buffer_is_gap(next) && GST_CLOCK_TIME_IS_VALID(span.end) ? span.end : span.start;
    if (!field_comes_first && (!GST_CLOCK_TIME_IS_VALID(due) || due < tick->end)) take(self, span);
  } else if (self->held.span.end <= tick->start && gst_aggregator_pad_is_eos(&self->parent)) {
    feed_reset(self, false);
  }
  self->held.ticks++;
  self->held.has_field_left = false;
}

bool feed_has_picture(const Feed *self) { return self->held.buffer; }

bool feed_report_loss(Feed *self) {
  const bool is_news = self->has_lost_picture && !self->has_reported_loss;
  self->has_reported_loss |= is_news;
  return is_news;
}

/* A still picture lasts for as long as the other streams do. */
bool feed_is_over(Feed *self) {
  const Picture *held = &self->held;
  return (!held->buffer || (held->ticks > 1 && !GST_CLOCK_TIME_IS_VALID(held->span.end))) &&
         gst_aggregator_pad_is_eos(&self->parent);
}

GstClockTime feed_next_start(Feed *self) {
  g_autoptr(GstBuffer) next = bundle_peek_buffer(&self->parent);
  Span span;
  if (next)
    return find_span(self, next, &span) && GST_CLOCK_TIME_IS_VALID(span.start) ? span.start : 0;
  return gst_aggregator_pad_is_eos(&self->parent) ? GST_CLOCK_TIME_NONE : 0;
}

Source feed_source(const Feed *self) {
  Source source = self->identity;
  source.caps = self->held.buffer ? self->held.caps : self->caps;
  source.orientation = self->held.orientation;
  if (!self->held.buffer) input_port_orientation(self->port, &source.orientation);
  return source;
}

GPtrArray *feed_sticky(const Feed *self) {
  return self->held.buffer ? self->held.sticky : input_port_sticky(self->port);
}

/* Whether the field ends before the segment starts, as after a seek into its frame. */
static bool has_passed(const Feed *self, const FieldLaunch *field) {
  return GST_CLOCK_TIME_IS_VALID(field->pts) && GST_CLOCK_TIME_IS_VALID(field->duration) &&
         field->pts + field->duration <= input_port_segment(self->port)->start;
}

/* The later field needs the earlier one before it, so each picture is first shown as its earlier
 * field, unless that has passed. */
FrameInput feed_show(Feed *self, const Format *format, unsigned frames_out, const Tick *tick) {
  Picture *held = &self->held;
  FieldLaunch fields[2];
  const guint count = fields_plan(format, frames_out, held->buffer, held->times, fields, NULL);
  const GstClockTime later_start = fields[count == 2].times.running_time;
  const bool later_is_due =
      count == 2 &&
      (held->fields_shown == 2 || has_passed(self, fields) ||
       (held->fields_shown && (!GST_CLOCK_TIME_IS_VALID(later_start) || later_start < tick->end)));
  const bool is_fresh = held->fields_shown <= later_is_due;
  if (is_fresh) held->fields_shown = 1 + later_is_due;
  held->has_field_left = held->fields_shown < count;
  self->shown += is_fresh;
  if (frames_out && !is_fresh) fields[later_is_due].flags |= TFCAP_FRAME_REPEAT;
  const FrameInput shown = {gst_buffer_ref(held->buffer),        self->port, fields[later_is_due],
                            (int)((self->shown - 1) & G_MAXINT), is_fresh,   self->starts_afresh};
  self->starts_afresh = false;
  return shown;
}

void feed_copy_picture(Feed *self) {
  g_autoptr(GstBuffer) copy = self->held.buffer ? gst_buffer_copy_deep(self->held.buffer) : NULL;
  if (!copy) return;
  GST_OBJECT_LOCK(self);
  if (self->still == self->held.buffer) gst_buffer_replace(&self->still, copy);
  GST_OBJECT_UNLOCK(self);
  gst_buffer_replace(&self->held.buffer, copy);
}
