#include "outputs.h"

struct Outputs {
  OutputPort *main;
  gboolean pads_have_changed; /* Atomic. */
  gboolean has_requests;      /* Atomic. It stays set after the first request. */
  GMutex lock;                /* Guards which array is the present one. */
  GPtrArray *ports;
};

static void unref_port(void *port) { output_port_unref(port); }

Outputs *outputs_new(OutputPort *main) {
  Outputs *self = g_new(Outputs, 1);
  *self = (Outputs){main, .ports = g_ptr_array_new_with_free_func(unref_port)};
  g_ptr_array_add(self->ports, main);
  g_mutex_init(&self->lock);
  return self;
}

void outputs_free(Outputs *self) {
  g_ptr_array_unref(self->ports);
  g_mutex_clear(&self->lock);
  g_free(self);
}

OutputPort *outputs_main(const Outputs *self) { return self->main; }

GPtrArray *outputs_ref_all(Outputs *self) {
  LOCKED(&self->lock);
  return g_ptr_array_ref(self->ports);
}

GPtrArray *outputs_ref_linked(Outputs *self, const tfcap_program *program) {
  g_autoptr(GPtrArray) ports = outputs_ref_all(self);
  GPtrArray *linked = g_ptr_array_new_with_free_func(unref_port);
  tfcap_port port = {sizeof port};
  for (size_t p = 0; tfcap_program_port(program, p, &port); p++)
    for (guint i = 0; port.kind == TFCAP_PORT_OUTPUT && i < ports->len; i++)
      if (g_strcmp0(output_port_role(ports->pdata[i]).name, port.name) == 0 &&
          gst_pad_is_linked(output_port_pad(ports->pdata[i])))
        g_ptr_array_add(linked, output_port_ref(ports->pdata[i]));
  return linked;
}

/* Called with the lock. Gives the old array, for the caller to free without the lock. */
static GPtrArray *replace_ports(Outputs *self, OutputPort *added, const GstPad *removed) {
  GPtrArray *old = self->ports;
  self->ports = g_ptr_array_new_with_free_func(unref_port);
  for (guint i = 0; i < old->len; i++)
    if (output_port_pad(old->pdata[i]) != removed)
      g_ptr_array_add(self->ports, output_port_ref(old->pdata[i]));
  if (added) g_ptr_array_add(self->ports, output_port_ref(added));
  g_atomic_int_set(&self->pads_have_changed, TRUE);
  g_atomic_int_set(&self->has_requests, TRUE);
  return old;
}

static bool add_port(Outputs *self, OutputPort *port, Error *error) {
  const OutputRole role = output_port_role(port);
  const char *name = GST_PAD_NAME(output_port_pad(port));
  guint named = 0;
  LOCKED(&self->lock);
  for (guint i = 1; i < self->ports->len; i++) {
    const OutputRole other = output_port_role(self->ports->pdata[i]);
    if (other.name == role.name && other.item == role.item)
      return FAIL(error, CORE, PAD, "there is a pad %s already", name);
    named += other.name != NULL;
  }
  if (role.is_item ? role.item >= TFCAP_MAX_INPUTS : named + 1 >= TFCAP_MAX_OUTPUTS)
    return FAIL(error, CORE, PAD, "%s is one pad too many: the limit is %d %s", name,
                role.is_item ? TFCAP_MAX_INPUTS : TFCAP_MAX_OUTPUTS,
                role.is_item ? "items" : "outputs, with src");
  g_ptr_array_unref(replace_ports(self, port, NULL));
  return true;
}

GstPad *outputs_request(Outputs *self, GstPadTemplate *template, OutputRole role,
                        GstPadEventFunction event, GstPadQueryFunction query, Error *error) {
  g_autofree char *name =
      role.is_item ? g_strdup_printf("src_%u", role.item) : g_strconcat("output_", role.name, NULL);
  g_autoptr(GstPad) pad = gst_object_ref_sink(gst_pad_new_from_template(template, name));
  g_autoptr(OutputPort) port = output_port_new(pad, role, NULL);
  gst_pad_set_event_function(pad, event);
  gst_pad_set_query_function(pad, query);
  if (!add_port(self, port, error)) return NULL;
  gst_element_add_pad(GST_PAD_PARENT(output_port_pad(self->main)), pad);
  return pad;
}

void outputs_release(Outputs *self, GstPad *pad) {
  g_mutex_lock(&self->lock);
  G_GNUC_UNUSED g_autoptr(GPtrArray) old = replace_ports(self, NULL, pad);
  g_mutex_unlock(&self->lock);
  gst_pad_set_active(pad, FALSE);
  gst_element_remove_pad(GST_PAD_PARENT(pad), pad);
}

