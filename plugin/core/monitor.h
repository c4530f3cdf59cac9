/* A lock with one condition, for two threads that may hand each other 100,000 frames a second. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
  GMutex lock;
  GCond changed;
  int changes; /* Atomic. */
  guint sleepers;
} Monitor;

void monitor_init(Monitor *self);
void monitor_clear(Monitor *self);

/* Call this and monitor_wait with the lock held. */
void monitor_announce(Monitor *self);
/* `brief` remembers, for one place that waits, whether its last wait was soon over. The next one then
 * begins by spinning, because waking a thread takes about as long as such a frame. */
void monitor_wait(Monitor *self, bool *brief);
