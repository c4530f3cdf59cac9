#include "roster.h"

void roster_init(Roster *self, Engine *engine) {
  *self = (Roster){engine, -1};
  g_rec_mutex_init(&self->requests);
}

void roster_clear(Roster *self) { g_rec_mutex_clear(&self->requests); }

GPtrArray *roster_ref_feeds(const Roster *self) {
  GstElement *element = self->engine->element;
  GST_OBJECT_LOCK(element);
  GPtrArray *feeds = g_ptr_array_new_full(element->numsinkpads, gst_object_unref);
  for (GList *link = element->sinkpads; link; link = link->next)
    g_ptr_array_add(feeds, gst_object_ref(link->data));
  GST_OBJECT_UNLOCK(element);
  return feeds;
}

bool roster_has_pad(const Roster *self, const char *prefix, guint item) {
  g_autofree char *name = g_strdup_printf("%s_%u", prefix, item);
  g_autoptr(GstPad) pad = gst_element_get_static_pad(self->engine->element, name);
  return pad;
}

#define LATE_SOURCES "; a source that links itself late, such as decodebin, needs a queue after it"

static bool check_item(const char *prefix, guint item, guint batch_size, Error *error) {
  return item < batch_size ||
         FAIL(error, CORE, PAD, "%s_%u is one pad too many: the batch has room for %u, %s", prefix,
              item, batch_size,
              batch_size == TFCAP_MAX_INPUTS
                  ? "which is the limit"
                  : "so set a larger batch-size before the start" LATE_SOURCES);
}

bool roster_choose_item(const Roster *self, GstPadTemplate *template, const char *pad_name,
                        guint *out, Error *error) {
  const char *prefix = GST_PAD_TEMPLATE_DIRECTION(template) == GST_PAD_SINK ? "sink" : "src",
             *number = requested_name(template, pad_name);
  const int settled = g_atomic_int_get(&self->batch_size);
  guint64 item = 0;
  if (number && !g_ascii_string_to_unsigned(number, 10, 0, G_MAXUINT, &item, NULL))
    return FAIL(error, CORE, PAD, "%s is no name for a pad of an item", pad_name);
  while (!number && roster_has_pad(self, prefix, (guint)item)) item++;
  *out = (guint)item;
  if (roster_has_pad(self, prefix, *out))
    return FAIL(error, CORE, PAD, "there is a pad %s already", pad_name);
  return check_item(prefix, *out, settled < 0 ? TFCAP_MAX_INPUTS : (guint)settled, error);
}

static bool reads_in(const tfcap_program *program) {
  tfcap_port in = {sizeof in};
  return program_get_port(program, TFCAP_PORT_INPUT, NULL, &in) && !in.is_unread;
}

static bool is_fed(const GPtrArray *feeds, const char *name) {
  for (guint i = 0; i < feeds->len; i++)
    if (g_strcmp0(feed_identity(feeds->pdata[i]).name, name) == 0)
      return gst_pad_is_linked(feeds->pdata[i]);
  return false;
}

static bool check_feeds(const GPtrArray *feeds, const tfcap_program *program, guint batch_size,
                        Error *error) {
  for (guint i = 0; i < feeds->len; i++) {
    const Source each = feed_identity(feeds->pdata[i]);
    if (!each.name && !reads_in(program))
      return FAIL(error, CORE, PAD, "there is a pad %s, and the graph does not read `in`",
                  each.pad_name);
    if (!(each.name ? program_check_pad(program, TFCAP_PORT_INPUT, each.name, error)
                    : check_item("sink", each.item, batch_size, error)))
      return false;
  }
  return true;
}

bool roster_settle(Roster *self, Error *error) {
  if (g_atomic_int_get(&self->batch_size) >= 0) return true;
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) requests = g_rec_mutex_locker_new(&self->requests);
  g_auto(Settings) settings = engine_copy_settings(self->engine);
  g_autoptr(tfcap_program) program = graph_ref_program(self->engine->graph);
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(self);
  guint batch_size = settings.batch_size;
  for (guint i = 0; !settings.batch_size && i < feeds->len; i++) {
    const Source each = feed_identity(feeds->pdata[i]);
    if (!each.name) batch_size = MAX(batch_size, each.item + 1);
  }
  if (!check_feeds(feeds, program, batch_size, error)) return false;
  tfcap_port port = {sizeof port};
  for (size_t i = 0; tfcap_program_port(program, i, &port); i++)
    if (port.kind == TFCAP_PORT_INPUT && port.name && !is_fed(feeds, port.name))
      return FAIL(
          error, CORE, PAD,
          "the graph has `input %s`, and nothing feeds it: link the pad input_%s" LATE_SOURCES,
          port.name, port.name);
  g_atomic_int_compare_and_exchange(&self->batch_size, -1, (int)batch_size);
  return true;
}

void roster_unsettle(Roster *self) { g_atomic_int_set(&self->batch_size, -1); }

static bool check_outputs(const Roster *self, const tfcap_program *program, guint batch_size,
                          Error *error) {
  g_autoptr(GPtrArray) ports = outputs_ref_all(self->engine->outputs);
  for (guint i = 0; i < ports->len; i++) {
    const OutputRole role = output_port_role(ports->pdata[i]);
    if (role.is_item && !check_item("src", role.item, batch_size, error)) return false;
  }
  return outputs_check_names(self->engine->outputs, program, error);
}

bool roster_check(const Roster *self, const tfcap_program *program, guint *batch_size,
                  Error *error) {
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(self);
  const int settled = g_atomic_int_get(&self->batch_size);
  guint named = 0;
  tfcap_port port = {sizeof port};
  for (size_t i = 0; tfcap_program_port(program, i, &port); i++)
    named += port.kind == TFCAP_PORT_INPUT && port.name;
  *batch_size = reads_in(program) ? (guint)MAX(settled, 0) : 0;
  if (reads_in(program) && !*batch_size)
    return FAIL(
        error, CORE, PAD,
        "the graph reads `in`, and nothing feeds it: link the pad sink_0, or set batch-size");
  if (*batch_size + named > TFCAP_MAX_INPUTS)
    return FAIL(error, CORE, PAD,
                "there are too many pads: %u items and %u named inputs are past the limit of %d",
                *batch_size, named, TFCAP_MAX_INPUTS);
  return check_feeds(feeds, program, *batch_size, error) &&
         check_outputs(self, program, *batch_size, error);
}
