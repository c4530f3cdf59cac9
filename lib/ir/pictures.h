/* The pictures that an array was made from, which tell where a model's findings lie in the source. */
#pragma once

#include "ir/ir.h"

typedef struct {
  const step *array;
  /* It was made from a stream's pictures. Otherwise its places count as pixels of `in`. */
  bool is_known;
  int count;
  const step
      *part; /* If they were a batch, the part with the items of the first kind. Else NULL. */
  const step *crops; /* That they come from, or NULL. */
  int source;        /* The step of the input or the grid behind all that. */
  bool by_item;      /* Each comes from its own item of `in`. */
} pictures;

/* The origins of the array and of the steps before it have been traced. */
pictures pictures_of(const ir *self, const step *array);

/* The origin of one of them. That leads to the crop, if it is one. */
pixel_origin picture_origin(const ir *self, const pictures *all, int index, int kind);

/* The step whose origin goes with what this `attach` gets. That is its input, or for the classes of crops the
 * array that `top` has read. */
const step *attached_origin(const ir *self, const step *attach);

/* The `crops` step that a picture or an array comes from, or NULL. */
const step *find_crops(const ir *self, const step *made);
