/* Counts launches and input frames, which differ where each field of a frame has a launch. */
#pragma once

#include "ir/fields.h"

/* Where one launch stands in its stream. All zeros is the state before the first launch. */
typedef struct {
  uint64_t launches, inputs; /* The counts so far, including this launch. */
  uint64_t age;              /* How many launches ago the stream started afresh. */
  bool afresh;               /* This is the first launch, or the first after a discontinuity. */
  bool input_afresh;         /* No whole input frame came directly before this launch's frame. */
  bool repeats;              /* This launch has the same input as the one before. */
  bool awaits_second;        /* This is a frame's first field, and the second may follow. */
  bool is_whole;             /* Both fields of its frame have come. */
  bool by_field;             /* Interlaced steps work on fields, and not on a progressive frame. */
  field only;                /* The one field that its planes hold, or FIELD_NONE. */
  field_phase phase;
} cadence;

/* Gives the cadence of the launch after `last`. `flags` are its tfcap_frame_flags. */
cadence cadence_next(const cadence *last, const media *input, unsigned flags);
