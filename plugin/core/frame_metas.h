/* What the outputs of a finished frame get besides their pixels. */
#pragma once

#include "frame.h"

/* It has to be the frame that the setup's filter has received last. */
void frame_attach_metas(Frame *self, GstElement *element);
