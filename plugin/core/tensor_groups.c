#include "tensor_groups.h"

#include "setup_filter.h"

bool tensor_is_yolo(const char *id, const char *type, int rank, const size_t *shape) {
  return g_str_equal(id, "yolo-v8-out") && g_str_equal(type, "float32") && rank == 3 &&
         shape[1] > 4;
}

bool tensor_groups_takes_row(const Setup *setup, const SetupOutput *output, const char *label) {
  return output_port_role(output->port).is_item && setup->batched_arrays &&
         g_ptr_array_find_with_equal_func(setup->batched_arrays, label, g_str_equal, NULL);
}

#if GST_CHECK_VERSION(1, 28, 0)
static const GstStructure *groups_in(const GstCaps *caps, guint index) {
  const GValue *field = gst_structure_get_value(gst_caps_get_structure(caps, index), TENSORS_FIELD);
  return field && GST_VALUE_HOLDS_STRUCTURE(field) ? gst_value_get_structure(field) : NULL;
}

static GstCaps *describe(const char *id, const tfcap_media *array) {
  const bool is_yolo = tensor_is_yolo(id, array->format, array->rank, array->shape);
  g_auto(GValue) dims = G_VALUE_INIT;
  gst_value_array_init(&dims, (guint)array->rank);
  for (int i = 0; i < array->rank; i++) {
    GValue length = G_VALUE_INIT;
    g_value_set_int(g_value_init(&length, G_TYPE_INT), (int)array->shape[i]);
    gst_value_array_append_and_take_value(&dims, &length);
  }
  GstCaps *caps = gst_caps_new_simple("tensor/strided", "tensor-id", G_TYPE_STRING, id, NULL);
  gst_caps_set_value(caps, "dims", &dims);
  gst_caps_set_simple(caps, "dims-order", G_TYPE_STRING, is_yolo ? "col-major" : "row-major",
                      "type", G_TYPE_STRING, array->format, NULL);
  return caps;
}

static void add_group(SetupOutput *output, const char *id, const tfcap_media *array) {
  const GstStructure *before = groups_in(output->config.caps, 0);
  g_autoptr(GstStructure) groups =
      before ? gst_structure_copy(before) : gst_structure_new_empty("tensorgroups");
  GValue tensor = G_VALUE_INIT, group = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&tensor, GST_TYPE_CAPS), describe(id, array));
  gst_value_unique_list_append_and_take_value(g_value_init(&group, GST_TYPE_UNIQUE_LIST), &tensor);
  gst_structure_take_value(groups, id, &group);
  gst_caps_set_simple(output->config.caps, TENSORS_FIELD, GST_TYPE_STRUCTURE, groups, NULL);
}

/* Caps without a group do intersect with caps that need it, so the groups are checked by name. */
static bool has_groups(const GstStructure *ours, const GstStructure *needed) {
  for (guint i = 0; needed && i < (guint)gst_structure_n_fields(needed); i++)
    if (!gst_structure_has_field(ours, gst_structure_nth_field_name(needed, i))) return false;
  return true;
}

/* Lists each tensor like "'id' of float32 <1, 10>", or with the ranges and lists of a template. */
static void list_tensors(GString *text, const GstStructure *groups) {
  for (guint i = 0; groups && i < (guint)gst_structure_n_fields(groups); i++) {
    const char *name = gst_structure_nth_field_name(groups, i);
    const GValue *group = gst_structure_get_value(groups, name);
    g_string_append_printf(text, "%s'%s'", text->len ? ", " : "", name);
    if (!GST_VALUE_HOLDS_UNIQUE_LIST(group) || !gst_value_unique_list_get_size(group)) continue;
    const GValue *first = gst_value_unique_list_get_value(group, 0);
    if (!GST_VALUE_HOLDS_CAPS(first) || !gst_caps_get_size(gst_value_get_caps(first))) continue;
    const GstStructure *fields = gst_caps_get_structure(gst_value_get_caps(first), 0);
    const GValue *type = gst_structure_get_value(fields, "type"),
                 *dims = gst_structure_get_value(fields, "dims");
    g_autofree char *type_text = type ? gst_value_serialize(type) : NULL,
                    *dims_text = dims ? gst_value_serialize(dims) : NULL;
    if (type_text && dims_text) g_string_append_printf(text, " of %s %s", type_text, dims_text);
  }
}

