/* The setup that frames run on, and the one that a change has made ready to follow it. */
#pragma once

#include "setup.h"

typedef struct Setups Setups;

Setups *setups_new(GstElement *element);
void setups_free(Setups *self);

void setups_start(Setups *self, const tfcap_device *device);
/* No frame may be in flight. */
void setups_stop(Setups *self);

/* Any thread may call these four. */

/* Makes and checks a filter for the setup on the caller's thread, and keeps it for setups_switch. */
bool setups_prepare(Setups *self, Setup *setup, const Settings *settings, Error *error);
/* Returns the current setup, or NULL. The caller must not read its filter or its ports' depths. */
Setup *setups_ref_current(Setups *self);
/* How many frames the current setup can have in flight, or 0. */
guint setups_depth(Setups *self);
GstStructure *setups_stats(Setups *self);

/* These are for the streaming thread. */

/* Returns NULL before the first caps, and after a failure. */
const Setup *setups_current(const Setups *self);
/* Makes `next` the current setup, reusing the present filter if it fits. No frame may be in
 * flight. */
bool setups_switch(Setups *self, Setup *next, const Settings *settings, Error *error);
/* Whether the next frame's kernels are to be timed, for the DOT picture of the setup. */
bool setups_profile_next_frame(const Setups *self);
/* Call this after each frame's launch. */
void setups_count_frame(Setups *self);
