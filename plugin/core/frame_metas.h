/* What the outputs of a finished frame get besides their pixels. */
#pragma once

#include "frame.h"

/* The frame has to be the one that the setup's filter has received last. */
void frame_attach_metas(Frame *self, GstElement *element);
