/* Drops frames that downstream has said would come too late. */
#pragma once

#include "fields.h"

typedef struct Qos Qos;

Qos *qos_new(GstElement *element);
void qos_free(Qos *self);
void qos_reset(Qos *self);

/* Takes note of a QoS event, on any thread. */
void qos_update(Qos *self, GstEvent *event);

/* Whether the frame is late. If so, it posts a QoS message. */
bool qos_drops(Qos *self, const FieldLaunch *frame);
