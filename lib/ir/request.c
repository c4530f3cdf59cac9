#include "ir/request.h"

#include "lang/ports.h"

static tfcap_status read_element(void *out, size_t size, const void *array, size_t index,
                                 const char *type) {
  if (!array)
    return FAIL(TFCAP_ERROR_INVALID, "the config counts a %s, and its array is NULL", type);
  return sized_read_at(out, size, array, index, type);
}

static tfcap_status read_wish(tfcap_media *out, const tfcap_media *given) {
  *out = (tfcap_media){sizeof *out};
  return given ? sized_read(out, sizeof *out, given, "tfcap_media") : TFCAP_OK;
}

static tfcap_status read_named(const tfcap_named_media *array, size_t index,
                               tfcap_named_media *out) {
  TRY(read_element(out, sizeof *out, array, index, "tfcap_named_media"));
  return out->name ? TFCAP_OK : FAIL(TFCAP_ERROR_INVALID, "a port of the config has no name");
}

static tfcap_status take_position(named_port *port, const char *name, size_t index) {
  if (port->position >= 0) return FAIL(TFCAP_ERROR_INVALID, "the config has '%s' twice", name);
  port->position = (int)index;
  return TFCAP_OK;
}

static tfcap_status read_inputs(request *self, const tfcap_program *program,
                                const tfcap_filter_config *config) {
  for (guint i = 0; i < program->nodes->len; i++) self->inputs[i].position = -1;
  for (size_t i = 0; i < config->num_inputs; i++) {
    tfcap_named_media given = {0};
    int index = 0;
    TRY(read_named(config->inputs, i, &given));
    if (!program_find_result(program, given.name, &index) ||
        g_strcmp0(program_node(program, index)->input_name, given.name) != 0)
      return FAIL(TFCAP_ERROR_INVALID, "the graph has no input called '%.64s'", given.name);
    TRY(take_position(&self->inputs[index], given.name, i));
    TRY_AT(sized_read(&self->inputs[index].media, sizeof(tfcap_media), given.media, "tfcap_media"),
           "the input '%s'", given.name);
  }
  for (int i = 1; i < (int)program->nodes->len; i++) {
    const node *each = program_node(program, i);
    if (each->input_name && self->inputs[i].position < 0)
      return FAIL_AT(each->at, "nothing feeds the input '%s'", each->input_name);
  }
  self->num_inputs = (int)config->num_inputs;
  return TFCAP_OK;
}

static tfcap_status read_outputs(request *self, const tfcap_program *program,
                                 const tfcap_filter_config *config) {
  for (int i = 0; i < TFCAP_MAX_OUTPUTS; i++)
    self->outputs[i] = (named_port){-1, {sizeof(tfcap_media)}};
  TRY(read_wish(&self->outputs->media, config->output));
  for (size_t i = 0; i < config->num_outputs; i++) {
    tfcap_named_media given = {0};
    int index = 0;
    TRY(read_named(config->outputs, i, &given));
    TRY(program_find_output(program, given.name, &index));
    TRY(take_position(&self->outputs[index], given.name, i));
    TRY(read_wish(&self->outputs[index].media, given.media));
  }
  self->num_outputs = (int)config->num_outputs;
  return TFCAP_OK;
}

static tfcap_status read_kinds(request *self, const tfcap_filter_config *config) {
  for (int i = 0; i < self->num_kinds; i++) {
    tfcap_item_kind given = {sizeof given, config->input, config->output};
    if (config->num_kinds)
      TRY(read_element(&given, sizeof given, config->kinds, (size_t)i, "tfcap_item_kind"));
    if (self->has_input)
      TRY_AT(sized_read(&self->kinds[i].input, sizeof(tfcap_media), given.input, "tfcap_media"),
             "the input");
    TRY(read_wish(&self->kinds[i].output, given.output));
  }
  for (int i = 0; config->picked_kinds && i < self->batch_size; i++)
    self->picked_kinds[i] = (int)MIN(config->picked_kinds[i], TFCAP_MAX_INPUTS);
  return TFCAP_OK;
}

static tfcap_status check_counts(const tfcap_filter_config *config) {
  if (config->batch_size > TFCAP_MAX_INPUTS ||
      config->num_inputs > TFCAP_MAX_INPUTS - config->batch_size)
    return FAIL(TFCAP_ERROR_LIMIT,
                "a batch of %zu and %zu named inputs are past the limit of %d inputs",
                config->batch_size, config->num_inputs, TFCAP_MAX_INPUTS);
  if (config->num_kinds > TFCAP_MAX_INPUTS)
    return FAIL(TFCAP_ERROR_LIMIT, "%zu kinds of item are past the limit of %d", config->num_kinds,
                TFCAP_MAX_INPUTS);
  if (config->num_kinds && !config->batch_size)
    return FAIL(TFCAP_ERROR_INVALID, "the config has kinds of item, and its batch_size is 0");
  return TFCAP_OK;
}

tfcap_status request_init(request *self, const tfcap_program *program,
                          const tfcap_filter_config *config) {
  TRY(check_counts(config));
  const size_t kinds = MAX(config->num_kinds, 1);
  *self = (request){config->input || config->batch_size || !config->num_inputs,
                    (int)config->batch_size, (int)kinds, g_new0(item_kind, kinds),
                    .inputs = g_new0(named_port, program->nodes->len)};
  if (!self->has_input && program_reads_input(program))
    return FAIL(TFCAP_ERROR_INVALID, "the graph reads `in`, and nothing feeds that");
  TRY(read_kinds(self, config));
  TRY(read_inputs(self, program, config));
  return read_outputs(self, program, config);
}

void request_clear(request *self) {
  g_clear_pointer(&self->kinds, g_free);
  g_clear_pointer(&self->inputs, g_free);
}
