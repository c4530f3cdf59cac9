/* The caps of one tensor, as NNStreamer spells them: other/tensors, and the older other/tensor. */
#pragma once

#include "caps_tools.h"

#include <tfcap/filter.h>

bool caps_are_tensors(const GstStructure *caps);
/* GStreamer's parser takes two numbers with a colon for flags and their mask, and loses the numbers. */
bool tensor_shape_is_flags(const GstStructure *caps);

/* Returns false and leaves `out` as it was, unless the caps are those of one tensor of a fixed
 * shape. */
bool tensor_from_caps(tfcap_media *out, const GstStructure *caps);

/* Whether the two have the same type and shape, leaving slower dimensions of 1 aside. */
bool tensors_are_equal(const tfcap_media *a, const tfcap_media *b);

/* Drops slower dimensions of 1 until the tensor can be seen as a picture. False if it never can. */
bool tensor_as_picture(tfcap_media *tensor);

/* The caps that `array` can have, with the frame rate of `from`; or if it is NULL, those of any
 * tensor. Only the first structures give the shape, because a shape has many spellings and caps
 * compare them as text. */
GstCaps *tensor_caps(const GstStructure *from, const tfcap_media *array, bool cuda_too);

/* Gives the caps the array's shape, unless they have one. */
void tensor_complete_caps(GstStructure *caps, const tfcap_media *array);
