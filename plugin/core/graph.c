#include "graph.h"

#include "analytics.h"
#include "log.h"
#include "route.h"
#include "stage.h"
#include "tensor_meta.h"

#define GST_CAT_DEFAULT log_element

struct Graph {
  GstElement *element;
  GraphTrial trial;
  void *owner;
  Children *children;
  GRecMutex changing; /* Held through each change that makes a new program. */

  GThread *syncing; /* The thread that is in graph_sync; atomic. */
  /* A value was refused during the sync. Only that thread uses this and the next field. */
  bool sync_refused;
  bool sync_warned; /* A warning has been posted for the present run of refusals. */

  GMutex lock; /* Guards what follows. */
  bool started;
  char *text, *path;
  tfcap_program *program;
  tfcap_program *candidate; /* A copy of `program` that is being tried. Live values go to both. */
  Error error;              /* Why the graph that was asked for is not `program`. */
};

static void warn_of_refusal(const Graph *self, const Error *error) {
  error_post(error, self->element, GST_MESSAGE_WARNING, "The graph stays as it was: ");
}

/* Called with the lock. Swaps the programs, so that the caller can free the old one. */
static void publish(Graph *self, tfcap_program **program) {
  tfcap_program *old = self->program;
  self->program = *program;
  *program = old;
}

/* Refuses what the library takes and an element cannot serve. */
static bool check_program(tfcap_program *program, Error *error) {
  const char *extra = program_find_port(program, TFCAP_PORT_EXTRA), *label = NULL;
  if (extra)
    return FAIL(error, LIBRARY, SETTINGS,
                "%s: a buffer brings no array '%s'; only a program that uses filter.h can fill an "
                "`extra` stage",
                extra, extra);
  for (size_t i = 0; (label = tfcap_program_label(program, i)); i++)
    if (!stage_check_names(program, label, error)) return false;
  return analytics_check_program(program, error) && tensor_meta_check_program(program, error);
}

void graph_set(Graph *self, const char *text, const char *path) {
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) changing = g_rec_mutex_locker_new(&self->changing);
  g_autoptr(tfcap_program) program = NULL;
  g_auto(Error) error = {0};
  const bool good =
      succeeded(path ? tfcap_program_load(path, &program) : tfcap_program_parse(text, &program),
                &error) &&
      check_program(program, &error) && self->trial(self->owner, program, &error);
  g_autoptr(tfcap_program) accepted = good ? tfcap_program_ref(program) : NULL;
  GST_INFO_OBJECT(self->element, "the graph%s '%s' is %s", path ? " file" : "",
                  path   ? path
                  : text ? text
                         : "",
                  good ? "accepted" : "refused");

  g_mutex_lock(&self->lock);
  const bool refused = !good && self->started;
  if (!refused) {
    g_free(self->text);
    g_free(self->path);
    error_clear(&self->error);
    self->text = g_strdup(text);
    self->path = g_strdup(path);
    self->error = (Error){g_steal_pointer(&error.cause), error.found};
  }
  if (good) publish(self, &program);
  g_mutex_unlock(&self->lock);
  if (refused) warn_of_refusal(self, &error);
  if (good) children_update(self->children, accepted);
}

static tfcap_status apply(const Change *change, tfcap_program *program) {
  return tfcap_program_set_part(program, change->label, change->param->name, change->first,
                                change->values, change->count);
}

/* Before the start, values come one by one, and only all of them together have to keep the rules. */
static bool set_live(Graph *self, const Change *change, Error *error) {
  LOCKED(&self->lock);
  if (self->started &&
      !succeeded(tfcap_program_check_part(self->program, change->label, change->param->name,
                                          change->first, change->values, change->count),
                 error))
    return false;
  if (self->candidate) (void)apply(change, self->candidate);
  return succeeded(apply(change, self->program), error);
}

