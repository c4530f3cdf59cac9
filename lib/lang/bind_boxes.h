/* Binds the stages that make boxes, and chooses the stage for a call that is given some. */
#pragma once

#include "lang/match.h"

/* The choices of the first parameter of `detections`. */
typedef enum { LAYOUT_YOLO, LAYOUT_ROWS, LAYOUT_DETR } detector_layout;

/* Gives the stage that the call names. If `regions` is given boxes, this is the variant that takes
 * them. */
stage *stage_for_arguments(const binder *self, const term *call, int piped);

/* Reads the node's class labels. For DETR, it also finds the second input if the call leaves that
 * out. */
tfcap_status bind_box_maker(const binder *self, const arguments *args, node *made);
