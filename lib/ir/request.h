/* What a caller asks of a program's ports, checked and in this release's layout. */
#pragma once

#include "lang/program.h"

typedef struct {
  tfcap_media input, output;
} item_kind;

typedef struct {
  int position; /* Its index among the config's inputs or outputs, or -1 if it is not there. */
  tfcap_media media;
} named_port;

typedef struct {
  bool has_input; /* False if `in` has no media, and so must not be read. */
  int batch_size, num_kinds;
  item_kind *kinds; /* Without a batch there is one kind, which describes `in`. */
  int picked_kinds[TFCAP_MAX_INPUTS];
  int num_inputs, num_outputs; /* How many named ports the config has. */
  named_port *inputs;          /* By node. */
  /* For each of the program's outputs. The main one has no position. */
  named_port outputs[TFCAP_MAX_OUTPUTS];
  tfcap_media nothing; /* The empty media that nodes with NO_OUTPUT see as wanted. */
} request;

/* `self` has to be cleared even after an error. */
tfcap_status request_init(request *self, const tfcap_program *program,
                          const tfcap_filter_config *config);
void request_clear(request *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, request_clear)

/* The media that the caller asks of one of the program's outputs. If the output has the items of
 * `in`, `kind` is their kind, and otherwise it is below 0. */
static inline tfcap_media *request_output(request *self, int output, int kind) {
  if (output == NO_OUTPUT) return &self->nothing;
  return output == 0 && kind >= 0 ? &self->kinds[kind].output : &self->outputs[output].media;
}
