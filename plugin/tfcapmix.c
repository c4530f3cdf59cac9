/* The base class queues each input, waits for them or for a live deadline, and gathers their flushes.
 * mix/mixer.c does the rest. */
#include "tfcapmix.h"

#include "core/properties.h"
#include "mix/mixer.h"
#include "mix/queries.h"
#include "mix/seek.h"

struct _GstTfcapMix {
  GstAggregator parent;
  Mixer *mixer;
  int seek_seqnum; /* Atomic. The seqnum of the latest seek. */
  /* Why the latest request was refused, or NULL. The roster's lock for requests guards it. */
  char *last_refusal;
};

G_DEFINE_TYPE_WITH_CODE(GstTfcapMix, gst_tfcap_mix, GST_TYPE_AGGREGATOR,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, properties_init_child_proxy))

#define BASE GST_AGGREGATOR_CLASS(gst_tfcap_mix_parent_class)

static Mixer *mixer_of(void *element) { return ((GstTfcapMix *)element)->mixer; }
static Roster *roster_of(void *element) { return mixer_roster(mixer_of(element)); }

static void set_context(GstElement *element, GstContext *context) {
  engine_set_context(engine_of(element), context);
  GST_ELEMENT_CLASS(BASE)->set_context(element, context);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change) {
  engine_change_state(engine_of(element), change);
  return GST_ELEMENT_CLASS(BASE)->change_state(element, change);
}

static gboolean start(GstAggregator *self) { return mixer_start(mixer_of(self)); }

static gboolean stop(GstAggregator *self) {
  mixer_stop(mixer_of(self));
  return TRUE;
}

static gboolean src_activate(GstAggregator *self, GstPadMode mode, gboolean active) {
  return mode == GST_PAD_MODE_PUSH && engine_activate_source(engine_of(self), active);
}

static GstFlowReturn aggregate(GstAggregator *self, gboolean timeout) {
  return mixer_aggregate(mixer_of(self), timeout);
}

static GstClockTime get_next_time(GstAggregator *self) { return mixer_next_time(mixer_of(self)); }

/* The base class has just cleared the reconfigure flag of `src`. It is set again, because the mixer
 * reads that flag on all of its source pads. */
static gboolean negotiate(GstAggregator *self) {
  gst_pad_mark_reconfigure(self->srcpad);
  return TRUE;
}

/* Sink pads */

static GstFlowReturn chain(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  g_auto(Error) error = {0};
  Flight *flight = roster_of(parent)->engine->flight;
  if (roster_settle(roster_of(parent), &error))
    return feed_queue((Feed *)pad, parent, buffer, flight_is_live(flight));
  gst_buffer_unref(buffer);
  return flight_fail(flight, &error);
}

static GstFlowReturn sink_event_pre_queue(GstAggregator *self, GstAggregatorPad *pad,
                                          GstEvent *event) {
  if (GST_EVENT_IS_SERIALIZED(event)) feed_end_bundle((Feed *)pad);
  return BASE->sink_event_pre_queue(self, pad, event);
}

static gboolean sink_event(GstAggregator *self, GstAggregatorPad *pad, GstEvent *event) {
  if (!GST_EVENT_IS_SERIALIZED(event) || GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP ||
      mixer_follow_event(mixer_of(self), (Feed *)pad, event))
    return BASE->sink_event(self, pad, event);
  gst_event_unref(event);
  return TRUE;
}

static gboolean sink_query_pre_queue(GstAggregator *self, GstAggregatorPad *pad, GstQuery *query) {
  if (GST_QUERY_IS_SERIALIZED(query)) feed_end_bundle((Feed *)pad);
  const QueryResult result = queries_answer_upstream(engine_of(self), (Feed *)pad, query);
  return result == QUERY_NOT_OURS ? BASE->sink_query_pre_queue(self, pad, query)
                                  : result == QUERY_ANSWERED;
}

/* Upstream drains to get all of its buffers back. */
static gboolean sink_query(GstAggregator *self, GstAggregatorPad *pad, GstQuery *query) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_DRAIN) return BASE->sink_query(self, pad, query);
  feed_copy_picture((Feed *)pad);
  return flight_drain(engine_of(self)->flight) == DRAIN_DONE;
}

/* Source pads */

