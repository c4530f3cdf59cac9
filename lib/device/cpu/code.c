#include "device/cpu/code.h"

#include "device/cpu/kernel.h"
#include "options.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <gmodule.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* As under NVRTC, there are no system headers. That also makes a compile five times quicker. */
#define COMPILER_OPTIONS                                                               \
  "-x c++ -std=c++17 -O2 -shared -fPIC -pipe -Wno-narrowing -nostdinc -nodefaultlibs " \
  "-fno-exceptions -fno-threadsafe-statics "                                           \
  "-fno-math-errno -fno-trapping-math -fno-strict-aliasing -fvisibility=hidden "       \
  "-Werror=return-type"

typedef struct {
  char *path;
} temp_file;

/* The count keeps a name from coming twice in one process. Asked for a name that it has loaded
 * before, dlopen gives the old module, even if that file has since been removed. */
static tfcap_status temp_file_init(temp_file *self) {
  static int count;
  g_autofree char *pattern =
      g_strdup_printf("tfcap-%u-XXXXXX.so", (unsigned)g_atomic_int_add(&count, 1));
  g_autoptr(GError) error = NULL;
  int descriptor = g_file_open_tmp(pattern, &self->path, &error);
  if (descriptor < 0) return FAIL(TFCAP_ERROR_FILE, "%s", error->message);
  g_close(descriptor, NULL);
  return TFCAP_OK;
}

