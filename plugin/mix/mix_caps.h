/* Chooses the caps of tfcapmix's outputs, and the kinds of its batch. */
#pragma once

#include "core/engine.h"
#include "ticks.h"

/* It only borrows them. */
typedef struct {
  Engine *engine;
  const Settings *settings;
  tfcap_program *program;
  guint batch_size;
  Rate rate;
  const Source *sources; /* Of the pads that have caps. There is at least one. */
  guint num_sources;
  /* The setup before, or NULL. What it has agreed stays where it can. For its own program, only the
   * streaming thread may ask. */
  const Setup *previous;
} MixRequest;

/* A setup without a filter, which has the outputs that are linked. NULL on failure. */
Setup *mix_caps_choose(const MixRequest *request, Error *error);
