#include "setups.h"

#include "log.h"
#include "setup_filter.h"
#include "stats.h"

#define GST_CAT_DEFAULT log_element

struct Setups {
  GstElement *element;
  Stats *stats;
  guint depth;    /* Of the current setup; atomic. */
  char *dot_path; /* Where the setup's DOT picture goes, or NULL. */
  guint64 frames; /* How many frames have run on the current setup. */

  GMutex lock; /* Guards what follows. */
  bool started;
  Setup *current; /* Only the streaming thread writes it, and so reads it without the lock. */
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

/* Frees the setup's filter, and drops the reference to `setup`, which may be NULL. */
static void discard(Setup *setup) {
  if (!setup) return;
  g_clear_pointer(&setup->filter, tfcap_filter_free);
  setup_unref(setup);
}

static void publish(Setups *self, Setup *setup) {
  g_mutex_lock(&self->lock);
  Setup *old = self->current;
  self->current = setup ? setup_ref(setup) : NULL;
  g_mutex_unlock(&self->lock);
  discard(old);
}

static void replace_current(Setups *self, Setup *setup) {
  stats_follow(self->stats, setup ? setup->filter : NULL);
  publish(self, setup);
  self->frames = 0;
  g_clear_pointer(&self->dot_path, g_free);
  g_atomic_int_set(&self->depth, setup ? setup->inputs->config.depth : 0);
}

void setups_stop(Setups *self) {
  replace_current(self, NULL);
  g_mutex_lock(&self->lock);
  self->started = false;
  Setup *unused = g_steal_pointer(&self->prepared);
  g_mutex_unlock(&self->lock);
  discard(unused);
}

bool setups_prepare(Setups *self, Setup *setup, const Settings *settings, Error *error) {
  const bool pageable = stats_total(self->stats).staged_copies > 0;
  const bool good = setup_make_filter(setup, settings, &setup->filter, error) &&
                    setup_check(setup, pageable, error);
  Setup *unused = setup_ref(setup);
  g_mutex_lock(&self->lock);
  if (good && self->started) {
    unused = self->prepared;
    self->prepared = setup;
  }
  g_mutex_unlock(&self->lock);
  discard(unused);
  return good;
}

Setup *setups_ref_current(Setups *self) {
  LOCKED(&self->lock);
  return self->current ? setup_ref(self->current) : NULL;
}

guint setups_depth(Setups *self) { return (guint)g_atomic_int_get(&self->depth); }
GstStructure *setups_stats(Setups *self) { return stats_structure(self->stats); }
const Setup *setups_current(const Setups *self) { return self->current; }

/* A setup that was prepared for another program stays, because that change is still being made. */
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

/* The filter that a trial has made for such a setup, or NULL. */
static tfcap_filter *take_prepared_filter(Setups *self, const Setup *next) {
  Setup *prepared = take_prepared(self, next->program);
  tfcap_filter *filter =
      setup_difference(prepared, next) ? NULL : g_steal_pointer(&prepared->filter);
  discard(prepared);
  return filter;
}

bool setups_switch(Setups *self, Setup *next, const Settings *settings, Error *error) {
  const char *cause = setup_difference(self->current, next);
  if (!cause) {
    setup_set_filter(next, g_steal_pointer(&self->current->filter));
    publish(self, next);
    return true;
  }
  tfcap_filter *filter = take_prepared_filter(self, next);
  GST_INFO_OBJECT(self->element, "rebuilding because %s; the new filter %s", cause,
                  filter ? "was made with the change" : "is made now");
  /* The old filter is freed first, so that the two never need memory at once. */
  replace_current(self, NULL);
  if (!filter && !setup_make_filter(next, settings, &filter, error)) return false;
  setup_set_filter(next, filter);
  if (setup_passes(next))
    GST_INFO_OBJECT(self->element, "buffers pass through, %s",
                    !filter                 ? "because there is nothing to do"
                    : next->num_outputs > 1 ? "beside the other outputs"
                                            : "and only reports are made");
  replace_current(self, next);
  start_dot(self);
  return true;
}