static bool check_downstream(const SetupOutput *output, Error *error) {
  GstPad *pad = output_port_pad(output->port);
  const GstStructure *ours = groups_in(output->config.caps, 0);
  g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(pad, NULL);
  g_autoptr(GString) given = g_string_new(NULL), wanted = g_string_new(NULL);
  for (guint i = 0; i < gst_caps_get_size(taken); i++) {
    g_autoptr(GstCaps) one = gst_caps_copy_nth(taken, i);
    if (has_groups(ours, groups_in(one, 0)) && gst_caps_can_intersect(output->config.caps, one))
      return true;
    if (!wanted->len) list_tensors(wanted, groups_in(one, 0));
  }
  if (!wanted->len) return true;
  list_tensors(given, ours);
  g_string_replace(wanted, "(int)", "", 0);
  g_string_replace(given, "(int)", "", 0);
  return FAIL(
      error, CORE, NEGOTIATION,
      "the pad %s has the tensors %s, and downstream needs %s; `attach(id='...')` names one",
      GST_PAD_NAME(pad), given->str, wanted->str);
}
#else
static void add_group(SetupOutput *output G_GNUC_UNUSED, const char *id G_GNUC_UNUSED,
                      const tfcap_media *array G_GNUC_UNUSED) {}

static bool check_downstream(const SetupOutput *output G_GNUC_UNUSED, Error *error G_GNUC_UNUSED) {
  return true;
}
#endif

static bool is_picture(const SetupOutput *output) {
  return caps_are_pictures(gst_caps_get_structure(output->config.caps, 0));
}

/* The tensors of the input's own buffers stay on an output that gets their metas. */
static void start_from_input(const Setup *setup, SetupOutput *output) {
  const SetupInput *input = output->own_input;
  output->config.caps = caps_strip_tensors(output->config.caps, setup->program);
  if (input)
    copy_field(gst_caps_get_structure(output->config.caps, 0),
               gst_caps_get_structure(input->config.caps, 0), TENSORS_FIELD);
}

static bool announce_array(Setup *setup, const tfcap_port *port, Error *error) {
  FilterConfig all;
  tfcap_media whole = {sizeof whole};
  setup_describe(setup, &all);
  if (!succeeded(tfcap_program_describe_attachment(setup->program, &all.config, port->name, &whole),
                 error))
    return false;
  if (setup->batch_size && whole.batch == setup->batch_size)
    g_ptr_array_add(setup->batched_arrays, (void *)port->name);
  for (SetupOutput *each = setup->outputs; each < setup->outputs + setup->num_outputs; each++) {
    tfcap_media array = whole;
    if (tensor_groups_takes_row(setup, each, port->name)) array.shape[0] = 1;
    if (is_picture(each)) add_group(each, port->id, &array);
  }
  return true;
}

bool tensor_groups_announce(Setup *setup, Error *error) {
  SetupOutput *const end = setup->outputs + setup->num_outputs;
  tfcap_port port = {sizeof port};
  if (!setup->num_outputs || !program_find_port(setup->program, TFCAP_PORT_ATTACHED_ARRAY))
    return true;
  setup->batched_arrays = g_ptr_array_new();
  for (SetupOutput *each = setup->outputs; each < end; each++)
    if (is_picture(each)) start_from_input(setup, each);
  for (size_t i = 0; tfcap_program_port(setup->program, i, &port); i++)
    if (port.kind == TFCAP_PORT_ATTACHED_ARRAY && !announce_array(setup, &port, error))
      return false;
  for (SetupOutput *each = setup->outputs; each < end; each++)
    if (is_picture(each) && !check_downstream(each, error)) return false;
  return true;
}
