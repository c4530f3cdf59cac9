#include "ticks.h"

static GstClockTime span_of(Rate rate, guint64 frames) {
  return gst_util_uint64_scale(frames, (guint64)rate.seconds * GST_SECOND, (guint64)rate.frames);
}

GstClockTime rate_period(Rate rate) { return span_of(rate, 1); }

bool rates_are_equal(Rate a, Rate b) { return a.frames == b.frames && a.seconds == b.seconds; }

static GstClockTime timestamp_of(const Ticks *self, guint64 count) {
  return self->origin + span_of(self->rate, count);
}

void ticks_start(Ticks *self, const GstSegment *segment, GstClockTime first) {
  *self = (Ticks){self->rate, true, *segment, first};
}

void ticks_set_rate(Ticks *self, Rate rate) {
  if (self->count) self->origin = timestamp_of(self, self->count);
  self->count = 0;
  self->rate = rate;
}

bool ticks_peek(const Ticks *self, Tick *out) {
  const GstSegment *segment = &self->segment;
  const GstClockTime pts = timestamp_of(self, self->count),
                     next = timestamp_of(self, self->count + 1);
  if (pts >= segment->stop) return false;
  const GstClockTime stop = MIN(next, segment->stop),
                     start = gst_segment_to_running_time(segment, GST_FORMAT_TIME, pts),
                     end = gst_segment_to_running_time(segment, GST_FORMAT_TIME, stop),
                     margin = margin_of(end - start);
  const Times times = {gst_segment_to_stream_time(segment, GST_FORMAT_TIME, pts), start,
                       segment->rate};
  *out = (Tick){{0, pts, stop - pts, times}, start + margin, end - margin};
  return true;
}

void ticks_advance(Ticks *self, GstClockTime at_least) {
  const GstClockTime wanted =
      gst_segment_position_from_running_time(&self->segment, GST_FORMAT_TIME, at_least);
  self->count++;
  if (!GST_CLOCK_TIME_IS_VALID(wanted) || wanted <= timestamp_of(self, self->count)) return;
  self->origin = wanted;
  self->count = 0;
}
