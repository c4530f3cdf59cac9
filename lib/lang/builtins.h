/* The stages of lib/stages. */
#pragma once

#include "lang/stage.h"

/* All built-in stages, sorted by name. */
const GPtrArray *builtin_stages(void);
/* The built-in stage of this name, which has to exist. */
stage *builtin_stage(const char *name);
/* The stage that draws a frame's overlays. Graph text cannot call it. */
stage *overlays_stage(void);
/* Whether the stage is built in and came after 1.0. Older graphs may use its name for something
 * else, so every other meaning of that name wins over it. */
bool stage_gives_way(const stage *self);
/* The stage of a `pixel(parameters){ code }`. */
tfcap_status stage_from_code(const term *call, stage **out);
/* No graph text can call these two. The first is what `input NAME` stands for, and the second makes
 * one array of a batch of arrays. */
stage *input_stage(void);
stage *stack_stage(void);
/* The stage of `m.NAME`. */
stage *output_stage(void);
/* A variant of `regions` that takes boxes as a second input, in place of the frame's regions. */
stage *regions_of_boxes_stage(void);
