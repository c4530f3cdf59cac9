/* A frame's attached arrays, as the tensors of a buffer's GstTensorMeta. */
#pragma once

#include "views.h"

static inline bool attachment_is_array(const tfcap_attachment *attachment) {
  return attachment->kind != TFCAP_ATTACHMENT_OBJECTS &&
         attachment->kind != TFCAP_ATTACHMENT_CLASSES;
}

/* Adds the array to an output's writable buffer, in place of any tensor with the same id. `views`
 * are those of that output. Returns false, and leaves the array out, if it holds boxes that the
 * views cannot place. */
bool tensor_meta_attach(GstBuffer *buffer, const Setup *setup, const SetupOutput *output,
                        const tfcap_attachment *attachment, const GArray *views);

/* Fails for a program that attaches arrays if this build cannot, or if two of them have one id. */
bool tensor_meta_check_program(const tfcap_program *program, Error *error);
