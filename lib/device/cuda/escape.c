/* CUDA refuses a launch on a default stream only while a blocking stream is being captured, and
 * then it refuses those of every other thread too. So this file watches the default streams
 * instead. Work has escaped if they turn busy whenever the callback is called, and never in an
 * equally long time when it is not. */
#include "device/cuda/escape.h"

#include "device/cuda/driver.h"
#include "log.h"

#include <time.h>

enum {
  QUICKEST_LAUNCH_NS = 600,
  SIGHTINGS_FOR_PROOF = 12,
  MISSES_FOR_ACQUITTAL = 3, /* A short kernel may finish before it is seen. */
  LONGEST_WAIT_US = 50000,  /* How long the default streams get to become idle. */
};

uint64_t escape_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

bool escape_had_time(uint64_t start) { return escape_clock() - start >= QUICKEST_LAUNCH_NS; }

static bool defaults_are_busy(tfcap_device *device) {
  return CU_QUIET(device, StreamQuery(CU_STREAM_LEGACY)) == CUDA_ERROR_NOT_READY ||
         CU_QUIET(device, StreamQuery(CU_STREAM_PER_THREAD)) == CUDA_ERROR_NOT_READY;
}

static bool become_idle(tfcap_device *device) {
  const gint64 until = g_get_monotonic_time() + LONGEST_WAIT_US;
  while (defaults_are_busy(device))
    if (g_get_monotonic_time() > until) return false;
  return true;
}

static bool stay_idle(tfcap_device *device, gint64 microseconds) {
  const gint64 until = g_get_monotonic_time() + microseconds;
  while (!defaults_are_busy(device))
    if (g_get_monotonic_time() > until) return true;
  return false;
}

static tfcap_status cannot_tell(void) {
  LOG(WARNING, "graph",
      "a callback put nothing on its stream, and the default stream is too busy to tell whether "
      "its work went there");
  return TFCAP_OK;
}

tfcap_status check_for_escape(tfcap_device *device, tfcap_stream stream, tfcap_stream_fn fn,
                              void *data) {
  if (!become_idle(device)) return cannot_tell();
  for (int sightings = 0, misses = 0; sightings < SIGHTINGS_FOR_PROOF;) {
    const gint64 start = g_get_monotonic_time();
    TRY(call_stream_fn(fn, stream, data));
    const bool seen = defaults_are_busy(device);
    const gint64 window = g_get_monotonic_time() - start;
    if (!seen && ++misses == MISSES_FOR_ACQUITTAL) return TFCAP_OK;
    if (!seen) continue;
    if (!become_idle(device) || !stay_idle(device, window)) return cannot_tell();
    sightings++;
  }
  return FAIL(TFCAP_ERROR_CALLBACK,
              "its callback launches on CUDA's default stream, where the work runs once and is not "
              "captured; give every launch and library handle the stream that the callback gets");
}
