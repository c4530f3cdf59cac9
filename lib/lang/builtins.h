/* The stages of lib/stages. */
#pragma once

#include "lang/stage.h"

/* Sorted by name. */
const GPtrArray *builtin_stages(void);
/* One of those, which has to exist. */
stage *builtin_stage(const char *name);
/* The stage that draws a frame's overlays, which is not among them. */
stage *overlays_stage(void);
/* Whether it is a built-in stage that came after 1.0. Graphs may have used its name for something
 * else, so it gives way to every other meaning of that name. */
bool stage_gives_way(const stage *self);
/* The stage of a `pixel(parameters){ code }`. */
tfcap_status stage_from_code(const term *call, stage **out);
/* No graph text can call these two. The first is what `input NAME` stands for, and the second makes one
 * array of a batch of arrays. */
stage *input_stage(void);
stage *stack_stage(void);
/* The stage of `m.NAME`. */
stage *output_stage(void);
/* `regions`, with boxes as a second input in place of the frame's regions. */
stage *regions_of_boxes_stage(void);
