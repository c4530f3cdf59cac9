#include "foreign/kernel_class.h"

#include "files/read.h"
#include "foreign/kernel_file.h"

enum { MAX_KERNEL_MEBIBYTES = 256 };

static tfcap_status read_options(foreign_code *code) {
  g_autoptr(GError) error = NULL;
  if (!*code->options_text || g_shell_parse_argv(code->options_text, NULL, &code->options, &error))
    return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "%s", error->message);
}

static tfcap_status open_file(foreign_code *code) {
  code->never_overlaps = true; /* The kernel may keep state in __device__ variables. */
  if (!code->options) code->options = g_new0(char *, 1);
  return read_file(code->path, MAX_KERNEL_MEBIBYTES, &code->content);
}

static tfcap_status load(const foreign_code *code, tfcap_device *device,
                         const signature *tensors G_GNUC_UNUSED, foreign_loaded *out) {
  return kernel_file_load(device, code->path, code->content, code->name,
                          (const char *const *)code->options, &out->module, &out->function);
}

/* The instance is just the task. A launch without blocks runs nothing, but its arguments are
 * checked. */
static tfcap_status instance_new(const foreign_code *code G_GNUC_UNUSED,
                                 const foreign_loaded *loaded G_GNUC_UNUSED, tfcap_task *task,
                                 const tfcap_launch *launch, void **out) {
  *out = task;
  return tfcap_kernel(task, launch);
}

static tfcap_status update(void *task, const foreign_frame *frame) {
  return frame->changed ? tfcap_kernel(task, frame->launch) : TFCAP_OK;
}

const foreign_class kernel_class = {.has_grid = true,
                                    .read_options = read_options,
                                    .open = open_file,
                                    .load = load,
                                    .instance_new = instance_new,
                                    .update = update};