/* Caps and kernels must agree on a structural value, so it changes in a copy of the program. */
static bool set_structural(Graph *self, const Change *change, Error *error) {
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) changing = g_rec_mutex_locker_new(&self->changing);
  g_mutex_lock(&self->lock);
  g_autoptr(tfcap_program) copy = self->candidate = tfcap_program_copy(self->program);
  g_mutex_unlock(&self->lock);
  const bool good = succeeded(apply(change, copy), error) && self->trial(self->owner, copy, error);
  GST_INFO_OBJECT(self->element, "the structural value %s::%s=%g is %s", change->label,
                  change->param->name, change->values[0], good ? "accepted" : "refused");
  LOCKED(&self->lock);
  self->candidate = NULL;
  if (good) publish(self, &copy);
  return good;
}

static void set_values(void *data, const Change *change) {
  Graph *self = data;
  g_auto(Error) error = {0};
  if ((change->param->live ? set_live : set_structural)(self, change, &error)) return;
  if (g_atomic_pointer_get(&self->syncing) == g_thread_self())
    self->sync_refused = true;
  else
    warn_of_refusal(self, &error);
}

static size_t get_values(void *data, const char *label, const char *param, double *values) {
  Graph *self = data;
  LOCKED(&self->lock);
  return tfcap_program_get(self->program, label, param, values, TFCAP_MAX_PARAM_VALUES);
}

/* Posts no warning, but returns whether a value was refused. */
static bool try_sync(Graph *self, GstClockTime stream_time, bool afresh) {
  self->sync_refused = false;
  g_atomic_pointer_set(&self->syncing, g_thread_self());
  children_sync(self->children, stream_time, afresh);
  g_atomic_pointer_set(&self->syncing, NULL);
  return self->sync_refused;
}

/* A value may be refused only because its partner is yet to be written, so it gets a second try. A run
 * of frames whose values are refused gets one warning. */
void graph_sync(Graph *self, GstClockTime stream_time, bool afresh) {
  const bool was_refused = try_sync(self, stream_time, afresh) || self->sync_warned;
  const bool is_refused = was_refused && try_sync(self, stream_time, true);
  if (is_refused && !self->sync_warned) children_sync(self->children, stream_time, true);
  self->sync_warned = is_refused;
}

Graph *graph_new(GstElement *element, GraphTrial trial, void *owner) {
  Graph *self = g_new(Graph, 1);
  *self = (Graph){element, trial, owner, children_new(element)};
  g_rec_mutex_init(&self->changing);
  g_mutex_init(&self->lock);
  (void)tfcap_program_parse(NULL, &self->program); /* An empty graph always parses. */
  stage_set_values_of(element, (StageValues){set_values, get_values, self});
  return self;
}

void graph_free(Graph *self) {
  children_free(self->children);
  tfcap_program_unref(self->program);
  error_clear(&self->error);
  g_free(self->text);
  g_free(self->path);
  g_mutex_clear(&self->lock);
  g_rec_mutex_clear(&self->changing);
  g_free(self);
}

bool graph_start(Graph *self, Error *error) {
  g_mutex_lock(&self->lock);
  const bool good = self->started = !self->error.cause;
  if (!good) *error = (Error){g_error_copy(self->error.cause), self->error.found};
  g_mutex_unlock(&self->lock);
  if (good) children_set_started(self->children, true);
  return good;
}

void graph_stop(Graph *self) {
  children_set_started(self->children, false);
  LOCKED(&self->lock);
  self->started = false;
}

char *graph_dup_text(Graph *self) {
  LOCKED(&self->lock);
  return g_strdup(self->text);
}

char *graph_dup_path(Graph *self) {
  LOCKED(&self->lock);
  return g_strdup(self->path);
}

Children *graph_children(const Graph *self) { return self->children; }

tfcap_program *graph_ref_program(Graph *self) {
  LOCKED(&self->lock);
  return self->error.cause ? NULL : tfcap_program_ref(self->program);
}

bool graph_has_program(Graph *self, const tfcap_program *program) {
  LOCKED(&self->lock);
  return self->program == program;
}