OutputPort *outputs_find_pad(Outputs *self, const GstPad *pad) {
  LOCKED(&self->lock);
  for (guint i = 0; i < self->ports->len; i++)
    if (output_port_pad(self->ports->pdata[i]) == pad)
      return output_port_ref(self->ports->pdata[i]);
  return NULL;
}

OutputPort *outputs_find_item(Outputs *self, guint item) {
  LOCKED(&self->lock);
  for (guint i = 1; i < self->ports->len; i++) {
    const OutputRole role = output_port_role(self->ports->pdata[i]);
    if (role.is_item && role.item == item) return output_port_ref(self->ports->pdata[i]);
  }
  return NULL;
}

bool outputs_have_requests(Outputs *self) { return g_atomic_int_get(&self->has_requests); }

bool outputs_have_linked_request(Outputs *self) {
  g_autoptr(GPtrArray) ports = outputs_ref_all(self);
  for (guint i = 1; i < ports->len; i++)
    if (gst_pad_is_linked(output_port_pad(ports->pdata[i]))) return true;
  return false;
}

bool outputs_check_names(Outputs *self, const tfcap_program *program, Error *error) {
  g_autoptr(GPtrArray) ports = outputs_ref_all(self);
  for (guint i = 1; i < ports->len; i++)
    if (!program_check_pad(program, TFCAP_PORT_OUTPUT, output_port_role(ports->pdata[i]).name,
                           error))
      return false;
  return true;
}

/* Ranks the flow returns that are not errors. The lowest rank wins. */
static int rank_of(GstFlowReturn flow) {
  return flow == GST_FLOW_OK ? 0 : flow == GST_FLOW_FLUSHING ? 1 : flow == GST_FLOW_EOS ? 2 : 3;
}

GstFlowReturn outputs_combine_flows(Outputs *self, GstFlowReturn refusal) {
  if (refusal < GST_FLOW_EOS || !outputs_have_requests(self)) return refusal;
  g_autoptr(GPtrArray) ports = outputs_ref_all(self);
  GstFlowReturn combined = GST_FLOW_NOT_LINKED;
  for (guint i = 0; i < ports->len; i++) {
    GstPad *pad = output_port_pad(ports->pdata[i]);
    if (!gst_pad_is_linked(pad)) continue;
    /* A pad with a new peer has given no answer yet. */
    const GstFlowReturn own =
        gst_pad_needs_reconfigure(pad) ? GST_FLOW_OK : output_port_flow(ports->pdata[i]);
    if (rank_of(own) < rank_of(combined)) combined = own;
  }
  return combined;
}

void outputs_forward(Outputs *self, GstEvent *event) {
  const bool needs_caps =
      GST_EVENT_IS_SERIALIZED(event) && GST_EVENT_TYPE(event) != GST_EVENT_FLUSH_STOP;
  g_autoptr(GPtrArray) ports = outputs_ref_all(self);
  for (guint i = 1; i < ports->len; i++) {
    GstPad *pad = output_port_pad(ports->pdata[i]);
    if (!needs_caps || gst_pad_has_current_caps(pad)) gst_pad_push_event(pad, gst_event_ref(event));
  }
}

void outputs_push_event(Outputs *self, GstEvent *event) {
  if (!GST_EVENT_IS_STICKY(event) || GST_EVENT_TYPE(event) == GST_EVENT_EOS)
    outputs_forward(self, event);
  gst_pad_push_event(output_port_pad(self->main), event);
}

void outputs_deactivate(Outputs *self) {
  g_autoptr(GPtrArray) ports = outputs_ref_all(self);
  for (guint i = 1; i < ports->len; i++)
    gst_pad_set_active(output_port_pad(ports->pdata[i]), FALSE);
}

bool outputs_have_changed(Outputs *self) {
  if (!outputs_have_requests(self)) return gst_pad_needs_reconfigure(output_port_pad(self->main));
  g_autoptr(GPtrArray) ports = outputs_ref_all(self);
  for (guint i = 0; i < ports->len; i++)
    if (output_port_has_changed(ports->pdata[i])) return true;
  return g_atomic_int_get(&self->pads_have_changed);
}

void outputs_refresh(Outputs *self, bool anyway) {
  g_atomic_int_set(&self->pads_have_changed, FALSE);
  g_autoptr(GPtrArray) ports = outputs_ref_all(self);
  for (guint i = 0; i < ports->len; i++) output_port_refresh(ports->pdata[i], anyway);
}

void outputs_flush(Outputs *self) {
  g_autoptr(GPtrArray) ports = outputs_ref_all(self);
  for (guint i = 0; i < ports->len; i++) output_port_flush(ports->pdata[i]);
}

void outputs_reset(Outputs *self) {
  g_autoptr(GPtrArray) ports = outputs_ref_all(self);
  for (guint i = 0; i < ports->len; i++) output_port_reset(ports->pdata[i]);
}
