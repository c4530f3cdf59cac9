/* Binds the stages that make boxes, and chooses the stage for a call that is given some. */
#pragma once

#include "lang/match.h"

/* The choices of the first parameter of `detections`. */
typedef enum { LAYOUT_YOLO, LAYOUT_ROWS, LAYOUT_DETR } detector_layout;

/* The stage that the call names. For `regions` with boxes, that is one which takes them. */
stage *stage_for_arguments(const binder *self, const term *call, int piped);

/* Reads its labels, and finds a second input that was left out. */
tfcap_status bind_box_maker(const binder *self, const arguments *args, node *made);
