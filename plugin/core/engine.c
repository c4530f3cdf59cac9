#include "engine.h"

#include "frame_run.h"
#include "log.h"
#include "setup_filter.h"

#include <string.h>
#include <tfcap/model.h>

#define GST_CAT_DEFAULT log_element

static GQuark engine_quark(void) { return g_quark_from_static_string("tfcap-engine"); }

/* Loading takes seconds, so it is done here and does not stall the streaming thread. */
static bool load_models(Engine *self, tfcap_program *program, Error *error) {
  g_auto(Target) target = device_copy_target(self->device);
  return !program || !target.device ||
         succeeded(tfcap_program_load_models(program, target.device), error);
}

/* The element makes no filter before it has caps, so the models are loaded here. */
static bool try_program(void *data, tfcap_program *program, Error *error) {
  Engine *self = data;
  return load_models(self, program, error) && self->trial(self->owner, program, error);
}

void engine_init(Engine *self, const EngineHost *host) {
  GstElement *element = host->element;
  *self = (Engine){element,
                   SETTINGS_DEFAULT,
                   graph_new(element, try_program, self),
                   device_new(element),
                   setups_new(element),
                   outputs_new(host->main),
                   .qos = qos_new(element),
                   host->trial,
                   host->owner};
  self->flight = flight_new(element, host->stream_lock, host->task_pad, self->outputs);
  g_object_set_qdata(G_OBJECT(element), engine_quark(), self);
}

void engine_clear(Engine *self) {
  qos_free(self->qos);
  flight_free(self->flight);
  outputs_free(self->outputs);
  setups_free(self->setups);
  device_free(self->device);
  graph_free(self->graph);
  settings_clear(&self->settings);
}

Engine *engine_of(void *element) { return g_object_get_qdata(element, engine_quark()); }

Settings engine_copy_settings(const Engine *self) {
  return settings_copy(self->element, &self->settings);
}

/* `output-caps` describes the main output only. */
CapsRules engine_rules(Engine *self, const Settings *settings, Route route) {
  return (CapsRules){route, route.output ? NULL : settings->output_caps,
                     device_may_use_cuda(self->device, settings), settings->adds_borders};
}

void engine_set_context(Engine *self, GstContext *context) {
  g_auto(Settings) settings = engine_copy_settings(self);
  device_offer_context(self->device, &settings, context);
}

/* Decoders upstream look for a context already on their way to READY. */
void engine_change_state(Engine *self, GstStateChange change) {
  g_auto(Settings) settings = engine_copy_settings(self);
  if (change == GST_STATE_CHANGE_NULL_TO_READY) device_find_context(self->device, &settings);
  if (change == GST_STATE_CHANGE_READY_TO_NULL) device_forget_context(self->device);
  if (change != GST_STATE_CHANGE_PAUSED_TO_READY || !outputs_have_requests(self->outputs)) return;
  flight_flush(self->flight);
  outputs_deactivate(self->outputs);
}

static bool open_device(Engine *self, const Settings *settings, Error *error) {
  if (!device_open(self->device, settings, error)) return false;
  g_autoptr(tfcap_program) program = graph_ref_program(self->graph);
  if (load_models(self, program, error)) return true;
  device_close(self->device);
  return false;
}

bool engine_start(Engine *self) {
  g_auto(Settings) settings = engine_copy_settings(self);
  g_auto(Error) error = {0};
  if (!graph_start(self->graph, &error) || !open_device(self, &settings, &error)) {
    graph_stop(self->graph);
    error_post(&error, self->element, GST_MESSAGE_ERROR, "");
    return false;
  }
  g_auto(Target) target = device_copy_target(self->device);
  setups_start(self->setups, target.device);
  qos_reset(self->qos);
  self->started = true;
  self->has_task = settings.config.frames_in_flight != 1;
  self->frame_number = 0;
  GST_INFO_OBJECT(self->element, "starting on %s, %s a thread that pushes",
                  tfcap_device_name(target.device), self->has_task ? "with" : "without");
  return flight_start(self->flight, self->has_task);
}

void engine_stop(Engine *self) {
  self->started = false;
  flight_discard(self->flight);
  outputs_reset(self->outputs);
  setups_stop(self->setups);
  device_close(self->device);
  graph_stop(self->graph);
}

