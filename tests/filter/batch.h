/* Filters on batches, for the tests of those. */
#pragma once

#include "filter/frame.h"

enum { MOST_KINDS = 4 };

/* Small pictures that differ in size, format and matrix. The first two have one size. */
const tfcap_media *camera_kind(size_t index);

/* A filter for `size` items of the first so many kinds. `format` is the output's, or NULL. */
typedef struct {
  const char *text, *format;
  size_t size, num_kinds;
  unsigned depth;
  const tfcap_media *kinds; /* NULL for those of camera_kind. */
  const size_t *picked_kinds;
} batch_config;

tfcap_status try_batch_filter(tfcap_device *device, batch_config config, tfcap_filter **out);

/* One launch. Everything in it lasts until the end of the test. */
typedef struct {
  tfcap_frame frame;
  const frame *in[TFCAP_MAX_INPUTS];  /* NULL for a missing item. */
  const frame *out[TFCAP_MAX_INPUTS]; /* Just the first, unless the output is a batch. */
  tfcap_frame items[TFCAP_MAX_INPUTS];
  const tfcap_frame *list[TFCAP_MAX_INPUTS];
} batch_frame;

/* `kinds` has a digit for each item, or '-' for a missing one. */
batch_frame *batch_frame_new(batch_config config, const char *kinds, guint seed);

/* What a filter of its own gives for one picture. */
const frame *run_alone(tfcap_device *device, const char *text, const frame *in, tfcap_media like);

/* Checks that `actual` has the codes of `expected`, each within 1, with the top left corner at this
 * pixel. */
void assert_same_at(const frame *actual, int left, int top, const frame *expected);

/* Checks that one item of a float32 tensor in NHWC layout is within `tolerance` of `expected`. */
void assert_tensor_item(const frame *tensor, size_t item, const image *expected, int channels,
                        double tolerance);
