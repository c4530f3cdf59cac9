/* The engine holds the parts that both elements have, and does the jobs that involve several of
 * them. It uses no GStreamer base class. */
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
  GraphTrial trial; /* This and `owner` are from the EngineHost. */
  void *owner;
  bool started, has_task;
  guint frame_number; /* Only the streaming thread uses this and the next field. */
  bool has_new_setup; /* No frame has run on the current setup yet. */
} Engine;

/* What an element gives its engine. */
typedef struct {
  GstElement *element; /* Has to implement GstChildProxy. */
  OutputPort *main;    /* The engine takes ownership. */
  GRecMutex *stream_lock;
  GstPad *task_pad; /* This and `stream_lock` are passed to flight_new. */
  GraphTrial trial;
  void *owner; /* The first argument of `trial`. */
} EngineHost;

void engine_init(Engine *self, const EngineHost *host);
void engine_clear(Engine *self);
Engine *engine_of(void *element);

Settings engine_copy_settings(const Engine *self);
/* The caps rules for this route. They borrow from `settings`. */
CapsRules engine_rules(Engine *self, const Settings *settings, Route route);

/* Call these from GstElement's methods of the same names, before chaining up to the parent
 * class. */
void engine_set_context(Engine *self, GstContext *context);
void engine_change_state(Engine *self, GstStateChange change);

/* Posts an error message if it fails. */
bool engine_start(Engine *self);
/* Call this after flight_stop, holding the stream lock if there is one. */
void engine_stop(Engine *self);
/* Call this when `src` is activated or deactivated. */
bool engine_activate_source(Engine *self, bool active);

/* Returns the part of `pad_name` after the prefix of a template such as `output_%s`, interned. NULL
 * if the request has none. */
const char *requested_name(GstPadTemplate *template, const char *pad_name);
/* Fails for a pad that a running graph does not name. Before the start, the graph may yet be set. */
bool engine_check_request(Engine *self, tfcap_port_kind kind, const char *name, Error *error);
/* Makes a source pad with outputs_request. A refusal is posted as an error, and leaves the other
 * pads running. */
GstPad *engine_request_output(Engine *self, GstPadTemplate *template, OutputRole role,
                              GstPadEventFunction event, GstPadQueryFunction query);

/* Answers a position query on a source pad, as output_port_answer_position does. */
bool engine_answer_position(Engine *self, GstPad *pad, GstQuery *query);
/* Takes note of an event that has reached a source pad from downstream. Returns the event to send
 * upstream in its place, or NULL. */
GstEvent *engine_map_upstream_event(Engine *self, GstPad *pad, GstEvent *event);

/* The rest is for the streaming thread. */

/* Waits for the frames in flight. Returns GST_FLOW_OK if more may follow them. */
GstFlowReturn engine_drain(Engine *self);
/* Gives the controlled parameters their values. Returns false if the outputs then need other
 * caps. */
bool engine_follow_values(Engine *self, GstClockTime stream_time);
/* Whether `src` is the only output, and has said that the frame would come too late. */
bool engine_drops(Engine *self, const FieldLaunch *frame);
/* Starts the next frame of the current setup. Wait for room first, then fill the frame in and pass
 * it to engine_launch. */
Frame *engine_begin_frame(Engine *self, const FieldLaunch *timing);
GstFlowReturn engine_launch(Engine *self, Frame *frame);
/* Call this after a flush, once the frames are drained. */
void engine_resume(Engine *self);

typedef enum { QUERY_FAILED, QUERY_ANSWERED, QUERY_NOT_OURS } QueryResult;