/* The base class would wait for ever for the flush of an input that cannot seek. */
static bool can_follow(GstAggregator *self, GstEvent *seek) {
  double rate = 1;
  GstFormat format = GST_FORMAT_UNDEFINED;
  GstSeekFlags flags = GST_SEEK_FLAG_NONE;
  gst_event_parse_seek(seek, &rate, &format, &flags, NULL, NULL, NULL, NULL);
  return rate > 0 && format == GST_FORMAT_TIME && flags & GST_SEEK_FLAG_FLUSH &&
         !GST_CLOCK_TIME_IS_VALID(gst_aggregator_get_latency(self)) &&
         seek_is_possible(roster_of(self));
}

/* Each sink sends the same seek. The base class ignores the repeats too, but leaks them. */
static bool is_repeated(GstTfcapMix *self, GstEvent *seek) {
  const int seqnum = (int)gst_event_get_seqnum(seek);
  return g_atomic_int_exchange(&self->seek_seqnum, seqnum) == seqnum;
}

/* An item's pad talks to its own camera, except that seeks and the latency are for all of them. */
static gboolean output_event(GstPad *pad, GstObject *parent, GstEvent *given) {
  GstAggregator *self = GST_AGGREGATOR(parent);
  g_autoptr(GstEvent) event = engine_map_upstream_event(engine_of(self), pad, given);
  g_autoptr(OutputPort) port = outputs_find_pad(engine_of(self)->outputs, pad);
  if (!event || GST_EVENT_TYPE(event) == GST_EVENT_QOS ||
      GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE)
    return TRUE;
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK)
    return can_follow(self, event) &&
           (is_repeated(GST_TFCAP_MIX(self), event) ||
            seek_send(roster_of(self), g_steal_pointer(&event), BASE->src_event));
  if (!port || !output_port_role(port).is_item || GST_EVENT_TYPE(event) == GST_EVENT_LATENCY)
    return BASE->src_event(self, g_steal_pointer(&event));
  const char *name = source_pad_name(NULL, output_port_role(port).item);
  g_autoptr(GstPad) camera = gst_element_get_static_pad(GST_ELEMENT(self), name);
  return camera && gst_pad_push_event(camera, g_steal_pointer(&event));
}

static gboolean output_query(GstPad *pad, GstObject *parent, GstQuery *query) {
  const QueryResult result = queries_answer_downstream(roster_of(parent), pad, query);
  gboolean live = FALSE;
  if (result != QUERY_NOT_OURS) return result == QUERY_ANSWERED;
  if (!BASE->src_query(GST_AGGREGATOR(parent), query)) return FALSE;
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY) return TRUE;
  gst_query_parse_latency(query, &live, NULL, NULL);
  flight_set_live(engine_of(parent)->flight, live);
  return TRUE;
}

static gboolean src_event(GstAggregator *self, GstEvent *event) {
  return output_event(self->srcpad, GST_OBJECT(self), event);
}

static gboolean src_query(GstAggregator *self, GstQuery *query) {
  return output_query(self->srcpad, GST_OBJECT(self), query);
}

/* Requests */

/* Gives the name or the item that a request is for. A refusal is posted as an error, and leaves the
 * other pads running. A request without a name is only a search for any pad that links. */
static bool read_request(GstElement *element, GstPadTemplate *template, const char *pad_name,
                         OutputRole *out) {
  g_auto(Error) error = {0};
  const tfcap_port_kind kind =
      GST_PAD_TEMPLATE_DIRECTION(template) == GST_PAD_SINK ? TFCAP_PORT_INPUT : TFCAP_PORT_OUTPUT;
  *out = (OutputRole){.is_item = g_str_has_suffix(GST_PAD_TEMPLATE_NAME_TEMPLATE(template), "%u")};
  if (!out->is_item && !(out->name = requested_name(template, pad_name))) return false;
  if (out->is_item ? roster_choose_item(roster_of(element), template, pad_name, &out->item, &error)
                   : engine_check_request(engine_of(element), kind, out->name, &error)) {
    g_clear_pointer(&GST_TFCAP_MIX(element)->last_refusal, g_free);
    return true;
  }
  GstTfcapMix *self = GST_TFCAP_MIX(element);
  /* A failed link requests the pad a second time, so the same error is posted only once. */
  if (g_strcmp0(self->last_refusal, error.cause->message) != 0)
    error_post(&error, element, GST_MESSAGE_ERROR, "");
  g_free(self->last_refusal);
  self->last_refusal = g_strdup(error.cause->message);
  return false;
}

