/* The types of the stages that turn a model's outputs into boxes and classes. */
#pragma once

#include "ir/ir.h"

enum { BOX_COLUMNS = 8 };
/* A kernel's arguments have room for the ways back from so many pictures. Crops share one. */
enum { MOST_VIEWS = 512 };

/* How a decoding stage reads its first input. For `argmax`, the anchors are the pixels. */
typedef struct {
  int pictures, anchors, classes;
} decoded_shape;

/* Whether it is `detections`, `top` or `argmax`. */
bool stage_decodes(const stage *def);
/* The step has been inferred. */
decoded_shape step_decoded_shape(const ir *self, const step *decoder);

/* For those three, and `boxes`. */
tfcap_status infer_box_maker(const ir *self, step *made);
