/* The queries that tfcapmix answers itself. Any thread may call these. */
#pragma once

#include "roster.h"

/* No answer depends on the buffers before it, so an allocation query need not wait for them. */
QueryResult queries_answer_upstream(Engine *engine, Feed *feed, GstQuery *query);

/* Answers a query on any of the mixer's source pads. */
QueryResult queries_answer_downstream(const Roster *roster, GstPad *pad, GstQuery *query);
