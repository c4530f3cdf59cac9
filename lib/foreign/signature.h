/* The arrays that a model takes and gives, or that a `capture` with several outputs gives. */
#pragma once

#include "media/media.h"

#include <tfcap/capture.h>

enum { MAX_MODEL_INPUTS = 8 };

/* Its strings are never freed. Its tensors have data only while a frame is set up. */
typedef struct {
  int num_inputs, num_outputs;
  tfcap_tensor inputs[MAX_MODEL_INPUTS], outputs[TFCAP_MAX_TENSORS];
} signature;

/* `name` may be NULL. */
tfcap_tensor tensor_of(const char *name, const tfcap_media *array);
tfcap_media tensor_media(const tfcap_tensor *self);
size_t tensor_bytes(const tfcap_tensor *self);
/* Gives text such as "float32[2, 3]". */
char *tensor_to_text(const tfcap_tensor *self);

/* The outputs lie one after another in one buffer. This gives the offset of output `index`, or the
 * buffer's size if `index` is `num_outputs`. */
size_t signature_offset(const signature *self, int index);
/* Gives the outputs their places in that buffer. */
void signature_place_outputs(signature *self, void *buffer);

/* Finds an output by its name, or by its index if `name` is a number. The error lists them all. */
tfcap_status signature_find_output(const signature *self, const char *name, int *out);
