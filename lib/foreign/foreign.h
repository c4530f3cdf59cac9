/* Code that was written without tfcap in mind. Each kind of it is one table of calls. */
#pragma once

#include "foreign/model.h"

/* What the graph text names. */
typedef struct {
  char *path, *name; /* `name` may be NULL. */
  const char *options_text;
  bool captures; /* Of a model: the text lets it be captured. */
  /* Its class fills in those of these that it needs. */
  GStrv options;
  GBytes *content;
  const tfcap_capture_calls *calls;
  model *model;
  bool never_overlaps; /* Its instances share something, so each waits for the one before. */
} foreign_code;

static inline void foreign_code_clear(foreign_code *self) {
  g_free(self->path);
  g_free(self->name);
  g_strfreev(self->options);
  g_bytes_unref(self->content);
  model_unref(self->model);
}

/* What it has on one filter's device. Any of these may be NULL. */
typedef struct {
  tfcap_module *module;
  tfcap_function *function;
  void *session;
  bool runs_apart; /* It cannot be part of a graph, and runs between two launches. */
} foreign_loaded;

/* What it is to do for one frame. */
typedef struct {
  const media *input, *output;
  void *in, *out;
  const tfcap_launch *launch; /* Its arguments stay as they are until the next update. */
  bool changed;               /* The launch is not that of the last update. */
  const signature *tensors;   /* With their data. NULL unless it is a model or lists its outputs. */
} foreign_frame;

typedef struct {
  bool always_writes;   /* It has an output even if its args name none. */
  bool has_grid;        /* The graph text says how many threads it has. */
  bool keeps_addresses; /* Its buffers have to stay where they are from frame to frame. */
  bool fills_outputs;   /* They need not be cleared for it. */

  /* While the text is parsed. `read_options` may be NULL. */
  tfcap_status (*read_options)(foreign_code *code);
  tfcap_status (*open)(foreign_code *code);
  /* Once for each filter. `tensors` is as in foreign_frame, without the data. */
  tfcap_status (*load)(const foreign_code *code, tfcap_device *device, const signature *tensors,
                       foreign_loaded *out);
  /* For a session, after all instances are freed. */
  void (*unload)(void *session);

  /* Each frame in flight has an instance, whose work is `task`. `launch` has no blocks yet. */
  tfcap_status (*instance_new)(const foreign_code *code, const foreign_loaded *loaded,
                               tfcap_task *task, const tfcap_launch *launch, void **out);
  tfcap_status (*update)(void *instance, const foreign_frame *frame);
  /* For code that runs apart: does the work that the latest update gave it. */
  tfcap_status (*run_apart)(void *instance, tfcap_stream stream);
  /* After a launch has finished, fails if the code has failed in it. May be NULL. */
  tfcap_status (*finish)(void *instance);
  /* After a launch has failed, adds what the code has said to the last error. May be NULL. */
  void (*explain)(void *instance);
  /* The instance's work has finished. May be NULL. */
  void (*instance_free)(void *instance, tfcap_device *device);
} foreign_class;