static GstAggregatorPad *create_new_pad(GstAggregator *self, GstPadTemplate *template,
                                        const char *name, const GstCaps *caps G_GNUC_UNUSED) {
  OutputRole role;
  if (!read_request(GST_ELEMENT(self), template, name, &role)) return NULL;
  return GST_AGGREGATOR_PAD(feed_new(template, role.name, role.item, chain));
}

static GstPad *request_new_pad(GstElement *element, GstPadTemplate *template, const char *name,
                               const GstCaps *caps) {
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) requests =
      g_rec_mutex_locker_new(&roster_of(element)->requests);
  OutputRole role;
  if (GST_PAD_TEMPLATE_DIRECTION(template) == GST_PAD_SINK)
    return GST_ELEMENT_CLASS(BASE)->request_new_pad(element, template, name, caps);
  if (!read_request(element, template, name, &role)) return NULL;
  return engine_request_output(engine_of(element), template, role, output_event, output_query);
}

static void release_pad(GstElement *element, GstPad *pad) {
  if (GST_PAD_IS_SINK(pad))
    GST_ELEMENT_CLASS(BASE)->release_pad(element, pad);
  else
    outputs_release(engine_of(element)->outputs, pad);
}

static void finalize(GObject *object) {
  mixer_free(mixer_of(object));
  g_free(GST_TFCAP_MIX(object)->last_refusal);
  G_OBJECT_CLASS(BASE)->finalize(object);
}

static void gst_tfcap_mix_init(GstTfcapMix *self) { self->mixer = mixer_new(&self->parent); }

/* A link that names no pad takes the first template that fits, so the items' templates come
 * first. */
static void add_templates(GstElementClass *element) {
  g_autoptr(GstCaps) pictures = format_picture_caps(true);
  const GType feed = gst_tfcap_mix_pad_get_type();
  GstPadTemplate *templates[] = {
      gst_pad_template_new_with_gtype("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, pictures, feed),
      gst_pad_template_new_with_gtype("input_%s", GST_PAD_SINK, GST_PAD_REQUEST, pictures, feed),
      gst_pad_template_new_with_gtype("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CAPS_ANY,
                                      GST_TYPE_AGGREGATOR_PAD),
      gst_pad_template_new("src_%u", GST_PAD_SRC, GST_PAD_REQUEST, pictures),
      gst_pad_template_new("output_%s", GST_PAD_SRC, GST_PAD_REQUEST, GST_CAPS_ANY)};
  for (size_t i = 0; i < G_N_ELEMENTS(templates); i++)
    gst_element_class_add_pad_template(element, templates[i]);
}

static void gst_tfcap_mix_class_init(GstTfcapMixClass *klass) {
  GObjectClass *object = G_OBJECT_CLASS(klass);
  GstElementClass *element = GST_ELEMENT_CLASS(klass);
  GstAggregatorClass *aggregator = GST_AGGREGATOR_CLASS(klass);
  object->finalize = finalize;
  element->set_context = set_context;
  element->change_state = change_state;
  element->request_new_pad = request_new_pad;
  element->release_pad = release_pad;
  aggregator->start = start;
  aggregator->stop = stop;
  aggregator->src_activate = src_activate;
  aggregator->aggregate = aggregate;
  aggregator->get_next_time = get_next_time;
  aggregator->negotiate = negotiate;
  aggregator->create_new_pad = create_new_pad;
  aggregator->sink_event_pre_queue = sink_event_pre_queue;
  aggregator->sink_event = sink_event;
  aggregator->sink_query_pre_queue = sink_query_pre_queue;
  aggregator->sink_query = sink_query;
  aggregator->src_event = src_event;
  aggregator->src_query = src_query;
  properties_install(object);
  properties_install_for_mixing(object);
  add_templates(element);
  gst_element_class_set_static_metadata(
      element, "CUDA graph mixer", "Filter/Editor/Video/Compositor/Hardware",
      "Runs a graph of stages on many streams, as one launch of a CUDA graph for each frame",
      "The tfcap authors");
}