static void temp_file_clear(temp_file *self) {
  if (self->path) (void)g_remove(self->path);
  g_free(self->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(temp_file, temp_file_clear)

static GPtrArray *compiler_command(void) {
  const char *chosen = g_getenv("TFCAP_CXX");
  GPtrArray *command = g_ptr_array_new();
  g_ptr_array_add(command, (void *)(chosen && *chosen ? chosen : "c++"));
  return command;
}

/* Runs a command with its output in a file. Returns 0, or the errno for which it could not start.
 * This uses posix_spawn because GLib may fork. A fork runs the application's fork handlers, and the
 * one in OpenBLAS can hang. */
static int run_to_file(char *const *command, const char *path, int *status) {
  posix_spawn_file_actions_t files;
  pid_t child = 0;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, path, O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  const int error = posix_spawnp(&child, *command, &files, NULL, command, environ);
  posix_spawn_file_actions_destroy(&files);
  while (!error && waitpid(child, status, 0) < 0 && errno == EINTR) continue;
  return error;
}

static tfcap_status run_compiler(GPtrArray *command, char **output) {
  const char *compiler = command->pdata[0];
  g_auto(temp_file) log = {0};
  g_autoptr(GError) error = NULL;
  int status = 0;
  g_ptr_array_add(command, NULL);
  TRY(temp_file_init(&log));
  const int code = run_to_file((char *const *)command->pdata, log.path, &status);
  if (code)
    return FAIL(TFCAP_ERROR_COMPILE,
                "the CPU device needs a C++ compiler, as c++ or in TFCAP_CXX: '%s': %s", compiler,
                g_strerror(code));
  if (!g_file_get_contents(log.path, output, NULL, &error))
    return FAIL(TFCAP_ERROR_FILE, "%s", error->message);
  g_strchomp(*output);
  if (status == 0) return TFCAP_OK;
  if (WIFSIGNALED(status))
    return FAIL(TFCAP_ERROR_COMPILE, "the compiler '%s' was ended by signal %d (%s)%s%s", compiler,
                WTERMSIG(status), g_strsignal(WTERMSIG(status)), **output ? ":\n" : "", *output);
  if (!**output)
    return FAIL(TFCAP_ERROR_COMPILE, "the compiler '%s' failed with status %d and no message",
                compiler, WEXITSTATUS(status));
  return FAIL(TFCAP_ERROR_COMPILE, "the kernel does not compile:\n%s", *output);
}

static GString *preludes(void) {
  static const char *const names[] = {"prelude.hpp", "intrinsics.hpp", "gpu_only.hpp"};
  GString *text = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = g_strconcat("device/cpu/", names[i], NULL);
    g_string_append_printf(text, "#line 1 \"tfcap/%s\"\n%s", names[i], embedded_text(path));
  }
  return text;
}

static tfcap_status compiler_id(tfcap_device *device G_GNUC_UNUSED, char **out) {
  g_autoptr(GPtrArray) version_command = compiler_command(), machine_command = compiler_command();
  g_autofree char *version = NULL, *machine = NULL;
  g_ptr_array_add(version_command, "--version");
  g_ptr_array_add(machine_command, "-dumpmachine");
  TRY(run_compiler(version_command, &version));
  TRY(run_compiler(machine_command, &machine));
  g_autoptr(GString) text = preludes();
  *out = g_strjoin("\n", version, machine, COMPILER_OPTIONS, text->str, NULL);
  return TFCAP_OK;
}

static GString *whole_text(const tfcap_source *source, GStrv *symbols) {
  GString *text = preludes();
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  g_string_append(text, "#line 1 ");
  append_c_string(text, source->name);
  g_string_append_printf(text, "\n%s\n#line 1 \"kernel names\"\n", source->text);
  for (size_t i = 0; source->kernels[i]; i++) {
    g_autofree char *symbol = g_strdup_printf("tfcap_entry_%zu", i);
    g_string_append_printf(text, "TFCAP_EXPORT(%s, %s)\n", symbol, source->kernels[i]);
    g_strv_builder_add(names, symbol);
  }
  *symbols = g_strv_builder_end(names);
  return text;
}

static void add_user_options(GPtrArray *command, const char *const *options) {
  static const char *const taken[][2] = {
      {"-D", "--define-macro"}, {"-U", "--undefine-macro"}, {"-I", "--include-path"}};
  for (size_t i = 0; i < G_N_ELEMENTS(taken); i++) {
    g_autoptr(GPtrArray) values = option_values(options, taken[i][0], taken[i][1]);
    for (guint k = 0; k < values->len; k++) {
      g_ptr_array_add(command, (void *)taken[i][0]);
      g_ptr_array_add(command, values->pdata[k]);
    }
  }
}

static tfcap_status write_file(const temp_file *file, const void *content, size_t bytes) {
  g_autoptr(GError) error = NULL;
  if (g_file_set_contents_full(file->path, content, (gssize)bytes, G_FILE_SET_CONTENTS_NONE, 0600,
                               &error))
    return TFCAP_OK;
  return FAIL(TFCAP_ERROR_FILE, "%s", error->message);
}

static tfcap_status compile(tfcap_device *device G_GNUC_UNUSED, const tfcap_source *source,
                            binary *out) {
  g_auto(temp_file) input = {0}, output = {0};
  g_autoptr(GString) text = whole_text(source, &out->symbols);
  TRY(temp_file_init(&input));
  TRY(temp_file_init(&output));
  TRY(write_file(&input, text->str, text->len));

  g_auto(GStrv) fixed = g_strsplit(COMPILER_OPTIONS, " ", -1);
  g_autofree char *folder = g_path_get_dirname(source->name), *log = NULL, *image = NULL;
  g_autoptr(GPtrArray) command = compiler_command();
  for (GStrv option = fixed; *option; option++) g_ptr_array_add(command, *option);
  add_user_options(command, source->options);
  char *rest[] = {"-iquote", folder, input.path, "-o", output.path, "-lm", "-lc", "-lgcc"};
  for (size_t i = 0; i < G_N_ELEMENTS(rest); i++) g_ptr_array_add(command, rest[i]);
  TRY(run_compiler(command, &log));

  g_autoptr(GError) error = NULL;
  gsize bytes = 0;
  if (!g_file_get_contents(output.path, &image, &bytes, &error))
    return FAIL(TFCAP_ERROR_FILE, "%s", error->message);
  out->image = g_bytes_new_take(g_steal_pointer(&image), bytes);
  return TFCAP_OK;
}

static tfcap_status module_load(tfcap_device *device G_GNUC_UNUSED, GBytes *image, void **out) {
  g_auto(temp_file) file = {0};
  TRY(temp_file_init(&file));
  TRY(write_file(&file, g_bytes_get_data(image, NULL), g_bytes_get_size(image)));
  *out = g_module_open(file.path, G_MODULE_BIND_LOCAL);
  return *out ? TFCAP_OK : FAIL(TFCAP_ERROR_COMPILE, "%s", g_module_error());
}

static void module_unload(tfcap_device *device G_GNUC_UNUSED, void *module) {
  g_module_close(module);
}

static tfcap_status function_find(tfcap_device *device G_GNUC_UNUSED, void *module,
                                  const char *symbol, tfcap_function *function) {
  if (!g_str_has_prefix(symbol, "tfcap_entry_") ||
      !g_module_symbol(module, symbol, &function->handle))
    return FAIL(TFCAP_ERROR_INVALID, "it is not among the source's kernels");
  const cpu_entry *entry = function->handle;
  function->max_threads = 1024;
  for (size_t i = 0; i < entry->num_params; i++) {
    param_slot slot = {(function->args_bytes + 15) / 16 * 16, entry->param_bytes[i]};
    g_array_append_val(function->params, slot);
    function->args_bytes = slot.offset + slot.bytes;
  }
  return TFCAP_OK;
}

void cpu_code_ops(device_ops *ops) {
  ops->compiler_id = compiler_id;
  ops->compile = compile;
  ops->module_load = module_load;
  ops->module_unload = module_unload;
  ops->function_find = function_find;
}
