/* The way through a program to one of its outputs. The caps code asks it what comes out, and so serves
 * any output of any element. */
#pragma once

#include "error.h"

/* A Route only borrows what it points to. */
typedef struct {
  tfcap_program *program;
  const char *output; /* NULL for the main one. */
  /* The media of the inputs, and of the outputs that have chosen theirs already. It may be NULL where
   * the program has only one input and nothing is chosen. */
  const tfcap_filter_config *config;
  bool is_item; /* The route leads to one item of the main output. */
  size_t kind;  /* The kind of that item. */
  /* How many frames come out for each interlaced frame, or 0 if the video stays interlaced. */
  unsigned frames;
} Route;

/* Makes a route, and fills in its `frames`. */
Route route_to(tfcap_program *program, const char *output, const tfcap_filter_config *config);

/* Works like tfcap_program_output. Where the config has several inputs, their media count instead
 * of `in`. */
tfcap_status route_output(const Route *self, const tfcap_media *in, tfcap_media *out);
/* The program must have the route's output. */
tfcap_sizing route_sizing(const Route *self);

/* Whether the route passes no stage of the user's, and so only converts and scales. */
bool route_is_empty(const Route *self);
/* Whether the route ends in a bare `in`. */
bool route_keeps_input(const Route *self);

/* Describes the program's port of this kind and name, where NULL names `in` or the main output. False if
 * there is none. `out` may be NULL. */
bool program_get_port(const tfcap_program *program, tfcap_port_kind kind, const char *name,
                      tfcap_port *out);
/* The name of the program's first port of this kind that has a name, or NULL. */
const char *program_find_port(const tfcap_program *program, tfcap_port_kind kind);
bool program_has_grid(const tfcap_program *program);
/* Fails if there is a pad for the `input` or `output` of this name, which may be NULL, and the program has
 * none. */
bool program_check_pad(const tfcap_program *program, tfcap_port_kind kind, const char *name,
                       Error *error);
