/* What a caller asks of a program's ports, checked and in this release's layout. */
#pragma once

#include "lang/program.h"

typedef struct {
  tfcap_media input, output;
} item_kind;

typedef struct {
  int position; /* Among the config's inputs or outputs. -1 if it is not there. */
  tfcap_media media;
} named_port;

typedef struct {
  bool has_input; /* False if `in` has no media, and so must not be read. */
  int batch_size, num_kinds;
  item_kind *kinds; /* Without a batch there is one, which is that of `in`. */
  int picked_kinds[TFCAP_MAX_INPUTS];
  int num_inputs, num_outputs; /* The named ones in the config. */
  named_port *inputs;          /* By node. */
  named_port
      outputs[TFCAP_MAX_OUTPUTS]; /* By the program's outputs. The main one has no position. */
  tfcap_media nothing;            /* What is asked of NO_OUTPUT. */
} request;

/* It is to be cleared even after an error. */
tfcap_status request_init(request *self, const tfcap_program *program,
                          const tfcap_filter_config *config);
void request_clear(request *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, request_clear)

/* What is asked of one of the program's outputs. `kind` is that of its items if they are the items of
 * `in`, and otherwise below 0. */
static inline tfcap_media *request_output(request *self, int output, int kind) {
  if (output == NO_OUTPUT) return &self->nothing;
  return output == 0 && kind >= 0 ? &self->kinds[kind].output : &self->outputs[output].media;
}
