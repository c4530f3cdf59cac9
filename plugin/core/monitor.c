#include "monitor.h"

enum { BRIEF_US = 25 };

void monitor_init(Monitor *self) {
  g_mutex_init(&self->lock);
  g_cond_init(&self->changed);
}

void monitor_clear(Monitor *self) {
  g_mutex_clear(&self->lock);
  g_cond_clear(&self->changed);
}

void monitor_announce(Monitor *self) {
  g_atomic_int_inc(&self->changes);
  if (self->sleepers) g_cond_broadcast(&self->changed);
}

static void spin(Monitor *self, int seen, gint64 until) {
  g_mutex_unlock(&self->lock);
  while (g_get_monotonic_time() < until)
    if (g_atomic_int_get(&self->changes) != seen && g_mutex_trylock(&self->lock)) return;
  g_mutex_lock(&self->lock);
}

void monitor_wait(Monitor *self, bool *brief) {
  int seen = g_atomic_int_get(&self->changes);
  gint64 until = g_get_monotonic_time() + BRIEF_US;
  if (*brief) spin(self, seen, until);
  if (g_atomic_int_get(&self->changes) == seen) {
    self->sleepers++;
    g_cond_wait(&self->changed, &self->lock);
    self->sleepers--;
  }
  *brief = g_get_monotonic_time() < until;
}
