/* A filter, with all that it was made for. It is made on any thread, and not changed afterwards. */
#pragma once

#include "port_config.h"
#include "settings.h"

/* What a setup is made from. It only borrows them. */
typedef struct {
  tfcap_program *program;
  const Target *target;
  GstCaps *input, *output;
  tfcap_orientation orientation; /* Upright for a program that takes no notice of it. */
} SetupKey;

typedef struct {
  tfcap_program *program;
  Target target;
  PortConfig in, out;
  tfcap_filter *filter; /* NULL if there is nothing to do. */
  bool takes_regions;
  bool orients;        /* Its program reads the orientation, */
  bool is_upright;     /* and its output is turned by that. */
  unsigned frames_out; /* For each interlaced frame, if they are deinterlaced. Otherwise 0. */
} Setup;

/* Compiles the kernels. NULL on failure. */
Setup *setup_new(const SetupKey *key, const Settings *settings, Error *error);
void setup_free(Setup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setup, setup_free)

/* Fails for what would otherwise show only with the first frames. `pageable` describes the input. */
bool setup_check(const Setup *self, bool pageable, Error *error);

/* NULL if the setup was made from such a key. Otherwise the first difference, for the log. */
const char *setup_difference(const Setup *self, const SetupKey *key);

/* Whether live values have moved a Bayer picture so that the output's caps name the wrong pattern. */
bool setup_has_wrong_pattern(const Setup *self);

/* The name of the program's first port of this kind, or NULL. */
const char *program_find_port(const tfcap_program *program, tfcap_port_kind kind);