bool engine_activate_source(Engine *self, bool active) {
  if (!active) return flight_stop(self->flight);
  return !self->started || flight_start(self->flight, self->has_task);
}

const char *requested_name(GstPadTemplate *template, const char *pad_name) {
  const char *pattern = GST_PAD_TEMPLATE_NAME_TEMPLATE(template);
  const size_t prefix = strcspn(pattern, "%");
  if (!pad_name || strncmp(pad_name, pattern, prefix) != 0 || !pad_name[prefix] ||
      strchr(pad_name, '%'))
    return NULL;
  return g_intern_string(pad_name + prefix);
}

bool engine_check_request(Engine *self, tfcap_port_kind kind, const char *name, Error *error) {
  g_autoptr(Setup) running = setups_ref_current(self->setups);
  g_autoptr(tfcap_program) program = graph_ref_program(self->graph);
  return !running || !program || program_check_pad(program, kind, name, error);
}

GstPad *engine_request_output(Engine *self, GstPadTemplate *template, OutputRole role,
                              GstPadEventFunction event, GstPadQueryFunction query) {
  g_auto(Error) error = {0};
  GstPad *pad = engine_check_request(self, TFCAP_PORT_OUTPUT, role.name, &error)
                    ? outputs_request(self->outputs, template, role, event, query, &error)
                    : NULL;
  if (!pad) error_post(&error, self->element, GST_MESSAGE_ERROR, "");
  return pad;
}

bool engine_answer_position(Engine *self, GstPad *pad, GstQuery *query) {
  g_autoptr(OutputPort) port = outputs_find_pad(self->outputs, pad);
  return port && output_port_answer_position(port, query);
}

/* With several outputs, upstream must not skip frames because one of them is late. */
GstEvent *engine_map_upstream_event(Engine *self, GstPad *pad, GstEvent *event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_QOS) {
    if (pad == output_port_pad(outputs_main(self->outputs)) &&
        !outputs_have_linked_request(self->outputs))
      qos_update(self->qos, event);
    else
      gst_clear_event(&event);
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION) {
    g_autoptr(OutputPort) port = outputs_find_pad(self->outputs, pad);
    if (port) event = output_port_map_navigation(port, event);
  }
  return event;
}

GstFlowReturn engine_drain(Engine *self) {
  return flight_drain(self->flight) == DRAIN_DONE ? flight_state(self->flight) : GST_FLOW_FLUSHING;
}

bool engine_follow_values(Engine *self, GstClockTime stream_time) {
  if (GST_CLOCK_TIME_IS_VALID(stream_time)) {
    graph_sync(self->graph, stream_time, self->has_new_setup);
    self->has_new_setup = false;
  }
  return !setup_has_wrong_pattern(setups_current(self->setups));
}

/* One late output must not cost the others their frames. */
bool engine_drops(Engine *self, const FieldLaunch *frame) {
  const Setup *setup = setups_current(self->setups);
  return setup->num_outputs == 1 && output_port_is_main(setup->outputs->port) &&
         qos_drops(self->qos, frame);
}

Frame *engine_begin_frame(Engine *self, const FieldLaunch *timing) {
  Frame *frame = flight_next(self->flight);
  frame_begin(frame, setups_current(self->setups));
  frame->timing = *timing;
  frame->number = (int)(self->frame_number & G_MAXINT);
  frame->posts_reports = g_atomic_int_get(&self->settings.posts_messages);
  frame->is_profiled = setups_profile_next_frame(self->setups);
  return frame;
}

GstFlowReturn engine_launch(Engine *self, Frame *frame) {
  g_auto(Error) error = {0};
  const GstFlowReturn flow = frame_launch(frame, &error);
  if (flow != GST_FLOW_OK) {
    frame_clear(frame);
    return error.cause ? flight_fail(self->flight, &error) : flow;
  }
  setups_count_frame(self->setups);
  self->frame_number += frame->setup->filter != NULL;
  return flight_add(self->flight);
}

void engine_resume(Engine *self) {
  flight_resume(self->flight);
  outputs_flush(self->outputs);
  qos_reset(self->qos);
}
