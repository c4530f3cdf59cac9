#include "foreign/onnx_model.h"

#include "foreign/onnx_session.h"
#include "log.h"

typedef struct {
  char *path;
  onnx_session *on_cpu; /* All filters on the CPU device share it. */
  onnx_ports ports;
  /* A captured run keeps using its session's workspace, so on a GPU each filter needs an ONNX
   * Runtime session of its own. `preloaded` is a spare one, which the next filter takes. */
  onnx_session *preloaded;
  GMutex lock; /* Guards `preloaded`. */
} onnx_file;

typedef struct {
  onnx_file *file;
  onnx_session *session;
} onnx_use;

static void onnx_file_free(void *data) {
  g_autofree onnx_file *self = data;
  onnx_session_free(self->on_cpu);
  onnx_session_free(self->preloaded);
  onnx_ports_clear(&self->ports);
  g_mutex_clear(&self->lock);
  g_free(self->path);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(onnx_file, onnx_file_free)

/* Copies the last error into the job, which is where a model's calls report errors. */
static int answer(tfcap_model_job *job, tfcap_status status) {
  if (status != TFCAP_OK) g_strlcpy(job->error, tfcap_last_error(), sizeof job->error);
  return (int)status;
}

static int describe(void *data, tfcap_model_job *job) {
  const onnx_file *self = data;
  const onnx_port *matched[MAX_MODEL_INPUTS];
  tfcap_status status = onnx_ports_match(&self->ports, job, matched);
  if (status == TFCAP_OK) onnx_ports_describe(&self->ports, matched, job);
  if (status == TFCAP_OK && !onnx_ports_tell_shapes(&self->ports, matched, job))
    status = onnx_session_measure(self->on_cpu, &self->ports, job);
  return answer(job, status);
}

/* Replaces the preloaded session, and returns the old one, which may be NULL. */
static onnx_session *swap_preloaded(onnx_file *self, onnx_session *next) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  onnx_session *waiting = self->preloaded;
  self->preloaded = next;
  return waiting;
}

static tfcap_status take_session(onnx_file *self, tfcap_device *gpu, onnx_session **out) {
  *out = swap_preloaded(self, NULL);
  if (*out && (*out)->device == gpu) return TFCAP_OK;
  g_clear_pointer(out, onnx_session_free);
  LOG(INFO, "model", "loading '%s' onto %s", self->path, tfcap_device_name(gpu));
  return onnx_session_new(self->path, gpu, out);
}

typedef struct {
  onnx_file *file;
  tfcap_device *gpu;
  tfcap_status status;
} preloading;

static void preload_in_context(void *data) {
  preloading *self = data;
  onnx_session *session = NULL;
  self->status = take_session(self->file, self->gpu, &session);
  onnx_session_free(swap_preloaded(self->file, session));
}

static tfcap_status preload(void *data, tfcap_device *device) {
  preloading call = {data, device};
  if (tfcap_device_backend(device) == TFCAP_BACKEND_CPU) return TFCAP_OK;
  TRY(tfcap_device_call(device, preload_in_context, &call));
  return call.status;
}

static int open_use(void *data, tfcap_model_job *job, void **out) {
  onnx_use use = {data, ((onnx_file *)data)->on_cpu};
  tfcap_status status = TFCAP_OK;
  if (tfcap_device_backend(job->device) == TFCAP_BACKEND_CUDA)
    status = take_session(use.file, job->device, &use.session);
  if (status == TFCAP_OK) *out = g_memdup2(&use, sizeof use);
  return answer(job, status);
}

static int run(void *data, tfcap_model_job *job) {
  const onnx_use *use = data;
  return answer(job, onnx_session_run(use->session, &use->file->ports, job));
}

static void close_use(void *data) {
  g_autofree onnx_use *use = data;
  if (use->session != use->file->on_cpu) onnx_session_free(use->session);
}

tfcap_status onnx_model_load(const char *path, model **out) {
  g_autoptr(onnx_file) self = g_new0(onnx_file, 1);
  g_mutex_init(&self->lock);
  self->path = g_canonicalize_filename(path, NULL);
  if (!g_file_test(self->path, G_FILE_TEST_IS_REGULAR))
    return FAIL(TFCAP_ERROR_FILE, "there is no file '%s'", self->path);
  TRY(onnx_runtime_open());
  LOG(INFO, "model", "loading '%s'", self->path);
  TRY(onnx_session_new(self->path, NULL, &self->on_cpu));
  TRY_AT(onnx_ports_read(&self->ports, self->on_cpu->loaded), "'%s'", path);
  *out = model_new(&(tfcap_model){sizeof(tfcap_model), path, g_steal_pointer(&self), describe,
                                  open_use, run, close_use, onnx_file_free});
  (*out)->preload = preload;
  return TFCAP_OK;
}
