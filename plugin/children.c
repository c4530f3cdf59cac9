/* The stages as the element's children: LABEL::PARAM. */
#include "stage.h"

/* Called with the object lock. */
static GstObject *find_child(const GPtrArray *stages, const char *label) {
  for (guint i = 0; i < stages->len; i++)
    if (g_str_equal(GST_OBJECT_NAME(stages->pdata[i]), label)) return stages->pdata[i];
  return NULL;
}

static GObject *get_child_by_index(GstChildProxy *proxy, guint index) {
  GstTfcap *self = GST_TFCAP(proxy);
  GST_OBJECT_LOCK(self);
  GObject *child = index < self->stages->len ? gst_object_ref(self->stages->pdata[index]) : NULL;
  GST_OBJECT_UNLOCK(self);
  return child;
}

static guint get_children_count(GstChildProxy *proxy) {
  GstTfcap *self = GST_TFCAP(proxy);
  GST_OBJECT_LOCK(self);
  guint count = self->stages->len;
  GST_OBJECT_UNLOCK(self);
  return count;
}

static void warn_of_label(GstTfcap *self, const char *label) {
  GST_ELEMENT_WARNING(self, LIBRARY, SETTINGS, ("No stage of the graph has the label '%s'", label),
                      (NULL));
}

/* gst-launch ignores a label that it does not find. Before the start, the graph may yet be set. */
static GObject *get_child_by_name(GstChildProxy *proxy, const char *label) {
  GstTfcap *self = GST_TFCAP(proxy);
  GST_OBJECT_LOCK(self);
  GstObject *child = find_child(self->stages, label);
  bool started = self->device;
  if (child) gst_object_ref(child);
  if (!child && !started) g_hash_table_add(self->missed_labels, g_strdup(label));
  GST_OBJECT_UNLOCK(self);
  if (!child && started) warn_of_label(self, label);
  return (GObject *)child;
}

void gst_tfcap_warn_of_labels(GstTfcap *self) {
  g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
  GHashTableIter labels;
  void *label = NULL;
  GST_OBJECT_LOCK(self);
  for (g_hash_table_iter_init(&labels, self->missed_labels);
       g_hash_table_iter_next(&labels, &label, NULL);)
    if (!find_child(self->stages, label)) g_ptr_array_add(missing, g_strdup(label));
  g_hash_table_remove_all(self->missed_labels);
  GST_OBJECT_UNLOCK(self);
  for (guint i = 0; i < missing->len; i++) warn_of_label(self, missing->pdata[i]);
}

void init_child_proxy(void *interface, void *unused G_GNUC_UNUSED) {
  GstChildProxyInterface *proxy = interface;
  proxy->get_child_by_index = get_child_by_index;
  proxy->get_child_by_name = get_child_by_name;
  proxy->get_children_count = get_children_count;
}

/* Only the holder of `changing` replaces the array, so it reads it without the object lock. */
void gst_tfcap_update_children(GstTfcap *self, tfcap_program *program) {
  g_autoptr(GPtrArray) old = self->stages, added = g_ptr_array_new_with_free_func(gst_object_unref);
  GPtrArray *stages = g_ptr_array_new_with_free_func(gst_object_unref);
  const char *label = NULL;
  for (size_t i = 0; (label = tfcap_program_label(program, i)); i++) {
    GType type = stage_type_of(program, label);
    GstObject *child = find_child(old, label);
    if (!child || G_OBJECT_TYPE(child) != type) {
      child = g_object_new(type, NULL);
      gst_object_set_name(child, label);
      gst_object_set_parent(child, GST_OBJECT(self));
      g_ptr_array_add(added, gst_object_ref(child));
    }
    g_ptr_array_add(stages, gst_object_ref(child));
  }
  GST_OBJECT_LOCK(self);
  self->stages = stages;
  GST_OBJECT_UNLOCK(self);

  for (guint i = 0; i < old->len; i++) {
    if (g_ptr_array_find(stages, old->pdata[i], NULL)) continue;
    gst_child_proxy_child_removed(GST_CHILD_PROXY(self), old->pdata[i],
                                  GST_OBJECT_NAME(old->pdata[i]));
    gst_object_unparent(old->pdata[i]);
  }
  for (guint i = 0; i < added->len; i++)
    gst_child_proxy_child_added(GST_CHILD_PROXY(self), added->pdata[i],
                                GST_OBJECT_NAME(added->pdata[i]));
}

/* A binding writes only when its value changes, and a new program has the text's values. */
static void write_bound_values(GstObject *child, GstClockTime stream_time) {
  guint count = 0;
  g_autofree GParamSpec **specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(child), &count);
  for (guint i = 0; i < count; i++) {
    g_autoptr(GstControlBinding) binding = gst_object_get_control_binding(child, specs[i]->name);
    g_autofree GValue *value = binding && !gst_control_binding_is_disabled(binding)
                                   ? gst_control_binding_get_value(binding, stream_time)
                                   : NULL;
    if (!value) continue;
    g_object_set_property(G_OBJECT(child), specs[i]->name, value);
    g_value_unset(value);
  }
}

void gst_tfcap_sync_children(GstTfcap *self, GstClockTime stream_time, bool afresh) {
  GST_OBJECT_LOCK(self);
  g_autoptr(GPtrArray) stages = g_ptr_array_ref(self->stages);
  GST_OBJECT_UNLOCK(self);
  for (guint i = 0; i < stages->len; i++) {
    if (afresh) write_bound_values(stages->pdata[i], stream_time);
    gst_object_sync_values(stages->pdata[i], stream_time);
  }
}
