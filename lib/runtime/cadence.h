/* Counts launches and input frames, which differ where each field of a frame has a launch. */
#pragma once

#include "ir/fields.h"

/* Of one launch. Zeros stand for the time before the first. */
typedef struct {
  uint64_t launches, inputs; /* So far, with this one. */
  uint64_t age;       /* How many launches came before this one, since the last that was afresh. */
  bool afresh;        /* No launch came before this one. */
  bool input_afresh;  /* No whole frame came before this one's. */
  bool repeats;       /* It has the input of the launch before. */
  bool awaits_second; /* It is a frame's first field, and the second may follow. */
  bool is_whole;      /* Both fields of its frame have come. */
  bool by_field;      /* Interlaced steps work on fields, and not on a progressive frame. */
  field only;         /* The one field that its planes hold, or FIELD_NONE. */
  field_phase phase;
} cadence;

/* Of the launch with these tfcap_frame_flags that follows `last`. */
cadence cadence_next(const cadence *last, const media *input, unsigned flags);
