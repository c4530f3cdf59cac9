/* Which device an element runs on, and the CUDA context that it shares with its neighbours. Any thread
 * may call these. */
#pragma once

#include "error.h"
#include "settings.h"
#include "target.h"

typedef struct Device Device;

Device *device_new(GstElement *element);
void device_free(Device *self);

/* Asks the neighbours and the application for a context, unless the element has one that fits. */
void device_find_context(Device *self, const Settings *settings);
void device_offer_context(Device *self, const Settings *settings, GstContext *offered);
void device_forget_context(Device *self);
bool device_answer_context(Device *self, GstQuery *query);

bool device_open(Device *self, const Settings *settings, Error *error);
void device_close(Device *self);
/* The copy's `device` is NULL unless the device is open. */
Target device_copy_target(Device *self);
/* Gives a reference to one of a few streams that the pools of many inputs share, or NULL without an open
 * GPU. A launch has to wait for each stream of its buffers, which costs the host microseconds. */
CudaStream *device_ref_shared_stream(Device *self, guint input);
/* Whether the element takes CUDA memory, as far as can be told yet. */
bool device_may_use_cuda(Device *self, const Settings *settings);

/* Moves to the buffer's CUDA context. Returns false if that is not possible, as when the buffer is
 * on a GPU other than the chosen one. */
bool device_follow_buffer(Device *self, const Settings *settings, GstBuffer *buffer);
