/* All that has been agreed for an element's pads, and the filter for it. One thread builds it: first the
 * inputs, then the main output or its items, then the named outputs in the order of the text. It is
 * not changed once frames run on it. */
#pragma once

#include "caps_transform.h"
#include "kinds.h"
#include "output_port.h"
#include "settings.h"

/* The identity and the caps of an input. The caps are borrowed. */
typedef struct {
  const char *name; /* Of an `input`, interned. NULL for `in` and its items. */
  guint item;
  const char *pad_name; /* Interned. */
  GstCaps *caps;
  tfcap_orientation orientation; /* Upright for a program that takes no notice of it. */
  /* The input has no caps of its own yet, so they are made up from another input's. */
  bool is_stand_in;
} Source;

/* The interned name of tfcapmix's pad for the `input` of this name, or for this item if `name` is
 * NULL. */
const char *source_pad_name(const char *name, guint item);

typedef struct {
  Source source;
  PortConfig config;
  bool is_item;     /* The input is an item of a batch. */
  bool is_required; /* Each frame has to bring this input. */
  guint kind;       /* An item's index in `kinds`. */
} SetupInput;

typedef struct {
  OutputPort *port;
  PortConfig config;
  /* The input whose times and flags its buffers have. NULL if they have those of the frame. */
  const SetupInput *own_input;
  bool is_upright;     /* The graph applies the input's orientation to this output. */
  unsigned frames_out; /* As in Route, or 0 if the input is not interlaced. */
} SetupOutput;

typedef struct {
  tfcap_program *program;
  Target target;
  SetupInput *inputs;
  SetupOutput *outputs;
  guint num_inputs, num_outputs;
  /* The setup is tfcapmix's, so frames have times of their own, and inputs may be late or
   * missing. */
  bool mixes;
  guint batch_size; /* 0 unless `in` is a batch. */
  GArray *kinds;    /* Of Kind, for a batch. */
  bool makes_items; /* The main output is a batch of pictures. */

  bool takes_regions, has_reports, has_grid, attaches;
  /* The labels of the attached arrays that have a row for each item of `in`. It may be NULL. */
  GPtrArray *batched_arrays;
  bool orients;         /* The program reads the orientation. */
  unsigned frames_out;  /* The largest `frames_out` of any output. */
  tfcap_filter *filter; /* NULL if there is nothing to do. setup_unref does not free the filter. */
} Setup;

/* Makes an empty setup with room for this many inputs and outputs. */
Setup *setup_new(tfcap_program *program, const Target *target, guint inputs, guint outputs);
Setup *setup_ref(Setup *self);
void setup_unref(Setup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setup, setup_unref)

bool setup_add_input(Setup *self, const Source *source, Error *error);

/* Gives the items their kinds, which takes the outputs so far into account. `known` may be NULL. */
void setup_assign_kinds(Setup *self, const GArray *known);

/* Adds an output with these caps, which the rules make of `in`. `own_input` is as in SetupOutput. */
bool setup_add_output(Setup *self, OutputPort *port, const CapsRules *rules, const Format *in,
                      const SetupInput *own_input, GstCaps *caps, Error *error);
/* Adds an output of another setup as it is. */
void setup_copy_output(Setup *self, const SetupOutput *output, const SetupInput *own_input);

/* These two return NULL if there is no such port. `name` is as in Source. */
const SetupInput *setup_find_input(const Setup *self, const char *name, guint item);
const SetupOutput *setup_find_output(const Setup *self, const OutputPort *port);
/* The input that results name with this `source` and `source_item`. */
const SetupInput *setup_find_source(const Setup *self, const char *source, size_t item);

/* Whether the input's own buffers go out of `src`. */
bool setup_passes(const Setup *self);
/* Whether passing the buffers through is all that happens, so that no filter is needed. */
bool setup_is_idle(const Setup *self);
/* Gives the setup a filter, which may be NULL, and tells the ports how many frames it can have in
 * flight. */
void setup_set_filter(Setup *self, tfcap_filter *filter);
