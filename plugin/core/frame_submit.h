/* Maps a frame's buffers, and hands them to its filter. */
#pragma once

#include "frame.h"

bool frame_submit(Frame *self, Error *error);
