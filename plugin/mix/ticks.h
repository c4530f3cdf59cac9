/* The times of tfcapmix's frames, which follow each other at its frame rate. */
#pragma once

#include "core/fields.h"

typedef struct {
  int frames, seconds;
} Rate;

typedef struct {
  FieldLaunch timing;
  /* The running times that it covers. Each lies a little inside, so that rounded timestamps do not
   * reach into the next frame or the one before. */
  GstClockTime start, end;
} Tick;

/* Only the streaming thread uses a Ticks. */
typedef struct {
  Rate rate;
  bool has_started;
  GstSegment segment;
  GstClockTime origin; /* The timestamp from which `count` frames have passed. */
  guint64 count;
} Ticks;

/* How far the timestamps of a frame or a picture that lasts this long may be off. */
static inline GstClockTime margin_of(GstClockTime duration) { return duration / 8; }

GstClockTime rate_period(Rate rate);
bool rates_are_equal(Rate a, Rate b);

void ticks_start(Ticks *self, const GstSegment *segment, GstClockTime first);
/* The new rate applies from the next frame on. */
void ticks_set_rate(Ticks *self, Rate rate);
/* Gives the next frame's times. False at the end of the segment. */
bool ticks_peek(const Ticks *self, Tick *out);
/* Moves on by one frame, or to this running time if it is valid and later. */
void ticks_advance(Ticks *self, GstClockTime at_least);
