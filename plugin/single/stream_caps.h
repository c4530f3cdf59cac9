/* The caps of tfcap's pads. These functions only send queries, so any thread may call them. */
#pragma once

#include "core/engine.h"

/* Makes a setup without a filter for the input's present caps, in which each linked output has
 * chosen its own caps. Without caps or a device yet, `out` is NULL. */
bool stream_caps_choose(Engine *engine, InputPort *input, tfcap_program *program,
                        const Settings *settings, Setup **out, Error *error);

/* Answers a caps or accept-caps query on `pad`. */
void stream_caps_answer(Engine *engine, InputPort *input, GstPad *sink, GstPad *pad,
                        GstQuery *query);
