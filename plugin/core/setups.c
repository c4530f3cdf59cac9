#include "setups.h"

#include "log.h"
#include "stats.h"

#define GST_CAT_DEFAULT log_element

struct Setups {
  GstElement *element;
  Stats *stats;
  Setup *current;
  guint depth;    /* Of that; atomic. */
  char *dot_path; /* Where its picture goes, or NULL. */
  guint64 frames; /* That have run on it. */

  GMutex lock; /* Guards what follows. */
  bool started;
  Setup *prepared;
};

Setups *setups_new(GstElement *element) {
  Setups *self = g_new0(Setups, 1);
  self->element = element;
  self->stats = stats_new();
  g_mutex_init(&self->lock);
  return self;
}

void setups_free(Setups *self) {
  setups_stop(self);
  stats_free(self->stats);
  g_mutex_clear(&self->lock);
  g_free(self);
}

void setups_start(Setups *self, const tfcap_device *device) {
  stats_restart(self->stats, device);
  LOCKED(&self->lock);
  self->started = true;
}

static void replace_current(Setups *self, Setup *setup) {
  stats_follow(self->stats, setup ? setup->filter : NULL);
  setup_free(self->current);
  self->current = setup;
  self->frames = 0;
  g_clear_pointer(&self->dot_path, g_free);
  g_atomic_int_set(&self->depth, setup ? setup->in.depth : 0);
}

void setups_stop(Setups *self) {
  replace_current(self, NULL);
  g_mutex_lock(&self->lock);
  self->started = false;
  G_GNUC_UNUSED g_autoptr(Setup) unused = g_steal_pointer(&self->prepared);
  g_mutex_unlock(&self->lock);
}

bool setups_prepare(Setups *self, const SetupKey *key, const Settings *settings, Error *error) {
  const bool pageable = stats_total(self->stats).staged_copies > 0;
  g_autoptr(Setup) setup = setup_new(key, settings, error);
  if (!setup || !setup_check(setup, pageable, error)) return false;
  LOCKED(&self->lock);
  if (!self->started) return true;
  Setup *outdated = self->prepared;
  self->prepared = setup;
  setup = outdated;
  return true;
}

guint setups_depth(Setups *self) { return (guint)g_atomic_int_get(&self->depth); }
GstStructure *setups_stats(Setups *self) { return stats_structure(self->stats); }
const Setup *setups_current(const Setups *self) { return self->current; }

/* One for another program is for a change that is still being made. */
static Setup *take_prepared(Setups *self, const tfcap_program *program) {
  LOCKED(&self->lock);
  return self->prepared && self->prepared->program == program ? g_steal_pointer(&self->prepared)
                                                              : NULL;
}

static void write_dot(const Setups *self) {
  g_autoptr(GError) error = NULL;
  char *dot = NULL;
  if (tfcap_filter_dump(self->current->filter, &dot) != TFCAP_OK) return;
  if (!g_file_set_contents(self->dot_path, dot, -1, &error))
    GST_WARNING_OBJECT(self->element, "%s", error->message);
  tfcap_text_free(dot);
}

static void start_dot(Setups *self) {
  static int count;
  const char *folder = g_getenv("GST_DEBUG_DUMP_DOT_DIR");
  if (!folder || !self->current->filter) return;
  g_autofree char *name = g_strdelimit(gst_element_get_name(self->element), G_DIR_SEPARATOR_S, '_');
  self->dot_path =
      g_strdup_printf("%s/%s-stages-%d.dot", folder, name, g_atomic_int_add(&count, 1));
  write_dot(self);
}

/* The first frame has cold caches and makes the tables of weights, so a later one is timed again. */
bool setups_profile_next_frame(const Setups *self) {
  enum { SETTLED_FRAME = 30 };
  return self->dot_path && (self->frames == 0 || self->frames == SETTLED_FRAME);
}

void setups_count_frame(Setups *self) {
  if (setups_profile_next_frame(self)) write_dot(self);
  self->frames++;
}

bool setups_switch(Setups *self, const SetupKey *key, const Settings *settings, Error *error) {
  const char *cause = setup_difference(self->current, key);
  if (!cause) return true;
  g_autoptr(Setup) next = take_prepared(self, key->program);
  if (setup_difference(next, key)) g_clear_pointer(&next, setup_free);
  GST_INFO_OBJECT(self->element, "rebuilding because %s; the new filter %s", cause,
                  next ? "was made with the change" : "is made now");
  /* First, so that the two never need memory at once. */
  replace_current(self, NULL);
  if (!next) next = setup_new(key, settings, error);
  if (!next) return false;
  if (next->in.passes)
    GST_INFO_OBJECT(self->element, "buffers pass through, %s",
                    next->filter ? "and only reports are made" : "because there is nothing to do");
  replace_current(self, g_steal_pointer(&next));
  start_dot(self);
  return true;
}
