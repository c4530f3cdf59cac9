/* The pictures that an array was made from, which tell where a model's findings lie in the
 * source. */
#pragma once

#include "ir/ir.h"

typedef struct {
  const step *array;
  /* The array was made from a stream's pictures. Otherwise its coordinates count as pixels of
   * `in`. */
  bool is_known;
  int count;
  /* If the pictures were a batch, the part with the items of the first kind. Otherwise NULL. */
  const step *part;
  const step *crops; /* The `crops` step that the pictures come from, or NULL. */
  int source;        /* The input or grid step that they go back to. */
  bool by_item;      /* Each picture comes from its own item of `in`. */
} pictures;

/* The origins of the array and of the steps before it must have been traced. */
pictures pictures_of(const ir *self, const step *array);

/* The origin of one of the pictures. For a crop, it starts at the crop and not at the source. */
pixel_origin picture_origin(const ir *self, const pictures *all, int index, int kind);

/* The step whose origin describes what this `attach` gets. That is its input, except for the
 * classes of crops, where it is the array that `top` has read. */
const step *attached_origin(const ir *self, const step *attach);

/* The `crops` step that a picture or an array comes from, or NULL. */
const step *find_crops(const ir *self, const step *made);
