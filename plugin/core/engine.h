/* All that an element does between its pads: it negotiates, launches each frame, and pushes it. It
 * uses no base class, so an element only has to hand it what arrives on those pads. */
#pragma once

#include "graph.h"
#include "settings.h"

typedef struct Engine Engine;

/* The element has to implement GstChildProxy, and to keep `settings` for as long as the engine. */
Engine *engine_new(GstElement *element, const Settings *settings, GstPad *sink, GstPad *source);
void engine_free(Engine *self);

Graph *engine_graph(const Engine *self);
GstStructure *engine_stats(Engine *self);

/* For GstElement's methods of these names, before those of the parent class. */
void engine_set_context(Engine *self, GstContext *context);
void engine_change_state(Engine *self, GstStateChange change);

/* It posts the reason if it fails. */
bool engine_start(Engine *self);
void engine_stop(Engine *self);
/* Follows the source pad's activation. */
bool engine_activate_source(Engine *self, bool active);

/* These three are for the holder of the sink pad's stream lock; a flush may start without it. */

/* Takes the buffer. */
GstFlowReturn engine_push(Engine *self, GstBuffer *buffer, bool drops_late_frames);
/* Follows an event from upstream. Returns true if it has taken it; else the caller sends it on.
 * It may put another in its place. */
bool engine_take_event(Engine *self, GstEvent **taken);
/* Whether the input's own buffers go out. */
bool engine_passes_buffers(const Engine *self);

/* Follows an event from downstream, and gives what to send on in its place. */
GstEvent *engine_map_upstream_event(Engine *self, GstEvent *event);

typedef enum { QUERY_FAILED, QUERY_ANSWERED, QUERY_NOT_OURS } QueryResult;
/* For a query on the pad of this direction. A serialized one waits for the frames before it. */
QueryResult engine_answer_query(Engine *self, GstPadDirection direction, GstQuery *query);
