#include "events.h"

#include "core/sticky.h"

static void add_sticky(Events *self, GstEvent *taken) {
  g_autoptr(GstEvent) event = taken;
  self->sticky = sticky_with(self->sticky, event);
}

static GstEvent *with_seqnum(const Events *self, GstEvent *event) {
  if (self->seqnum != GST_SEQNUM_INVALID) gst_event_set_seqnum(event, self->seqnum);
  return event;
}

void events_start(Events *self) {
  g_autofree char *id = g_strdup_printf("tfcapmix-%08x", g_random_int());
  events_stop(self);
  self->sticky = sticky_new();
  self->seqnum = GST_SEQNUM_INVALID;
  add_sticky(self, gst_event_new_stream_start(id));
}

void events_stop(Events *self) { g_clear_pointer(&self->sticky, g_ptr_array_unref); }

void events_set_segment(Events *self, const GstSegment *segment) {
  add_sticky(self, with_seqnum(self, gst_event_new_segment(segment)));
}

/* The feed of an item's output. NULL for other outputs, and if the camera is not there. */
static Feed *feed_of(const GPtrArray *feeds, const SetupOutput *output) {
  for (guint i = 0; output->own_input && i < feeds->len; i++) {
    const Source each = feed_identity(feeds->pdata[i]);
    if (!each.name && each.item == output->own_input->source.item) return feeds->pdata[i];
  }
  return NULL;
}

static GPtrArray *sticky_of(const Events *self, const Feed *feed) {
  return feed && feed_sticky(feed)->len ? feed_sticky(feed) : self->sticky;
}

void events_start_stream(Events *self, const GPtrArray *feeds, const SetupOutput *output) {
  output_port_start_stream(output->port, sticky_of(self, feed_of(feeds, output)));
}

/* A camera that starts later gets a gap, so that a sink on its pad does not hold up the preroll. */
static void send_gap(OutputPort *port, const Feed *feed, const Tick *tick) {
  const GstSegment *segment = input_port_segment(feed_port(feed));
  if (segment->format != GST_FORMAT_TIME) return;
  const GstClockTime now = gst_segment_position_from_running_time(segment, GST_FORMAT_TIME,
                                                                  tick->timing.times.running_time);
  gst_pad_push_event(output_port_pad(port),
                     gst_event_new_gap(GST_CLOCK_TIME_IS_VALID(now) ? now : segment->start, 0));
}

GstFlowReturn events_catch_up(Events *self, const GPtrArray *feeds, const Tick *tick) {
  const Setup *setup = setups_current(self->engine->setups);
  for (const SetupOutput *each = setup->outputs; each < setup->outputs + setup->num_outputs;
       each++) {
    Feed *feed = feed_of(feeds, each);
    GPtrArray *sticky = sticky_of(self, feed);
    if (!output_port_lags(each->port, sticky, each->is_upright) ||
        output_port_has_ended(each->port) ||
        (each->own_input && (!feed || !feed_source(feed).caps || feed_is_over(feed))))
      continue;
    const GstFlowReturn flow = engine_drain(self->engine);
    if (flow != GST_FLOW_OK) return flow;
    output_port_catch_up(each->port, sticky, each->is_upright);
    if (feed && !feed_has_picture(feed)) send_gap(each->port, feed, tick);
  }
  return GST_FLOW_OK;
}

void events_forward(Events *self, const Feed *from, GstEvent *event) {
  const Source source = feed_identity(from);
  g_autoptr(GPtrArray) ports = outputs_ref_all(self->engine->outputs);
  if (engine_drain(self->engine) != GST_FLOW_OK) return;
  for (guint i = 0; i < ports->len; i++) {
    const OutputRole role = output_port_role(ports->pdata[i]);
    GstPad *pad = output_port_pad(ports->pdata[i]);
    if (gst_pad_has_current_caps(pad) &&
        (!role.is_item || (!source.name && role.item == source.item)))
      gst_pad_push_event(pad, gst_event_ref(event));
  }
}

static void end_output(Events *self, OutputPort *port, const Feed *feed) {
  if (output_port_has_ended(port) || flight_drain(self->engine->flight) != DRAIN_DONE) return;
  g_autoptr(GstEvent) eos = with_seqnum(self, gst_event_new_eos());
  output_port_end_stream(port, sticky_of(self, feed), eos);
}

bool events_end_finished_items(Events *self, const GPtrArray *feeds) {
  guint over = 0;
  for (guint i = 0; i < feeds->len; i++) {
    const Source each = feed_identity(feeds->pdata[i]);
    if (!feed_is_over(feeds->pdata[i])) continue;
    g_autoptr(OutputPort) port =
        each.name ? NULL : outputs_find_item(self->engine->outputs, each.item);
    /* If the feed has just been released, the pad may be meant for the next camera. */
    if (port && gst_object_has_as_parent(feeds->pdata[i], GST_OBJECT(self->engine->element)))
      end_output(self, port, feeds->pdata[i]);
    over++;
  }
  return over && over == feeds->len;
}

void events_end_request_pads(Events *self) {
  g_autoptr(GPtrArray) ports = outputs_ref_all(self->engine->outputs);
  if (flight_drain(self->engine->flight) == DRAIN_DONE)
    flight_report_last_flow(self->engine->flight);
  for (guint i = 1; i < ports->len; i++) end_output(self, ports->pdata[i], NULL);
}
