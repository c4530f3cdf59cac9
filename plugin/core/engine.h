/* The parts that every element has, and what it does with all of them at once. It uses no base class. */
#pragma once

#include "device.h"
#include "flight.h"
#include "graph.h"
#include "qos.h"
#include "setups.h"

/* Each part owns its state and its lock. */
typedef struct {
  GstElement *element;
  Settings settings;
  Graph *graph;
  Device *device;
  Setups *setups;
  Outputs *outputs;
  Flight *flight;
  Qos *qos;
  GraphTrial trial; /* These two are the host's. */
  void *owner;
  bool started, has_task;
  guint frame_number; /* The streaming thread's, like the next. */
  bool has_new_setup; /* No frame has run on it yet. */
} Engine;

/* What an element gives its engine. */
typedef struct {
  GstElement *element; /* It has to implement GstChildProxy. */
  OutputPort *main;    /* The engine takes it. */
  GRecMutex *stream_lock;
  GstPad *task_pad; /* These two are as for flight_new. */
  GraphTrial trial;
  void *owner; /* For that. */
} EngineHost;

void engine_init(Engine *self, const EngineHost *host);
void engine_clear(Engine *self);
Engine *engine_of(void *element);

Settings engine_copy_settings(const Engine *self);
/* The rules for this route, which borrow from `settings`. */
CapsRules engine_rules(Engine *self, const Settings *settings, Route route);

/* For GstElement's methods of these names, before those of the parent class. */
void engine_set_context(Engine *self, GstContext *context);
void engine_change_state(Engine *self, GstStateChange change);

/* It posts the reason if it fails. */
bool engine_start(Engine *self);
/* After flight_stop, and with the stream lock if there is one. */
void engine_stop(Engine *self);
/* Follows the activation of `src`. */
bool engine_activate_source(Engine *self, bool active);

/* The name after the prefix of a template such as `output_%s`, interned. NULL if the request has none. */
const char *requested_name(GstPadTemplate *template, const char *pad_name);
/* Fails for a pad that a running graph does not name. Before the start, the graph may yet be set. */
bool engine_check_request(Engine *self, tfcap_port_kind kind, const char *name, Error *error);
/* As outputs_request. A refusal is posted as an error, and leaves the other pads running. */
GstPad *engine_request_output(Engine *self, GstPadTemplate *template, OutputRole role,
                              GstPadEventFunction event, GstPadQueryFunction query);

/* For a source pad, as output_port_answer_position. */
bool engine_answer_position(Engine *self, GstPad *pad, GstQuery *query);
/* Follows an event from downstream of a source pad, and gives what to send upstream in its place, or NULL. */
GstEvent *engine_map_upstream_event(Engine *self, GstPad *pad, GstEvent *event);

/* The rest is for the streaming thread. */

/* Waits for the frames in flight. GST_FLOW_OK if more may follow them. */
GstFlowReturn engine_drain(Engine *self);
/* Gives the controlled parameters their values. False if the outputs then need other caps. */
bool engine_follow_values(Engine *self, GstClockTime stream_time);
/* Whether `src` is the only output, and has said that the frame would come too late. */
bool engine_drops(Engine *self, const FieldLaunch *frame);
/* The next frame of the current setup, for which there has to be room. Fill it in, and launch it. */
Frame *engine_begin_frame(Engine *self, const FieldLaunch *timing);
GstFlowReturn engine_launch(Engine *self, Frame *frame);
/* After a flush, once the frames are drained. */
void engine_resume(Engine *self);

typedef enum { QUERY_FAILED, QUERY_ANSWERED, QUERY_NOT_OURS } QueryResult;
