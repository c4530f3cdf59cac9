/* Code that was written without tfcap in mind. Each kind of it is one table of calls. */
#pragma once

#include "media/media.h"

#include <tfcap/capture.h>

/* What the graph text names. */
typedef struct {
  char *path, *name; /* `name` may be NULL. */
  const char *options_text;
  /* Its class fills in those of these that it needs. */
  GStrv options;
  GBytes *content;
  const tfcap_capture_calls *calls;
} foreign_code;

static inline void foreign_code_clear(foreign_code *self) {
  g_free(self->path);
  g_free(self->name);
  g_strfreev(self->options);
  g_bytes_unref(self->content);
}

/* What it is to do for one frame. */
typedef struct {
  const media *input, *output;
  void *in, *out;
  const tfcap_launch *launch; /* Its arguments stay as they are until the next update. */
  bool changed;               /* The launch is not that of the last update. */
} foreign_frame;

typedef struct {
  bool always_writes;   /* It has an output even if its args name none. */
  bool has_grid;        /* The graph text says how many threads it has. */
  bool keeps_addresses; /* Its buffers have to stay where they are from frame to frame. */
  bool never_overlaps;  /* Frames in flight share something of it, so each waits for the last. */

  /* While the text is parsed. `read_options` may be NULL. */
  tfcap_status (*read_options)(foreign_code *code);
  tfcap_status (*open)(foreign_code *code);
  /* Once for each filter. It may leave both results NULL. */
  tfcap_status (*load)(const foreign_code *code, tfcap_device *device, tfcap_module **module,
                       tfcap_function **function);

  /* Each frame in flight has an instance, whose work is `task`. `launch` has no blocks yet. */
  tfcap_status (*instance_new)(const foreign_code *code, tfcap_task *task,
                               const tfcap_launch *launch, void **out);
  tfcap_status (*update)(void *instance, const foreign_frame *frame);
  /* After a launch has failed, adds what the code has said to the last error. May be NULL. */
  void (*explain)(void *instance);
  /* The instance's work has finished. May be NULL. */
  void (*instance_free)(void *instance, tfcap_device *device);
} foreign_class;
