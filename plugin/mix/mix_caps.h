/* Chooses the caps of tfcapmix's outputs, and the kinds of its batch. */
#pragma once

#include "core/engine.h"
#include "ticks.h"

/* A request only borrows what it points to. */
typedef struct {
  Engine *engine;
  const Settings *settings;
  tfcap_program *program;
  guint batch_size;
  Rate rate;
  const Source *sources; /* One for each pad that has caps, and at least one. */
  guint num_sources;
  /* The previous setup, or NULL. Its caps are kept where they can be. Only the streaming thread may
   * make a request for the program that this setup already has. */
  const Setup *previous;
} MixRequest;

/* Returns a setup with the linked outputs and no filter yet, or NULL on failure. */
Setup *mix_caps_choose(const MixRequest *request, Error *error);
