/* The metas of an output: those of its input that still hold. */
#pragma once

#include "format.h"

/* How an output came from an input. */
typedef struct {
  GstBuffer *in, *out;
  const Format *from;
  int width, height;       /* The size of the picture that `out` is or was made from; else 0. */
  const double *to_source; /* As in tfcap_results. Without it, metas about places are dropped. */
  bool same_pixels;        /* Only the layout of the pixels differs. */
  bool same_audio;         /* The caps and the number of samples are the same. */
  bool is_repeat; /* An earlier output has come from the same input, and has its captions. */
} Derivation;

void metas_carry_over(const Derivation *how);

/* Returns a buffer without memory that has the picture's times, flags and metas, with places
 * counted from the picture's corner. Returns NULL if there is no meta to keep, unless a buffer is
 * wanted `anyway`. */
GstBuffer *metas_alone(GstBuffer *buffer, const Format *format, bool anyway);

/* Whether the buffer has regions of interest or detected objects. */
bool metas_have_regions(GstBuffer *buffer);

/* Works like gst_buffer_make_writable, but keeps detected objects, and a pool gets its buffer
 * back. */
GstBuffer *metas_make_writable(GstBuffer *buffer);
