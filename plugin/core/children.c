#include "children.h"

#include "log.h"
#include "stage.h"

#define GST_CAT_DEFAULT log_element

/* A child-added or child-removed signal that has yet to be emitted. */
typedef struct {
  GstObject *child;
  bool added;
} Signal;

struct Children {
  GstElement *element;
  GQueue signals;
  bool is_emitting;

  GMutex lock;       /* Guards what follows. */
  GPtrArray *stages; /* The array is replaced, and never changed. */
  bool started;
  GHashTable *missed_labels; /* Asked for before the start, and not found. */
};

Children *children_new(GstElement *element) {
  Children *self = g_new0(Children, 1);
  self->element = element;
  g_mutex_init(&self->lock);
  self->stages = g_ptr_array_new();
  self->missed_labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void children_free(Children *self) {
  for (guint i = 0; i < self->stages->len; i++) gst_object_unparent(self->stages->pdata[i]);
  g_ptr_array_unref(self->stages);
  g_hash_table_unref(self->missed_labels);
  g_mutex_clear(&self->lock);
  g_free(self);
}

static GPtrArray *ref_stages(Children *self) {
  LOCKED(&self->lock);
  return g_ptr_array_ref(self->stages);
}

static GstObject *find_child(const GPtrArray *stages, const char *label) {
  for (guint i = 0; i < stages->len; i++)
    if (g_str_equal(GST_OBJECT_NAME(stages->pdata[i]), label)) return stages->pdata[i];
  return NULL;
}

guint children_count(Children *self) {
  LOCKED(&self->lock);
  return self->stages->len;
}

GObject *children_ref_by_index(Children *self, guint index) {
  LOCKED(&self->lock);
  return index < self->stages->len ? gst_object_ref(self->stages->pdata[index]) : NULL;
}

static void warn_of_label(const Children *self, const char *label) {
  GST_ELEMENT_WARNING(self->element, LIBRARY, SETTINGS,
                      ("No stage of the graph has the label '%s'", label), (NULL));
}

GObject *children_ref_by_label(Children *self, const char *label) {
  g_mutex_lock(&self->lock);
  GstObject *child = find_child(self->stages, label);
  const bool started = self->started;
  if (child) gst_object_ref(child);
  if (!child && !started) g_hash_table_add(self->missed_labels, g_strdup(label));
  g_mutex_unlock(&self->lock);
  if (!child && started) warn_of_label(self, label);
  return (GObject *)child;
}

void children_set_started(Children *self, bool started) {
  g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
  GHashTableIter labels;
  void *label = NULL;
  g_mutex_lock(&self->lock);
  self->started = started;
  for (g_hash_table_iter_init(&labels, self->missed_labels);
       started && g_hash_table_iter_next(&labels, &label, NULL); g_hash_table_iter_remove(&labels))
    if (!find_child(self->stages, label)) g_ptr_array_add(missing, g_strdup(label));
  g_mutex_unlock(&self->lock);
  for (guint i = 0; i < missing->len; i++) warn_of_label(self, missing->pdata[i]);
}

static void queue_signals(Children *self, const GPtrArray *listed, GPtrArray *unless_in,
                          bool added) {
  for (guint i = 0; i < listed->len; i++)
    if (!g_ptr_array_find(unless_in, listed->pdata[i], NULL))
      g_queue_push_tail(
          &self->signals,
          g_memdup2(&(Signal){gst_object_ref(listed->pdata[i]), added}, sizeof(Signal)));
}

/* A handler may set another graph. Its signals then wait behind these, so that each child is added
 * before it is removed. */
static void emit_signals(Children *self) {
  GstChildProxy *proxy = GST_CHILD_PROXY(self->element);
  if (self->is_emitting) return;
  self->is_emitting = true;
  while (!g_queue_is_empty(&self->signals)) {
    g_autofree Signal *next = g_queue_pop_head(&self->signals);
    g_autoptr(GstObject) child = next->child;
    (next->added ? gst_child_proxy_child_added
                 : gst_child_proxy_child_removed)(proxy, G_OBJECT(child), GST_OBJECT_NAME(child));
    if (!next->added) gst_object_unparent(child);
  }
  self->is_emitting = false;
}

void children_update(Children *self, tfcap_program *program) {
  g_autoptr(GPtrArray) old = ref_stages(self);
  GPtrArray *stages = g_ptr_array_new_with_free_func(gst_object_unref);
  const char *label = NULL;
  for (size_t i = 0; (label = tfcap_program_label(program, i)); i++) {
    const GType type = stage_type_of(program, label);
    GstObject *child = find_child(old, label);
    if (!child || G_OBJECT_TYPE(child) != type) {
      child = g_object_new(type, NULL);
      gst_object_set_name(child, label);
      gst_object_set_parent(child, GST_OBJECT(self->element));
    }
    g_ptr_array_add(stages, gst_object_ref(child));
  }
  queue_signals(self, old, stages, false);
  queue_signals(self, stages, old, true);
  g_mutex_lock(&self->lock);
  g_ptr_array_unref(self->stages);
  self->stages = stages;
  g_mutex_unlock(&self->lock);
  emit_signals(self);
}

/* Writes every controlled value, because a binding by itself writes only a value that has
 * changed. */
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

void children_sync(Children *self, GstClockTime stream_time, bool all) {
  g_autoptr(GPtrArray) stages = ref_stages(self);
  for (guint i = 0; i < stages->len; i++) {
    if (all) write_bound_values(stages->pdata[i], stream_time);
    gst_object_sync_values(stages->pdata[i], stream_time);
  }
}
