/* What the pictures of a graph are put together from. */
#pragma once

#include "graph/graph.h"

/* Its name, or else its index. */
void append_task_name(GString *text, const tfcap_task *task);

GString *dot_begin(void);
/* `attributes` is DOT text: of a box it starts with a comma, and of an edge it is in brackets. */
void dot_append_box(GString *dot, guint id, const char *label, const char *attributes);
void dot_append_edge(GString *dot, guint from, guint to, const char *attributes);
/* Takes `dot`. */
char *dot_end(GString *dot);
