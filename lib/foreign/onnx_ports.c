#include "foreign/onnx_ports.h"

#include "foreign/signature.h"

static const char *const type_names[] = {[ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL] = "uint8",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8] = "uint8",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8] = "int8",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16] = "uint16",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16] = "int16",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32] = "uint32",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32] = "int32",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64] = "uint64",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64] = "int64",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16] = "float16",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT] = "float32",
                                         [ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE] = "float64"};

static tfcap_status read_type(const OrtTypeInfo *type, onnx_port *out) {
  const OrtTensorTypeAndShapeInfo *tensor = NULL;
  TRY(ORT(CastTypeInfoToTensorInfo(type, &tensor)));
  if (!tensor) return FAIL(TFCAP_ERROR_UNSUPPORTED, "it is no tensor");
  TRY(ORT(GetTensorElementType(tensor, &out->element)));
  out->type = out->element < G_N_ELEMENTS(type_names) ? type_names[out->element] : NULL;
  if (!out->type)
    return FAIL(TFCAP_ERROR_UNSUPPORTED,
                "no array has its element type, which is number %d of ONNX", out->element);
  TRY(ORT(GetDimensionsCount(tensor, &out->rank)));
  if (out->rank > TFCAP_MAX_RANK)
    return FAIL(TFCAP_ERROR_LIMIT, "it is past the limit of %d dimensions", TFCAP_MAX_RANK);
  TRY(ORT(GetDimensions(tensor, out->shape, out->rank)));
  TRY(ORT(GetSymbolicDimensions(tensor, out->symbols, out->rank)));
  for (size_t i = 0; i < out->rank; i++) out->symbols[i] = g_intern_string(out->symbols[i]);
  return TFCAP_OK;
}

/* Makes an identifier of a name such as "input.1" or "0". "file" and "capture" get a prefix too,
 * because they are the names of `model`'s own parameters. */
