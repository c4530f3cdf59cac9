/* The properties and children that the elements share. They are served by the element's engine. */
#pragma once

#include "engine.h"

void properties_install(GObjectClass *klass);
/* Adds `batch-size`, and the `qos` that the aggregator lacks. */
void properties_install_for_mixing(GObjectClass *klass);

/* For G_IMPLEMENT_INTERFACE of GstChildProxy. */
void properties_init_child_proxy(void *interface, void *unused);
