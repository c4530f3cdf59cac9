/* GLib's locks and reference counts are in code that ThreadSanitizer has not instrumented, so it
 * would take every hand-over for a race. These wrappers tell it of them. */
#include <dlfcn.h>
#include <glib-object.h>

void __tsan_acquire(void *address);
void __tsan_release(void *address);

#define REAL(name)                                                     \
  static __typeof__(&name) cached;                                     \
  __typeof__(&name) real = __atomic_load_n(&cached, __ATOMIC_RELAXED); \
  if (!real) __atomic_store_n(&cached, real = dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED)

const char *__tsan_default_options(void) {
  return "ignore_noninstrumented_modules=1:halt_on_error=1:allocator_may_return_null=1:report_"
         "thread_leaks=0";
}

void g_mutex_lock(GMutex *mutex) {
  REAL(g_mutex_lock);
  real(mutex);
  __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex *mutex) {
  REAL(g_mutex_trylock);
  gboolean locked = real(mutex);
  if (locked) __tsan_acquire(mutex);
  return locked;
}

void g_mutex_unlock(GMutex *mutex) {
  REAL(g_mutex_unlock);
  __tsan_release(mutex);
  real(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex) {
  REAL(g_cond_wait);
  __tsan_release(mutex);
  real(cond, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end) {
  REAL(g_cond_wait_until);
  __tsan_release(mutex);
  gboolean signalled = real(cond, mutex, end);
  __tsan_acquire(mutex);
  return signalled;
}

void g_async_queue_push(GAsyncQueue *queue, gpointer data) {
  REAL(g_async_queue_push);
  __tsan_release(queue);
  real(queue, data);
}

gpointer g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout) {
  REAL(g_async_queue_timeout_pop);
  gpointer data = real(queue, timeout);
  __tsan_acquire(queue);
  return data;
}

/* The library's pools have no user data, so that argument is free to carry the real function. */
static void run_job(gpointer job, gpointer function) {
  __tsan_acquire(job);
  __tsan_acquire(function);
  ((GFunc)function)(job, NULL);
  __tsan_release(function);
}

GThreadPool *g_thread_pool_new(GFunc function, gpointer data, gint threads, gboolean exclusive,
                               GError **error) {
  REAL(g_thread_pool_new);
  return data ? real(function, data, threads, exclusive, error)
              : real(run_job, (gpointer)function, threads, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *pool, gpointer job, GError **error) {
  REAL(g_thread_pool_push);
  __tsan_release(job);
  return real(pool, job, error);
}

void g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait) {
  REAL(g_thread_pool_free);
  gpointer function = pool->user_data;
  real(pool, immediate, wait);
  if (wait && function) __tsan_acquire(function);
}

static _Thread_local GDestroyNotify box_clear;

static void clear_box(gpointer box) {
  __tsan_acquire(box);
  box_clear(box);
}

void g_atomic_rc_box_release_full(gpointer box, GDestroyNotify clear) {
  REAL(g_atomic_rc_box_release_full);
  __tsan_release(box);
  box_clear = clear;
  real(box, clear ? clear_box : NULL);
}

static void acquire_object(gpointer unused G_GNUC_UNUSED, GObject *object) {
  __tsan_acquire(object);
}

/* Tells ThreadSanitizer that an object is finalized only after each owner has let go of it. The weak
 * reference is notified just before the finalizer runs. */
void g_object_unref(gpointer object) {
  static const char key[] = "has-tsan-weak-ref";
  REAL(g_object_unref);
  if (!g_object_get_data(object, key)) {
    g_object_set_data(object, key, object);
    g_object_weak_ref(object, acquire_object, NULL);
  }
  __tsan_release(object);
  real(object);
}

typedef struct {
  GOnce *once;
  GThreadFunc function;
  gpointer data;
} first_call;

static gpointer call_first(gpointer data) {
  const first_call *self = data;
  gpointer result = self->function(self->data);
  __tsan_release(self->once);
  return result;
}

gpointer g_once_impl(GOnce *once, GThreadFunc function, gpointer data) {
  REAL(g_once_impl);
  gpointer result = real(once, call_first, &(first_call){once, function, data});
  __tsan_acquire(once);
  return result;
}
