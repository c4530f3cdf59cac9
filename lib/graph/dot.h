/* Helpers that write Graphviz text. */
#pragma once

#include "graph/types.h"

/* Appends the task's name, or its index if it has none. */
void append_task_name(GString *text, const tfcap_task *task);

GString *dot_begin(void);
/* `attributes` is DOT text, or "". A box's starts with a comma, and an edge's is in brackets. */
void dot_append_box(GString *dot, guint id, const char *label, const char *attributes);
void dot_append_edge(GString *dot, guint from, guint to, const char *attributes);
/* Closes the picture, frees `dot` and returns its text. */
char *dot_end(GString *dot);
