/* Code that was written without tfcap in mind. Each kind of it is one table of calls. */
#pragma once

#include "foreign/model.h"

/* The code that one stage in the graph text names. */
typedef struct {
  char *path, *name; /* `name` may be NULL. */
  const char *options_text;
  bool captures; /* For a model: the graph text allows it to be captured. */
  /* The code's class fills in those of the following that it needs. */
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

/* The code as it is loaded on one filter's device. Any of the pointers may be NULL. */
typedef struct {
  tfcap_module *module;
  tfcap_function *function;
  void *session;
  bool runs_apart; /* It cannot be part of a graph, and runs between two launches. */
} foreign_loaded;

/* What the code is to do for one frame. */
typedef struct {
  const media *input, *output;
  void *in, *out;
  const tfcap_launch *launch; /* Its arguments stay as they are until the next update. */
  bool changed;               /* `launch` differs from that of the last update. */
  /* The tensors with their data. NULL unless the code is a model or lists its outputs. */
  const signature *tensors;
} foreign_frame;

typedef struct {
  bool always_writes;   /* The code has an output even if its args name none. */
  bool has_grid;        /* The graph text says how many threads it has. */
  bool keeps_addresses; /* Its buffers have to stay where they are from frame to frame. */
  bool fills_outputs;   /* It writes all of its outputs, so they need not be cleared first. */

  /* These two are called while the graph text is parsed. `read_options` may be NULL. */
  tfcap_status (*read_options)(foreign_code *code);
  tfcap_status (*open)(foreign_code *code);
  /* Called once for each filter. `tensors` is as in foreign_frame, but without the data. */
  tfcap_status (*load)(const foreign_code *code, tfcap_device *device, const signature *tensors,
                       foreign_loaded *out);
  /* Closes the session that `load` gave, after all instances are freed. */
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
  /* Called once the instance's work has finished. May be NULL. */
  void (*instance_free)(void *instance, tfcap_device *device);
} foreign_class;
