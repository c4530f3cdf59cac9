/* An element's graph: its text, its program and its children. While the element runs, a change is tried
 * on the caller's thread, and one that fails leaves everything as it was. Any thread may call these. */
#pragma once

#include "children.h"

typedef struct Graph Graph;

/* Fails if the stream could not go on with this program. */
typedef bool (*GraphTrial)(void *owner, tfcap_program *program, Error *error);

Graph *graph_new(GstElement *element, GraphTrial trial, void *owner);
void graph_free(Graph *self);

/* Fails if the graph that was set last is bad. */
bool graph_start(Graph *self, Error *error);
void graph_stop(Graph *self);

/* Replaces the graph, by the file at `path` unless that is NULL. */
void graph_set(Graph *self, const char *text, const char *path);
char *graph_dup_text(Graph *self);
char *graph_dup_path(Graph *self);
Children *graph_children(const Graph *self);

/* Returns the latest program that was accepted. Changing a structural value makes a new one. NULL
 * if the graph is bad. */
tfcap_program *graph_ref_program(Graph *self);
bool graph_has_program(Graph *self, const tfcap_program *program);

/* For the streaming thread: gives the controlled parameters their values at this time. `afresh` is for
 * a program's first frame, because a new graph has the values of its text. */
void graph_sync(Graph *self, GstClockTime stream_time, bool afresh);
