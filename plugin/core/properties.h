/* The properties that the elements share. */
#pragma once

#include "engine.h"

void properties_install(GObjectClass *klass);

/* For GObject's methods of these names. */
void properties_set(GstElement *element, Settings *settings, Engine *engine, guint id,
                    const GValue *value);
void properties_get(GstElement *element, const Settings *settings, Engine *engine, guint id,
                    GValue *value);
