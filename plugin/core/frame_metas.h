/* What the outputs of a finished frame get besides their pixels. */
#pragma once

#include "frame.h"

/* `results` is NULL if the setup has no filter. */
void frame_attach_metas(Frame *self, GstElement *element, const tfcap_results *results);