static const char *spell_name(const char *name) {
  const bool needs_prefix =
      g_ascii_isdigit(*name) || g_str_equal(name, "file") || g_str_equal(name, "capture");
  g_autofree char *spelling = g_strconcat(needs_prefix ? "_" : "", name, NULL);
  return g_intern_string(g_strcanon(spelling, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_'));
}

static tfcap_status read_port(const OrtSession *session, bool is_input, size_t index,
                              onnx_port *out) {
  OrtAllocator *allocator = NULL;
  g_autoptr(OrtTypeInfo) type = NULL;
  char *name = NULL;
  TRY(ORT(GetAllocatorWithDefaultOptions(&allocator)));
  TRY(is_input ? ORT(SessionGetInputName(session, index, allocator, &name))
               : ORT(SessionGetOutputName(session, index, allocator, &name)));
  out->name = g_intern_string(name);
  if (is_input) out->spelling = spell_name(name);
  TRY(ORT(AllocatorFree(allocator, name)));
  TRY(is_input ? ORT(SessionGetInputTypeInfo(session, index, &type))
               : ORT(SessionGetOutputTypeInfo(session, index, &type)));
  TRY_AT(read_type(type, out), "its %s '%s'", is_input ? "input" : "output", out->name);
  return TFCAP_OK;
}

static tfcap_status read_ports(const OrtSession *session, bool are_inputs, GArray *out) {
  const size_t most = are_inputs ? MAX_MODEL_INPUTS : TFCAP_MAX_TENSORS;
  size_t count = 0;
  TRY(are_inputs ? ORT(SessionGetInputCount(session, &count))
                 : ORT(SessionGetOutputCount(session, &count)));
  if (count < 1 || count > most)
    return FAIL(TFCAP_ERROR_LIMIT, "a model has 1 to %zu %s, and this one has %zu", most,
                are_inputs ? "inputs" : "outputs", count);
  g_array_set_size(out, (guint)count);
  for (size_t i = 0; i < count; i++)
    TRY(read_port(session, are_inputs, i, &g_array_index(out, onnx_port, i)));
  return TFCAP_OK;
}

static bool has_port(const GArray *ports, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (g_str_equal(onnx_port_at(ports, i)->name, name)) return true;
  return false;
}

/* The runtime gives each tensor one place in memory, so it would leave a second one unwritten. */
static tfcap_status check_distinct(const onnx_ports *self) {
  for (size_t i = 0; i < self->outputs->len; i++) {
    const char *name = onnx_port_at(self->outputs, i)->name;
    const bool is_input = has_port(self->inputs, self->inputs->len, name);
    if (is_input || has_port(self->outputs, i, name))
      return FAIL(TFCAP_ERROR_UNSUPPORTED,
                  "its output '%s' is %s; remove it, or pass it through an Identity node", name,
                  is_input ? "also an input" : "listed twice");
  }
  return TFCAP_OK;
}

tfcap_status onnx_ports_read(onnx_ports *self, const OrtSession *session) {
  self->inputs = g_array_new(FALSE, TRUE, sizeof(onnx_port));
  self->outputs = g_array_new(FALSE, TRUE, sizeof(onnx_port));
  TRY(read_ports(session, true, self->inputs));
  TRY(read_ports(session, false, self->outputs));
  return check_distinct(self);
}

void onnx_ports_clear(onnx_ports *self) {
  g_clear_pointer(&self->inputs, g_array_unref);
  g_clear_pointer(&self->outputs, g_array_unref);
}

/* Gives text such as "float32[batch, 3, ?, ?]". */
static char *port_to_text(const onnx_port *self) {
  GString *text = g_string_append_c(g_string_new(self->type), '[');
  for (size_t i = 0; i < self->rank; i++) {
    if (i > 0) g_string_append(text, ", ");
    if (self->shape[i] >= 0)
      g_string_append_printf(text, "%" G_GINT64_FORMAT, self->shape[i]);
    else
      g_string_append(text, *self->symbols[i] ? self->symbols[i] : "?");
  }
  return g_string_free(g_string_append_c(text, ']'), FALSE);
}

static tfcap_status check_fit(const onnx_port *port, const tfcap_tensor *given) {
  bool fits = g_str_equal(port->type, given->type) &&
              (port->rank == 0 || port->rank == (size_t)given->rank);
  for (size_t i = 0; fits && i < port->rank; i++)
    fits = port->shape[i] < 0 || (size_t)port->shape[i] == given->shape[i];
  if (fits) return TFCAP_OK;
  g_autofree char *taken = port_to_text(port), *got = tensor_to_text(given);
  return FAIL(TFCAP_ERROR_INVALID, "its input '%s' takes %s, and gets %s", port->name, taken, got);
}

/* The index of the job's input that has this name, or 0 for none. */
static size_t find_named(const tfcap_model_job *job, const char *name) {
  size_t index = job->num_inputs - 1;
  while (index > 0 && !g_str_equal(job->inputs[index]->name, name)) index--;
  return index;
}

/* The job's first input has no name, and goes to the first port that no named input is for. */
tfcap_status onnx_ports_match(const onnx_ports *self, const tfcap_model_job *job,
                              const onnx_port **out) {
  g_autoptr(GString) names = g_string_new(NULL);
  const onnx_port *unfed = NULL;
  for (size_t i = 0; i < job->num_inputs; i++) out[i] = NULL;
  for (guint p = 0; p < self->inputs->len; p++) {
    const onnx_port *port = onnx_port_at(self->inputs, p);
    const size_t index = find_named(job, port->spelling);
    g_string_append_printf(names, p ? ", '%s'" : "'%s'", port->spelling);
    if (!out[index])
      out[index] = port;
    else if (!unfed)
      unfed = port;
  }
  for (size_t i = 1; i < job->num_inputs; i++)
    if (!out[i])
      return FAIL(TFCAP_ERROR_INVALID, "it has no input '%s'; its inputs are %s",
                  job->inputs[i]->name, names->str);
  if (!*out)
    return FAIL(TFCAP_ERROR_INVALID,
                "all of its inputs are given by name, so none is left for the first");
  if (unfed) {
    g_autofree char *taken = port_to_text(unfed);
    return FAIL(TFCAP_ERROR_INVALID, "it also needs its input '%s', which takes %s",
                unfed->spelling, taken);
  }
  for (size_t i = 0; i < job->num_inputs; i++) TRY(check_fit(out[i], job->inputs[i]));
  return TFCAP_OK;
}

/* The length of an output's axis, or 0 if it is unknown. An open length is taken from an input only
 * for the batch axis, because exporters often reuse a name such as "height" for lengths that
 * differ. */
static size_t find_length(const onnx_port *output, size_t axis, const onnx_port *const *matched,
                          const tfcap_model_job *job) {
  if (output->shape[axis] >= 0) return (size_t)output->shape[axis];
  for (size_t i = 0; axis == 0 && **output->symbols && i < job->num_inputs; i++)
    if (*matched[i]->symbols == *output->symbols) return *job->inputs[i]->shape;
  return 0;
}

bool onnx_ports_tell_shapes(const onnx_ports *self, const onnx_port *const *matched,
                            const tfcap_model_job *job) {
  bool known = true;
  for (size_t i = 0; i < self->outputs->len; i++) {
    const onnx_port *port = onnx_port_at(self->outputs, i);
    known = known && port->rank > 0;
    for (size_t axis = 0; axis < port->rank; axis++)
      known = known && find_length(port, axis, matched, job) > 0;
  }
  return known;
}

void onnx_ports_describe(const onnx_ports *self, const onnx_port *const *matched,
                         tfcap_model_job *job) {
  job->num_outputs = self->outputs->len;
  for (size_t i = 0; i < job->num_outputs; i++) {
    const onnx_port *port = onnx_port_at(self->outputs, i);
    tfcap_tensor *made = job->outputs[i];
    made->name = port->name, made->type = port->type, made->rank = (int)port->rank;
    for (size_t axis = 0; axis < port->rank; axis++)
      made->shape[axis] = find_length(port, axis, matched, job);
  }
}
