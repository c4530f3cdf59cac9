/* The types of the stages that turn a model's outputs into boxes and classes. */
#pragma once

#include "ir/ir.h"

enum { BOX_COLUMNS = 8 };
/* A decoding kernel takes a matrix for each picture, which maps its boxes back to the source. Its
 * arguments have room for this many. All crops share one matrix. */
enum { MOST_VIEWS = 512 };

/* How a decoding stage reads its first input. For `argmax`, the anchors are the pixels. */
typedef struct {
  int pictures, anchors, classes;
} decoded_shape;

/* Whether the stage is `detections`, `top` or `argmax`. */
bool stage_decodes(const stage *def);
/* The step must have been inferred already. */
decoded_shape step_decoded_shape(const ir *self, const step *decoder);

/* Infers the type of a step of `detections`, `top`, `argmax` or `boxes`. */
tfcap_status infer_box_maker(const ir *self, step *made);
