/* Everything that tfcap does with its one stream: it negotiates, and launches each frame. It uses
 * no base class, so the element only has to hand it what arrives on its pads. */
#pragma once

#include "core/engine.h"

typedef struct Stream Stream;

Stream *stream_new(GstElement *element, GstPad *sink, GstPad *source);
void stream_free(Stream *self);

/* Posts an error message if it fails. */
bool stream_start(Stream *self);
void stream_stop(Stream *self);

/* These three are for the holder of the sink pad's stream lock; a flush may start without it. */

/* Takes ownership of the buffer. */
GstFlowReturn stream_push(Stream *self, GstBuffer *buffer, bool drops_late_frames);
/* Takes note of an event from upstream, and sends it from the request pads. Returns true if it has
 * consumed the event. Otherwise the caller sends `*taken`, which may have been replaced, from
 * `src`. */
bool stream_take_event(Stream *self, GstEvent **taken);
/* Whether the input's own buffers go out of `src`. */
bool stream_passes_buffers(const Stream *self);

/* Answers a query on any of the element's pads. A serialized query waits for the frames before
 * it. */
QueryResult stream_answer_query(Stream *self, GstPad *pad, GstQuery *query);
