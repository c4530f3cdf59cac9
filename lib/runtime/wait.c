#include "runtime/wait.h"

#include "runtime/tuning.h"

#include <sys/prctl.h>

/* Linux would otherwise add 50 µs to each sleep. */
static void sleep_for(gint64 microseconds) {
  int slack = prctl(PR_GET_TIMERSLACK);
  prctl(PR_SET_TIMERSLACK, 1UL);
  g_usleep((gulong)microseconds);
  prctl(PR_SET_TIMERSLACK, (unsigned long)slack);
}

static void yield_until(gint64 time) {
  g_thread_yield();
  while (g_get_monotonic_time() < time) g_thread_yield();
}

static tfcap_status poll_between_launches(waiter *self, tfcap_graph *graph) {
  gint64 limit = g_get_monotonic_time() + SHORTEST_SLEEP;
  while (g_atomic_int_get(&self->launching) && g_get_monotonic_time() < limit) continue;
  return tfcap_poll(graph);
}

/* For the first `spin` microseconds after `since`, polls `gap` apart without sleeping. After that,
 * sleeps between polls. */
static tfcap_status poll_until_done(waiter *self, tfcap_graph *graph, gint64 since, gint64 spin,
                                    gint64 gap) {
  tfcap_status status = TFCAP_AGAIN;
  while (status == TFCAP_AGAIN) {
    gint64 waited = g_get_monotonic_time() - since;
    if (waited < spin)
      yield_until(since + waited + gap);
    else
      sleep_for(CLAMP(waited / 4, SHORTEST_SLEEP, LONGEST_POLL_INTERVAL));
    status = poll_between_launches(self, graph);
  }
  return status;
}

/* After oversleeping, there is no telling how long the frame has been done. So each shortening in a
 * row is twice the one before. */
static void shorten(forecast *self) {
  self->cut = MIN(self->cut ? 2 * self->cut : self->nap / 32 + 2, self->nap);
  self->nap -= self->cut;
}

/* The nap grows only a little at a time, so that one slow frame does not make the next ones
 * late. */
static void lengthen(forecast *self, gint64 waited) {
  self->nap += MIN(waited, self->nap + LONGEST_SPIN) / 8;
  self->cut = 0;
}

static tfcap_status nap_and_poll(waiter *self, tfcap_graph *graph, forecast *guess, gint64 start,
                                 gint64 spin) {
  gint64 due = start + guess->nap, awake = g_get_monotonic_time();
  tfcap_status status = TFCAP_AGAIN;
  if (due - awake >= SHORTEST_SLEEP) {
    sleep_for(due - awake);
    status = poll_between_launches(self, graph);
    awake = g_get_monotonic_time();
  }
  bool overslept = status != TFCAP_AGAIN;
  if (!overslept) status = poll_until_done(self, graph, awake, spin, 0);
  gint64 waited = g_get_monotonic_time() - MAX(due, awake);
  if (overslept || waited < 0)
    shorten(guess);
  else
    lengthen(guess, waited);
  return status;
}

tfcap_status waiter_wait(waiter *self, tfcap_graph *graph, gint64 launched_at, unsigned behind) {
  bool queued = launched_at < self->finished_at;
  gint64 start = MAX(launched_at, self->finished_at);
  tfcap_status status = poll_between_launches(self, graph);
  if (status == TFCAP_AGAIN && queued && self->period < SHORTEST_PERIOD)
    status = poll_until_done(self, graph, g_get_monotonic_time(), LONGEST_SPIN, BUSY_POLL_GAP);
  else if (status == TFCAP_AGAIN)
    status = nap_and_poll(self, graph, queued ? &self->queued : &self->alone, start,
                          behind * self->period < AMPLE_BACKLOG ? LONGEST_SPIN : 0);
  self->finished_at = g_get_monotonic_time();
  if (queued) self->period += ((double)(self->finished_at - start) - self->period) / 16;
  return status;
}
